#pragma once

#include <string>
#include <vector>

#include "bvsweep/problem/problem.hpp"
#include "bvsweep/problem/random.hpp"
#include "bvsweep/study/covariance_spec.hpp"

namespace bvsweep {

/// The matrix of --covariance, as RᵀR with R upper triangular. Inputs are Rᵀz for independent z, so
/// the first K of them do not depend on how many follow.
///
/// The structured kinds have R(j, i) = couplings[j] × decay^(i − j − 1) right of the diagonal, so
/// a product with R takes one pass.
class Covariance {
public:
    /// Throws `InputError` for a file that holds no covariance matrix of this size.
    Covariance(const CovarianceSpec& spec, std::size_t dimension);

    /// Replaces standard normal numbers, at `[input * count + i]`, by inputs of this mean and SD.
    void correlate(const Distribution& normal, double* values, std::size_t count) const;

    /// R × `weights`.
    [[nodiscard]] std::vector<double> times(const std::vector<double>& weights) const;

    [[nodiscard]] bool is_structured() const { return dense_.empty(); }
    [[nodiscard]] const std::vector<double>& diagonal() const { return diagonal_; }
    [[nodiscard]] const std::vector<double>& couplings() const { return couplings_; }
    [[nodiscard]] double decay() const { return decay_; }
    /// Of an R that is not structured.
    [[nodiscard]] double entry(std::size_t row, std::size_t column) const {
        return dense_[column * dimension_ + row];
    }

    /// The file's SHA-256, if there is a file.
    [[nodiscard]] const std::string& checksum() const { return checksum_; }

private:
    std::size_t dimension_;
    std::vector<double> diagonal_, couplings_;
    double decay_ = 0;
    std::vector<double> dense_;  ///< by columns
    std::string checksum_;
};

/// `draws.count` points in each lane, at `out[(input * draws.count + point) * draws.lanes + lane]`.
/// A grid has `grid_size` points.
void draw_inputs(const Problem& problem, const Distribution& distribution, std::size_t grid_size,
                 Draws draws, Random& random, double* out);

/// The numbers of a square matrix in a text file, row by row. Names of rows and columns are
/// skipped. Throws `InputError`.
std::vector<double> parse_matrix(std::string_view text, std::size_t size);

/// The R of a symmetric, positive semi-definite matrix, by columns. Throws `InputError` for others.
std::vector<double> factor_covariance(const std::vector<double>& matrix, std::size_t size);

}  // namespace bvsweep
