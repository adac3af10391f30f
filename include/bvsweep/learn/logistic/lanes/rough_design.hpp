#pragma once

#include <vector>

#include "bvsweep/learn/dense/columns.hpp"
#include "bvsweep/vector/floats.hpp"

namespace bvsweep::BVSWEEP_PATH {

/// A design in single precision and by rows, so that a product with the Hessian reads a quarter of
/// the bytes. Its rounding is less than what conjugate gradients leave of a Newton step, and the
/// gradients stay exact.
class RoughDesign {
public:
    static bool pays(MatrixView features) { return std::min(features.rows, features.count) >= 128; }

    /// `squares` are those of each feature.
    void load(MatrixView features, std::span<const double> squares);

    /// Sets `moved` to the scores of `direction`, and adds the log loss's Hessian times that to
    /// `out`.
    void add_hessian_product(MatrixView probabilities, MatrixView direction, MatrixRef moved,
                             MatrixRef out);

private:
    static constexpr std::size_t most_rows = 6;

    template <std::size_t Rows>
    void add_rows(std::size_t first, MatrixView probabilities, MatrixRef moved);

    std::size_t width_ = 0;          ///< vectors in a row
    double scale_ = 0;               ///< of the direction
    std::vector<double> lengths_;    ///< of the columns, which are stored with length 1
    FloatsVector rows_;              ///< `[row][vector]`
    FloatsVector direction_, sums_;  ///< `[score][vector]`
};

}  // namespace bvsweep::BVSWEEP_PATH
