#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "bvsweep/measure/test_measure.hpp"
#include "bvsweep/problem/problem.hpp"
#include "bvsweep/stats/block_summary.hpp"
#include "bvsweep/stats/cell_layout.hpp"
#include "bvsweep/study/warning.hpp"
#include "bvsweep/vector/path.hpp"

namespace bvsweep {

/// How a study is cut up for the ranks. It depends on the study alone, never on the ranks.
struct Plan {
    /// A tile is some cells that are fitted together. These are nanoseconds a trial, roughly.
    std::vector<double> tile_costs;
    Blocking blocking;
    std::vector<std::size_t> terms;  ///< the most coordinates of a fit, at each position of K
    double working_bytes = 0;        ///< of a rank while it fits, the test measure included

    [[nodiscard]] double trial_cost() const;
};

/// A tile and a block of trials. Its results depend on nothing else but the study.
struct Unit {
    std::size_t tile = 0;
    std::size_t first_trial = 0;  ///< a multiple of the block size
    std::size_t trials = 0;
};

/// What is known of one fit. Any of the spans may be empty.
struct KeptFit {
    std::size_t cell = 0;  ///< of the study's `grid`
    std::size_t trial = 0;
    std::span<const double> coefficients = {};
    std::span<const double> predictions = {};  ///< at the points of --at
    std::span<const double> score = {};        ///< of --tune; one value
    bool is_chosen = false;
};

/// Takes what a learner gives. The arguments are valid only during each call.
struct FitReceiver {
    /// Cells are numbered through the study's `fitted_grid`, and then through its tuned rows.
    std::function<void(std::size_t cell, const BlockSummary&)> take;
    /// If there is one, it gets every single fit.
    std::function<void(const KeptFit&)> keep = {};
    /// If there is one, it gets what the fits have raised.
    std::function<void(const Warning&)> warn = {};
};

/// All that the engine knows of a learner. Most learners implement the smaller `Model` instead.
class Learner {
public:
    virtual ~Learner() = default;

    /// Cheap, even for a study that is too large to run.
    [[nodiscard]] virtual const Plan& plan() const = 0;
    /// The coordinates in which fits are compared. Throws `InputError`.
    [[nodiscard]] virtual TestMeasure build_measure(const Poll& poll, Turn turn) const = 0;
    /// Called once, before `fit`. `measure` may come from a file, and outlives the learner's use.
    virtual void prepare(const TestMeasure& measure, const Poll& poll) = 0;
    /// Draws and fits a unit, and gives `receiver` one summary for each cell of the tile.
    virtual void fit(const Unit& unit, const FitReceiver& receiver, const Poll& poll) = 0;

    /// As in `Model`.
    [[nodiscard]] virtual Fingerprints fingerprints() const { return {}; }
};

/// A substudy's learner. Both arguments must outlive it.
std::unique_ptr<Learner> make_learner(const Problem& problem, const VectorPath& path);

/// Keeps the directions of all sampled trials, folded so that those of the whole grid stay small.
Blocking with_folded_sample(std::size_t block_trials, const Study& study);

}  // namespace bvsweep
