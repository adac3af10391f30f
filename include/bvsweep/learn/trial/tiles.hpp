#pragma once

#include <vector>

#include "bvsweep/learn/by_trial.hpp"

namespace bvsweep {

/// The cells that one call of `Model::fit` serves.
struct TrialTile {
    std::size_t intercept = 0;  ///< these three are positions on their axes
    std::size_t n = 0;
    std::size_t sigma = 0;
    CellBox cells;

    [[nodiscard]] Cell cell(std::size_t k, std::size_t lambda) const {
        return {intercept, n, sigma, k, lambda};
    }
};

struct TrialPlan {
    std::vector<TrialTile> tiles;
    Plan plan;
};

/// `points` are how many a fit predicts at, for each n; they are 0 where fits are coefficients.
TrialPlan plan_trials(const Problem& problem, const Model& model, Giving giving,
                      const std::vector<std::size_t>& points);

/// Whether --split-variance has to fit again with other random numbers of the learner.
bool varies_by_itself(const Study& study, const Model& model);

}  // namespace bvsweep
