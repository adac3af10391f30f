#include "bvsweep/sweep/kept_fits.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "bvsweep/problem/training_source.hpp"

namespace bvsweep {
namespace {

constexpr double padding = std::numeric_limits<double>::quiet_NaN();

/// Draws as the solvers do, with their lanes and their functions, to get the very same numbers.
void keep_training_sets(const Problem& problem, const VectorPath& path, std::size_t trials,
                        const Poll& poll, Datasets& kept) {
    const Grid& grid = problem.study().grid;
    const std::size_t longest = grid.samples.back();
    const std::size_t dimension = problem.dimension();
    std::vector<double>& inputs = kept["fits/inputs"];
    std::vector<double>& targets = kept["fits/targets"];
    inputs.assign(grid.samples.size() * trials * longest * dimension, padding);
    targets.assign(grid.samples.size() * grid.sigmas.size() * trials * longest, padding);

    const auto source = open_training_source(problem, path.math);
    const auto keep_rows = [&](std::size_t n, std::size_t first_trial, IndexRange rows) {
        const TrainingRows drawn = source->draw(rows.size());
        const std::size_t count = rows.size() * path.lanes;
        for (std::size_t i = 0; i < count; ++i) {
            const std::size_t trial = first_trial + i % path.lanes;
            const std::size_t row = rows.begin + i / path.lanes;
            for (std::size_t d = 0; trial < trials && d < dimension; ++d) {
                inputs[((n * trials + trial) * longest + row) * dimension + d] =
                    drawn.inputs[d * count + i];
            }
            for (std::size_t s = 0; trial < trials && s < grid.sigmas.size(); ++s) {
                targets[((n * grid.sigmas.size() + s) * trials + trial) * longest + row] =
                    drawn.signal[i] + grid.sigmas[s] * drawn.noise[i];
            }
        }
    };
    for (std::size_t n = 0; n < grid.samples.size(); ++n) {
        for (std::size_t first = 0; first < trials; first += path.lanes) {
            source->start(first, path.lanes, grid.samples[n], 0);
            for (std::size_t row = 0; row < grid.samples[n]; row += TrainingSource::chunk_rows) {
                keep_rows(n, first,
                          {row, std::min(grid.samples[n], row + TrainingSource::chunk_rows)});
                poll();
            }
        }
    }
    kept["fits/sample"] = counting_axis(longest);
    kept["fits/input"] = counting_axis(dimension);
}

void keep_results(const Study& study, Learner& learner, Unit all, std::size_t block_trials,
                  const Poll& poll, Datasets& kept) {
    const std::size_t most_terms =
        study.has_coefficients() ? study.features(study.grid.complexities.size() - 1) + 1 : 0;
    const auto keep = [&](const KeptFit& fit) {
        const auto store = [&](const char* path, std::size_t width,
                               std::span<const double> values) {
            if (!values.empty()) {
                std::vector<double>& stored = kept[path];
                stored.resize(study.grid.size() * all.trials * width, padding);
                std::ranges::copy(
                    values, &stored[(study.grid.index(fit.cell) * all.trials + fit.trial) * width]);
            }
        };
        const double chosen = fit.is_chosen ? 1 : 0;
        store("fits/coefficients", most_terms, fit.coefficients);
        store("fits/prediction", study.points.size(), fit.predictions);
        store("fits/score", 1, fit.score);
        store("fits/chosen", 1, {&chosen, fit.score.size()});
    };
    const FitReceiver receiver{.take = [](std::size_t /*cell*/, const BlockSummary& /*block*/) {},
                               .keep = keep};
    for (std::size_t first = 0; first < all.trials; first += block_trials) {
        for (std::size_t tile = 0; tile < learner.plan().tile_costs.size(); ++tile) {
            learner.fit({tile, first, std::min(block_trials, all.trials - first)}, receiver, poll);
        }
    }
    kept["fits/term"] = counting_axis(most_terms);
}

}  // namespace

void keep_fits(const Problem& problem, const VectorPath& path, Learner& learner,
               std::size_t block_trials, const Poll& poll, Datasets& datasets) {
    const Study& study = problem.study();
    const std::size_t trials = std::min(study.kept_fits, study.trials);
    const auto known = datasets.find("fits/trial");
    if (study.shard.index > 0 || trials == (known == datasets.end() ? 0 : known->second.size())) {
        return;
    }
    Datasets kept{{"fits/trial", counting_axis(trials)}};
    keep_training_sets(problem, path, trials, poll, kept);
    keep_results(study, learner, {.trials = trials}, block_trials, poll, kept);
    kept.merge(datasets);
    datasets = std::move(kept);
}

void keep_basis(const Problem& problem, Datasets& datasets) {
    if (problem.study().basis == nullptr || problem.study().redraws_features) {
        return;
    }
    const std::size_t largest = problem.study().grid.complexities.size() - 1;
    std::vector<double> parameters = problem.make_basis(largest)->random_parameters();
    if (!parameters.empty()) {
        datasets["basis/feature"] = counting_axis(problem.study().features(largest));
        datasets["basis/parameter"] = counting_axis(problem.dimension() + 1);
        datasets["basis/weights"] = std::move(parameters);
    }
}

}  // namespace bvsweep
