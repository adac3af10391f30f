#pragma once

#include <vector>

#include "bvsweep/learn/logistic/solver.hpp"

namespace bvsweep::BVSWEEP_PATH {

/// The factored Hessian of a logistic regression at some recent weights. Of a large one it has
/// blocks on the diagonal: each score's, or parts of those. Until its first `refresh` it
/// has a guess at the diagonal alone.
class Preconditioner {
public:
    /// Returns how many products with the Hessian cost as much as one `refresh`.
    std::size_t plan(MatrixView features, std::size_t scores);
    void refresh(MatrixView features, MatrixView probabilities, const double* penalties,
                 Pacer& pacer);
    /// Whether these penalties bound the condition number so well that a diagonal may do.
    [[nodiscard]] bool can_wait(const double* penalties) const;
    void solve(MatrixView right, const double* penalties, MatrixRef out);
    [[nodiscard]] bool is_diagonal() const { return !squares_.empty(); }
    /// Of the features, while it is diagonal.
    [[nodiscard]] std::span<const double> squares() const { return squares_; }
    [[nodiscard]] bool is_whole() const { return blocks_.size() == 1; }

private:
    struct Block {
        IndexRange scores;
        IndexRange features;
        Columns factor = {};
    };

    std::vector<Block> blocks_;
    std::vector<double> squares_;
    Columns curvatures_;
    Columns unknowns_;
};

}  // namespace bvsweep::BVSWEEP_PATH
