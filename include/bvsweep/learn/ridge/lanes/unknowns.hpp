#pragma once

#include <cmath>

#include "bvsweep/learn/ridge/lanes/fit_buffer.hpp"
#include "bvsweep/learn/ridge/pivoted_ridge.hpp"

namespace bvsweep::BVSWEEP_PATH {

/// Of each column of a design: the constant, the features and the targets.
struct ColumnMoments {
    LaneVector means;
    LaneVector squares;  ///< about the mean; not needed for the targets
};

/// Every intercept mode, standardised or not, is plain ridge regression in some unknowns: the
/// weights of the scaled features, after the intercept if that is penalised. A free intercept is
/// eliminated by centring. This maps between those unknowns and a fit's coefficients.
class Unknowns {
public:
    void prepare(const Job& job, Intercept intercept, const ColumnMoments& columns);

    /// The design's column that the first unknown multiplies.
    [[nodiscard]] std::size_t first_column() const { return first_column_; }
    [[nodiscard]] std::size_t count(std::size_t features) const {
        return features + 1 - first_column_;
    }
    [[nodiscard]] Lanes* in(Fit fit) const { return fit.coefficients() + first_column_; }

    /// What each unknown's column is multiplied by.
    [[nodiscard]] const LaneVector& scalings() const { return scalings_; }
    /// The squared size of each scaled column, against which its rounding errors are measured.
    [[nodiscard]] const LaneVector& squared_sizes() const { return squared_sizes_; }

    /// Turns the first `count` unknowns of each fit into its coefficients.
    template <std::size_t Columns>
    void restore(const std::array<Fit, Columns>& fits, std::size_t count, std::size_t side) const {
        for (std::size_t c = 0; standardized_ && c < Columns; ++c) {
            for (std::size_t j = 0; j < count; ++j) {
                in(fits[c])[j] *= scalings_[j];
            }
        }
        if (intercept_ == Intercept::penalized) {
            return;
        }
        auto intercepts = make_block<1, Columns>(zero_entry);
        if (intercept_ == Intercept::free) {
            const Lanes* const means = columns_->means.data() + 1;
            accumulate<Sign::minus>(
                intercepts, count, [&](auto j, auto /*r*/) { return means[j]; },
                [&](auto j, auto c) { return fits[c].coefficients()[1 + j]; });
            for (Lanes& intercept : intercepts[0]) {
                intercept += means[scalings_.size() + side];
            }
        }
        for (std::size_t c = 0; c < Columns; ++c) {
            fits[c].coefficients()[0] = intercepts[0][c];
        }
    }

    /// Solves one lane of `fit` again, with pivoting. `entry(row, unknown)` gives the matrix, and
    /// the targets as the column after its last.
    template <class Entry>
    void refit(const Job& job, Fit fit, std::size_t lane, RidgeProblem problem, std::size_t count,
               Entry entry) const {
        job.poll();
        problem.samples = job.samples();
        problem.matrix.reserve(problem.rows * count);
        for (std::size_t j = 0; j <= count; ++j) {
            for (std::size_t row = 0; row < problem.rows; ++row) {
                const Lanes value = entry(row, j);
                (j < count ? problem.matrix : problem.targets).push_back(doubles(&value)[lane]);
            }
            if (j < count) {
                problem.column_scales.push_back(std::sqrt(doubles(&squared_sizes_[j])[lane]));
            }
        }
        const RidgeSolution solution = solve_pivoted(problem);
        for (std::size_t j = 0; j < count; ++j) {
            doubles(in(fit) + j)[lane] = solution.coefficients[j];
        }
        doubles(&fit.residual_squares())[lane] = solution.residual_squares;
        doubles(&fit.ill_conditioned())[lane] = solution.ill_conditioned ? 1 : 0;
    }

private:
    Intercept intercept_ = Intercept::free;
    bool standardized_ = false;
    std::size_t first_column_ = 1;
    const ColumnMoments* columns_ = nullptr;
    LaneVector scalings_;
    LaneVector squared_sizes_;
};

/// Calls `visit(lane)` for each lane in which `error` is not known to be within `limit`.
template <class Visit>
void for_each_doubtful_lane(Lanes error, Lanes limit, Visit visit) {
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
        if (!(doubles(&error)[lane] <= doubles(&limit)[lane])) {
            visit(lane);
        }
    }
}

}  // namespace bvsweep::BVSWEEP_PATH
