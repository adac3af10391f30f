#include "bvsweep/results/pointwise.hpp"

#include "bvsweep/stats/halves.hpp"

namespace bvsweep {

Pointwise::Pointwise(const Study& study, const State& state, Datasets& datasets)
    : study_(study),
      reader_(study, state),
      has_trials_(state.coverage.trials() > 0),
      by_point_(datasets, "pointwise/", study.grid.size() * study.point_count()),
      by_cell_(datasets, "pointwise/", study.grid.size()) {
    if (study.points.empty() || study.resampling) {  // a table has no truth to compare with
        return;
    }
    const std::size_t step = study.substudies_a_problem();
    for (std::size_t index = 0; index < state.measures.size(); index += step) {
        record_truth(state.measures[index], datasets);
    }
    if (!state.has_measure() && !study.classifies()) {
        const std::size_t count = study.substudies().size() / step * study.points.size();
        datasets["pointwise/truth"].resize(count, unknown);
        datasets["pointwise/noise"].resize(count * study.sigmas.size(), unknown);
    }
}

void Pointwise::record_truth(const TestMeasure& measure, Datasets& datasets) const {
    std::vector<double>& truth = datasets["pointwise/truth"];
    std::vector<double>& noise = datasets["pointwise/noise"];
    if (!study_.classifies()) {
        truth.insert(truth.end(), measure.point_truths.begin(), measure.point_truths.end());
        for (const double sigma : study_.sigmas) {
            for (const double factor : measure.point_noise_factors) {
                noise.push_back(sigma * sigma * factor);
            }
        }
        return;
    }
    const Projection& all = measure.projections.front();
    const std::size_t count = study_.point_count();
    const Outputs chosen = truth_of({.target = all.target, .weights = all.weights})
                               .part(all.weights.size() - count, count);
    for (std::size_t c = 0; c < chosen.outputs; ++c) {
        truth.insert(truth.end(), chosen[c], chosen[c] + count);
    }
    for (const MetricKind metric : study_.metrics) {
        noise.resize(noise.size() + count);
        metric_of(metric).noise(chosen, &noise[noise.size() - count]);
    }
}

PointEstimates Pointwise::estimate(const Cell& cell, std::size_t point) const {
    if (!has_trials_) {
        return {unknown_split, unknown};
    }
    if (study_.is_subsampled()) {
        return estimate_point_by_halves(reader_.totals(cell), point);
    }
    const TestMeasure& measure = reader_.measure(cell);
    const double sigma = study_.sigmas[cell.sigma];
    return estimate_point(
        reader_.totals(cell), point,
        {{&measure.point_truths[point], 1}, 0, sigma * sigma * measure.point_noise_factors[point]});
}

void Pointwise::derive(std::size_t index, const ClassEstimates& classes) {
    const std::size_t count = study_.point_count();
    if (count == 0 || (study_.classifies() && !has_trials_)) {
        return;
    }
    const Cell cell = study_.grid.cell(index);
    std::vector<Decomposition> splits = classes.points;
    std::vector<double> means = classes.mean_probabilities;
    if (splits.empty()) {
        // A subsampled table has sums for each class's probability, and its split in the first.
        const std::size_t values =
            has_trials_ ? reader_.totals(cell).layout().points.size() : count;
        for (std::size_t point = 0; point < values; ++point) {
            const PointEstimates own = estimate(cell, point);
            splits.push_back(own);
            means.push_back(own.mean_prediction);
        }
    }
    by_cell_.set("mean_prediction", index, means);
    for (std::size_t point = 0; point < count; ++point) {
        by_point_.set_variance(index * count + point, splits[point]);
        if (!study_.resampling) {
            by_point_.set_errors(index * count + point, splits[point]);
        }
    }
}

}  // namespace bvsweep
