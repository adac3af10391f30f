#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "bvsweep/stats/moments.hpp"
#include "bvsweep/stats/tail.hpp"
#include "bvsweep/study/metric_kind.hpp"

namespace bvsweep {

constexpr std::array loss_probabilities{0.05, 0.25, 0.5, 0.75, 0.95};

/// What fits are compared with, on average or at one point.
struct Reference {
    std::span<const double> target;
    double unexplained = 0;  ///< the part of bias² that no fit of this size can remove
    double noise = 0;
    /// For classes, `target` has their probabilities at points of these weights, class by class.
    /// The points of --at come last.
    MetricKind metric = MetricKind::squared;
    std::span<const double> weights = {};
    std::size_t chosen_points = 0;
};

struct Decomposition {
    double bias2 = 0;
    double bias2_se = 0;
    double bias2_unbiased = 0;
    double variance = 0;
    double variance_se = 0;
    double loss = 0;
    double loss_se = 0;
};

struct CellEstimates : Decomposition {
    double noise = 0;
    double train_loss = 0;
    double failed_fits = 0;
    Tail tail;
    double concentration = 1;  ///< see `Anisotropy`
    std::array<double, loss_probabilities.size()> loss_quantiles{};
};

struct PointEstimates : Decomposition {
    double mean_prediction = 0;
};

/// Whether `error` is what an exact fit leaves. Its spread then says nothing about the estimator.
bool is_rounding_error(double error, const Reference& reference);

/// All but the split of classes, which `stats/classes.hpp` gives.
CellEstimates estimate_cell(const CellTotals& totals, const Reference& reference);

/// Only the loss with its error, quantiles and tail shape, which cost little.
CellEstimates estimate_loss(const CellTotals& totals, const Reference& reference);
/// The deviations of a number by groups of trials and of test points; see `group_deviations`.
/// Those of the test points are 0 for an exact average, and NaN without the first trials.
Groups trial_deviations(const CellTotals& totals, const TestedRows& rows);
Groups test_deviations(const CellTotals& totals, const TestedRows& rows);

PointEstimates estimate_point(const CellTotals& totals, std::size_t point,
                              const Reference& reference);

}  // namespace bvsweep
