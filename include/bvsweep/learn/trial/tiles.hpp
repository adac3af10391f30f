#pragma once

#include <vector>

#include "bvsweep/learn/by_trial.hpp"
#include "bvsweep/learn/trial/model_runner.hpp"

namespace bvsweep {

/// A row of the tuned results, with the cells that it picks from.
struct TunedRow {
    struct Candidate {
        std::size_t choice;  ///< its position in `Study::candidates`
        std::size_t place;   ///< among the tile's cells
    };

    std::size_t row = 0;
    std::vector<Candidate> candidates = {};  ///< from the simplest on

    /// The one with the lowest score, or the simplest of those that tie.
    [[nodiscard]] Candidate pick(std::span<const double> scores) const;
};

/// The cells that are fitted to one draw of a training set.
struct TrialTile {
    std::size_t n = 0;  ///< these two are positions on their axes
    std::size_t sigma = 0;
    std::vector<FitCall> calls;           ///< several only if a trial picks between them
    std::vector<std::size_t> cells = {};  ///< of the grid: for each metric, the calls' outputs
    std::vector<TunedRow> tuned = {};

    [[nodiscard]] std::size_t fits() const { return calls.size() * calls[0].cells.size(); }
    /// The fit that serves the cell at a place.
    [[nodiscard]] std::size_t fit_of(std::size_t place) const { return place % fits(); }
};

struct TrialPlan {
    std::vector<TrialTile> tiles;
    Plan plan;
};

/// `points` are how many a fit predicts at, for each n; they are 0 where fits are coefficients.
TrialPlan plan_trials(const Problem& problem, Models& models, Giving giving,
                      const std::vector<std::size_t>& points);

/// Throws the exception that is being handled again; one from a fit then names its trial and cells.
[[noreturn]] void blame_fit(const Study& study, const TrialTile& tile, std::size_t trial);

/// Gives `receiver` the warnings of the fits to `tile` that `runner` has just made.
void pass_on_notices(const TrialTile& tile, ModelRunner& runner, const FitReceiver& receiver);

}  // namespace bvsweep
