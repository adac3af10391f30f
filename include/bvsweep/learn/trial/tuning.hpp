#pragma once

#include <span>
#include <vector>

#include "bvsweep/learn/trial/fits.hpp"
#include "bvsweep/learn/trial/model_runner.hpp"

namespace bvsweep {

/// Scores the cells of an order by F-fold cross-validation. The i-th distinct row of a training set
/// lies in fold i mod F, and its copies with it.
class CrossValidation {
public:
    CrossValidation(const Study& study, ModelRunner& runner) : study_(study), runner_(runner) {}

    /// Each cell's mean squared error over all rows; infinite if the rows are all copies of one.
    void score(const TrainingSet& set, FitOrder order, std::span<double> scores, const Poll& poll);

private:
    const Study& study_;
    ModelRunner& runner_;
    std::vector<std::size_t> folds_;  ///< of each row
    TrainingSet training_;
    TrainingSet validation_;
    Fits fits_;
};

/// The candidate with the lowest score, or the simplest of those that tie. `scores` are of `box`.
/// Returns positions on the K and λ axes.
std::pair<std::size_t, std::size_t> pick_cell(const Study& study, const CellBox& candidates,
                                              const CellBox& box, std::span<const double> scores);

}  // namespace bvsweep
