#include "bvsweep/stats/halves.hpp"

#include <cmath>
#include <limits>

namespace bvsweep {
namespace {

constexpr double not_known = std::numeric_limits<double>::quiet_NaN();

/// A mean over the trials and the test rows. It is linear in them, and so are its deviations.
struct TableMean {
    double mean = 0;
    Groups by_trials{};
    Groups by_rows{};

    static TableMean of(const CellTotals& totals, const TestedRows& rows) {
        return {gather_moments(totals, rows.moments).mean[0], trial_deviations(totals, rows),
                test_deviations(totals, rows)};
    }

    [[nodiscard]] TableMean operator-(TableMean other) const {
        other.mean = mean - other.mean;
        for (std::size_t group = 0; group < group_count; ++group) {
            other.by_trials[group] = by_trials[group] - other.by_trials[group];
            other.by_rows[group] = by_rows[group] - other.by_rows[group];
        }
        return other;
    }
};

/// A table whose rows have larger errors also trains fits that vary more, so the variance moves
/// with the loss as well as with its own test rows.
double error_of_variance(const TableMean& variance, const TableMean& loss) {
    const double share = loss.mean > 0 ? variance.mean / loss.mean : 0;
    Groups by_rows = variance.by_rows;
    for (std::size_t group = 0; group < group_count; ++group) {
        by_rows[group] += share * loss.by_rows[group];
    }
    return std::hypot(paired_error(by_rows), paired_error(variance.by_trials));
}

}  // namespace

void split_by_halves(const CellTotals& totals, Decomposition& estimates) {
    const CellLayout& layout = totals.layout();
    if (!layout.has(Sum::variance)) {
        estimates.bias2 = estimates.bias2_se = estimates.bias2_unbiased = not_known;
        estimates.variance = estimates.variance_se = not_known;
        return;
    }
    const TableMean loss = TableMean::of(totals, layout.error);
    const TableMean variance = TableMean::of(totals, layout.variance);
    const TableMean bias2 = loss - variance;
    estimates.variance = variance.mean;
    estimates.variance_se = error_of_variance(variance, loss);
    estimates.bias2 = estimates.bias2_unbiased = bias2.mean;
    // All trials train on the one table, so the spread of a single trial does not average out.
    estimates.bias2_se =
        std::hypot(paired_error(bias2.by_rows),
                   paired_error(bias2.by_trials) * std::sqrt(as_double(totals.trials())));
}

VarianceParts split_halves_by_refits(const CellTotals& totals, const Decomposition& estimates) {
    const CellLayout& layout = totals.layout();
    if (!layout.has(Sum::learner_variance)) {
        return {not_known, not_known, not_known, not_known, not_known, not_known};
    }
    const TableMean loss = TableMean::of(totals, layout.error);
    const TableMean learner = TableMean::of(totals, layout.learner_variance);
    const TableMean design = TableMean::of(totals, layout.variance) - learner;
    return {.design = estimates.variance - learner.mean,
            .design_se = error_of_variance(design, loss),
            .learner = learner.mean,
            .learner_se = error_of_variance(learner, loss)};
}

PointEstimates estimate_point_by_halves(const CellTotals& totals, std::size_t point) {
    const PointRows& rows = totals.layout().points[point];
    const Moments gaps = gather_moments(totals, rows.error);
    const bool has_halves = totals.layout().has(Sum::variance);
    PointEstimates estimates;
    estimates.mean_prediction = gather_moments(totals, rows.prediction).mean[0];
    estimates.variance = has_halves ? gaps.mean[0] : not_known;
    estimates.variance_se = has_halves ? mean_error(gaps) : not_known;
    return estimates;
}

// With these and the trials' own deviations, the spread of one trial counts in full.
std::vector<double> table_deviations(const CellTotals& totals, std::size_t trial_groups) {
    const TableMean loss = TableMean::of(totals, totals.layout().error);
    std::vector<double> deviations(loss.by_rows.begin(), loss.by_rows.end());
    const double others = as_double(totals.trials() - 1);
    for (std::size_t group = 0; group < trial_groups; ++group) {
        deviations.push_back(others > 0 ? loss.by_trials[group] * std::sqrt(others) : 0);
    }
    return deviations;
}

}  // namespace bvsweep
