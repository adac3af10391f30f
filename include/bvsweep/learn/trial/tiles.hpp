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
    /// By its place in the box.
    [[nodiscard]] Cell cell_at(std::size_t index) const {
        return cell(cells.k(index), cells.lambda(index));
    }
    /// The cells of the tuned grid that pick from this tile.
    [[nodiscard]] std::vector<Cell> tuned_cells(const Tuning& tuning) const {
        const CellBox box{tuning.over_k ? IndexRange{0, 1} : cells.ks,
                          tuning.over_lambda ? IndexRange{0, 1} : cells.lambdas};
        std::vector<Cell> tuned;
        for (std::size_t i = 0; i < box.size(); ++i) {
            tuned.push_back(cell(box.k(i), box.lambda(i)));
        }
        return tuned;
    }
};

struct TrialPlan {
    std::vector<TrialTile> tiles;
    Plan plan;
};

/// `points` are how many a fit predicts at, for each n; they are 0 where fits are coefficients.
TrialPlan plan_trials(const Problem& problem, const Model& model, Giving giving,
                      const std::vector<std::size_t>& points);

/// Throws the exception that is being handled again; one from a fit then names its trial and cells.
[[noreturn]] void blame_fit(const Study& study, const TrialTile& tile, std::size_t trial);

/// Gives `receiver` the warnings of the fits to `tile` that `model` has just made.
void pass_on_notices(const Study& study, const TrialTile& tile, Model& model,
                     const FitReceiver& receiver);

/// Whether --split-variance has to fit again with other random numbers of the learner.
bool varies_by_itself(const Study& study, const Model& model);

}  // namespace bvsweep
