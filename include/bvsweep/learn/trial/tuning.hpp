#pragma once

#include <span>
#include <vector>

#include "bvsweep/learn/trial/fits.hpp"
#include "bvsweep/learn/trial/model_runner.hpp"

namespace bvsweep {

/// Scores the cells of an order by F-fold cross-validation. The i-th group of a training set's
/// rows lies in fold i mod F.
class CrossValidation {
public:
    CrossValidation(const Problem& problem, const ArrayMath& math, ModelRunner& runner)
        : study_(problem.study()),
          outputs_(problem.outputs()),
          runner_(runner),
          scorer_(problem, math) {}

    /// Each cell's mean loss over all rows; infinite if the rows are all of one group.
    void score(const TrainingSet& set, FitOrder order, std::span<double> scores, const Poll& poll);

private:
    const Study& study_;
    std::size_t outputs_;
    ModelRunner& runner_;
    Scorer scorer_;
    std::vector<std::size_t> folds_;  ///< of each row
    TrainingSet training_;
    TrainingSet validation_;
    Fits fits_;
};

}  // namespace bvsweep
