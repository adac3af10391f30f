#include "bvsweep/stats/variance_parts.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace bvsweep {
namespace {

struct GroupedMean {
    double mean;
    Groups deviations;
};

/// Scaled by (T − 1)/T, as the variance is, which divides by T.
GroupedMean grouped_mean(const CellTotals& totals, binned::Row RefitRows::*which) {
    const binned::Row row = totals.layout().refits.*which;
    const auto trials = static_cast<double>(totals.trials());
    Groups sums{};
    Groups sizes{};
    for (std::size_t group = 0; group < row.width; ++group) {
        sums[group] = totals.sum(row, group) * (trials - 1) / trials;
        sizes[group] = totals.group_trials[2 * group] + totals.group_trials[2 * group + 1];
    }
    return {std::accumulate(sums.begin(), sums.end(), 0.0) / trials,
            group_deviations(sums, sizes, trials)};
}

}  // namespace

// Two fits that share what is held fixed lie, on average, twice the remaining variance apart.
VarianceParts split_by_refits(const CellTotals& totals, const CellEstimates& estimates) {
    const GroupedMean spread = grouped_mean(totals, &RefitRows::spread);
    const GroupedMean learner = grouped_mean(totals, &RefitRows::learner_gap);
    const GroupedMean noise = grouped_mean(totals, &RefitRows::noise_gap);
    // The groups see the variance only within blocks of b trials, which is noisier than the
    // variance over all trials by 2 tr C² / (T (b − 1)). That is an estimate too, so it may take
    // off three quarters at most, which halves the error bar.
    const double within = std::pow(paired_error(spread.deviations, noise.deviations), 2);
    const double surplus =
        2 * estimates.concentration * std::pow(estimates.variance, 2) /
        static_cast<double>(totals.trials() * (totals.layout().shape.blocking.block_trials - 1));
    return {estimates.variance - noise.mean,
            noise.mean == 0 ? estimates.variance_se
                            : std::sqrt(within - std::fmin(surplus, 0.75 * within)),
            noise.mean - learner.mean,
            paired_error(noise.deviations, learner.deviations),
            learner.mean,
            paired_error(learner.deviations)};
}

VarianceParts split_by_noiseless(const CellTotals& totals, const CellEstimates& estimates,
                                 const CellTotals& noiseless_totals,
                                 const CellEstimates& noiseless) {
    const double noise_se =
        totals.layout().has(Sum::refits)
            ? paired_error(grouped_mean(totals, &RefitRows::spread).deviations,
                           grouped_mean(noiseless_totals, &RefitRows::spread).deviations)
            : std::numeric_limits<double>::quiet_NaN();
    return {noiseless.variance,
            noiseless.variance_se,
            estimates.variance - noiseless.variance,
            noise_se,
            0,
            0};
}

}  // namespace bvsweep
