#pragma once

#include <cstddef>
#include <vector>

#include "bvsweep/stats/cell_sums.hpp"

namespace bvsweep {

/// A cell's whole blocks, and the shorter last block, which is kept apart so that a run can be
/// extended exactly.
struct CellTotals {
    const CellSums& body;
    std::size_t blocks;
    const CellSums& remainder;
    std::size_t remainder_trials;
    Groups group_trials = {};  ///< how many trials each group holds

    [[nodiscard]] const CellLayout& layout() const { return body.layout(); }
    [[nodiscard]] std::size_t trials() const {
        return blocks * layout().shape.blocking.block_trials + remainder_trials;
    }
    /// Of a row that sums over trials and not over blocks.
    [[nodiscard]] double sum(const binned::Row& row, std::size_t component = 0) const {
        return body.sum(row, component).high +
               (remainder_trials > 0 ? remainder.sum(row, component).high : 0);
    }
};

/// The moments of a scalar or a vector over all trials.
struct Moments {
    double trials = 0;
    std::vector<double> mean;
    double squares = 0;  ///< Σ ‖x − mean‖²

    // About the blocks' own means. With b a block's size and a = (b − 1)/b, the weights are sums
    // over the trials; they undo that centring in `variance_error`.
    double block_squares = 0;
    double block_fourths = 0;
    double first_weight = 0;     ///< Σ a
    double second_weight = 0;    ///< Σ a²
    double cumulant_weight = 0;  ///< Σ a⁴ + (b − 1)/b⁴

    [[nodiscard]] double variance() const { return squares / trials; }
};

Moments gather_moments(const CellTotals& totals, const MomentRows& rows);

/// How the covariance C of a vector is spread over directions. Both are 1 for a scalar.
struct Anisotropy {
    double along_bias = 1;     ///< bᵀCb / (‖b‖² tr C)
    double concentration = 1;  ///< tr C² / (tr C)²
};

/// Estimated from the sampled trials; NaN if the sums hold fewer than four of them.
Anisotropy estimate_anisotropy(const CellTotals& totals, const std::vector<double>& bias);

/// Monte Carlo standard errors, NaN with too few trials. docs/method.md derives them.
double mean_error(const Moments& moments);
double variance_error(const Moments& moments, const Anisotropy& anisotropy);
double bias2_error(const Moments& moments, const Anisotropy& anisotropy, double bias2);

}  // namespace bvsweep
