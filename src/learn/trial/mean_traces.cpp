#include "bvsweep/learn/mean_traces.hpp"

#include <algorithm>
#include <optional>

#include "bvsweep/learn/trial/model_runner.hpp"
#include "bvsweep/problem/splits.hpp"

namespace bvsweep {
namespace {

/// Of one trial, in nanoseconds, roughly.
double tracing_cost(const Problem& problem) {
    const Study& study = problem.study();
    double cost = 0;
    for (const std::size_t samples : study.samples) {
        const double rows = as_double(samples);
        cost += rows * (100 + 20 * as_double(problem.dimension()));
        for (std::size_t k = 0; study.basis != nullptr && k < study.complexities.size(); ++k) {
            const double terms = as_double(study.features(k) + 1);
            const double size = std::min(rows, terms);
            cost += 3000 + rows * terms * (5 + size / 12) +
                    size * (size * size / 12 + 10 * as_double(study.lambdas.size()));
        }
    }
    return cost * as_double(study.variants().size() * study.intercepts.size());
}

/// Two copies of the features, where the fits themselves may take a few rows at a time.
double tracing_bytes(const Study& study) {
    const std::size_t features =
        study.basis == nullptr ? 0 : study.features(study.complexities.size() - 1);
    return 2 * sizeof(double) * as_double(study.samples.back()) * as_double(features);
}

}  // namespace

std::vector<double> mean_hat_traces(const Problem& problem, const VectorPath& path,
                                    double nanoseconds, double bytes, const Poll& poll) {
    const Study& study = problem.study();
    const double cost = tracing_cost(problem);
    if (cost > std::max(2e9, nanoseconds / 20) || tracing_bytes(study) > std::max(1e9, 2 * bytes)) {
        return {};
    }
    const std::size_t trials =
        std::clamp<std::size_t>(static_cast<std::size_t>(5e6 / cost), 1, study.trials);
    Models models(problem, path);
    ModelRunner runner(problem, path, models);
    TrainingSets sets(problem, path.math);
    std::optional<Subsampler> subsampler;
    if (study.is_subsampled()) {
        subsampler.emplace(study, problem.table());
    }
    const CellBox box{{0, study.complexities.size()}, {0, study.lambdas.size()}};
    std::vector<double> means(study.grid.size());
    std::vector<double> traces(box.size());
    for (std::size_t trial = 0; trial < trials; ++trial) {
        if (subsampler) {
            subsampler->start(trial);
        }
        for (std::size_t first = 0; first < means.size(); first += box.size()) {
            const Cell cell = study.grid.cell(first);
            if (cell.sigma == 0) {  // the others follow it, and have the same inputs
                const TrainingSet& set = subsampler
                                             ? sets.gather(subsampler->training_rows(0, cell.n)[0])
                                             : sets.draw(trial, study.samples[cell.n], 0, 0, poll);
                const FitCall call{cell.further % study.variants().size(), cell.intercept, box};
                runner.trace_hats(set, {{&call, 1}, {study.seed, trial}}, traces.data(), poll);
            }
            for (std::size_t i = 0; i < traces.size(); ++i) {
                means[first + i] += (traces[i] - means[first + i]) / as_double(trial + 1);
            }
        }
    }
    return means;
}

}  // namespace bvsweep
