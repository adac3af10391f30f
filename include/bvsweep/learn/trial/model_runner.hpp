#pragma once

#include <map>
#include <memory>
#include <vector>

#include "bvsweep/learn/model.hpp"
#include "bvsweep/learn/trial/training_set.hpp"
#include "bvsweep/problem/problem.hpp"

namespace bvsweep {

/// Which fits to make of a training set.
struct FitOrder {
    Intercept intercept = Intercept::free;
    CellBox cells;
    FitRandom random;
    bool wants_residuals = true;
    bool wants_all_digits = false;
};

/// Calls a `Model` on raw inputs, and computes the features for one that has a basis.
class ModelRunner {
public:
    ModelRunner(const Problem& problem, const ArrayMath& math, Model& model)
        : problem_(problem), study_(problem.study()), math_(math), model_(model) {}

    /// For a model with a basis. If that is not nested, the order must have a single K.
    void fit_coefficients(const TrainingSet& set, const FitOrder& order, const FitOutput& out,
                          const Poll& poll);

    /// For any model.
    void fit_predictions(const TrainingSet& set, const FitOrder& order, Inputs points,
                         const FitOutput& out, const Poll& poll);

private:
    void predict_linear(const CellBox& cells, Inputs points, const FitOutput& coefficients,
                        const FitOutput& out, const Poll& poll);
    void choose_basis(std::size_t k, const FitRandom& random);

    const Problem& problem_;
    const Study& study_;
    const ArrayMath& math_;
    Model& model_;
    std::map<std::size_t, std::unique_ptr<Basis>> bases_;  ///< by position on the K axis
    const Basis* basis_ = nullptr;                         ///< of the last fit
    std::vector<double> features_;
    std::vector<double> coefficients_;
    std::vector<double> stretch_;
};

}  // namespace bvsweep
