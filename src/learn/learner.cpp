#include "bvsweep/learn/learner.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "bvsweep/learn/by_trial.hpp"
#include "bvsweep/learn/folds.hpp"
#include "bvsweep/learn/subsamples.hpp"

namespace bvsweep {

double Plan::trial_cost() const {
    return std::accumulate(tile_costs.begin(), tile_costs.end(), 0.0);
}

std::unique_ptr<Learner> make_learner(const Problem& problem, const VectorPath& path) {
    if (problem.study().is_subsampled()) {
        return learn_from_subsamples(problem, path);
    }
    if (problem.table().folds > 1) {
        return learn_in_folds(problem, path);
    }
    const LearnerKind& kind = *problem.study().learner;
    return problem.study().has_coefficients && kind.make_batched != nullptr
               ? kind.make_batched(problem, path)
               : learn_by_trial(problem, path);
}

Blocking with_folded_sample(std::size_t block_trials, const Study& study) {
    constexpr std::size_t trials = 64;
    const std::size_t affordable = std::bit_floor(3'000'000 / (trials * study.grid.size()));
    return {block_trials, trials, std::clamp<std::size_t>(affordable, 128, 1024)};
}

}  // namespace bvsweep
