#pragma once

#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "bvsweep/learn/dense/columns.hpp"
#include "bvsweep/learn/model.hpp"
#include "bvsweep/learn/trial/models.hpp"
#include "bvsweep/learn/trial/scorer.hpp"
#include "bvsweep/learn/trial/training_set.hpp"
#include "bvsweep/problem/problem.hpp"
#include "bvsweep/vector/path.hpp"

namespace bvsweep {

/// One call of `Model::fit`.
struct FitCall {
    std::size_t variant = 0;
    std::size_t intercept = 0;  ///< its position on that axis
    CellBox cells;
};

/// Which fits to make of a training set. The outputs of the calls follow one another.
struct FitOrder {
    std::span<const FitCall> calls;
    FitRandom random;
    bool wants_residuals = true;
    bool wants_all_digits = false;

    [[nodiscard]] std::size_t fits() const { return calls.size() * calls[0].cells.size(); }
};

/// Calls models on raw inputs, and computes the features for those that have a basis.
class ModelRunner {
public:
    ModelRunner(const Problem& problem, const VectorPath& path, Models& models)
        : problem_(problem), path_(path), models_(models), scorer_(problem, path.math) {}

    /// For a single call, of a model with a basis. If that is not nested, it must have a single K.
    void fit_coefficients(const TrainingSet& set, const FitOrder& order, const FitOutput& out,
                          const Poll& poll);

    /// For any models. `out` is as `Fits` makes it.
    void fit_predictions(const TrainingSet& set, const FitOrder& order, Inputs points,
                         const FitOutput& out, const Poll& poll);

    /// For a single call; see `Model::trace_hats`.
    void trace_hats(const TrainingSet& set, FitOrder order, double* out, const Poll& poll);

    /// Those since the last call, with their cells' places among the outputs.
    std::vector<Notice> take_notices() { return std::exchange(notices_, {}); }

private:
    [[nodiscard]] const Study& study_of(const FitCall& call) const {
        return problem_.study().variants()[call.variant];
    }
    [[nodiscard]] FitTask task_of(const TrainingSet& set, const FitOrder& order,
                                  const FitCall& call) const;
    void fit_calls(const TrainingSet& set, const FitOrder& order, Inputs points,
                   const FitOutput& out, const Poll& poll);
    void classify(const TrainingSet& set, FitOrder order, Inputs points, const FitOutput& out,
                  const Poll& poll);
    Inputs with_training_rows(const TrainingSet& set, Inputs points);
    Inputs features_of(const FitCall& call, Inputs inputs, std::vector<double>& store) const;
    FitTask task_with_basis(const TrainingSet& set, const FitOrder& order);
    void fit_with_basis(const TrainingSet& set, FitOrder order, const FitCall& call, Inputs points,
                        const FitOutput& out, const Poll& poll);
    void predict_linear(const FitCall& call, Inputs points, const FitOutput& coefficients,
                        const FitOutput& out, const Poll& poll);
    void choose_basis(const FitCall& call, const FitRandom& random);

    const Problem& problem_;
    const VectorPath& path_;
    Models& models_;
    /// By variant, and position on the K axis.
    std::map<std::pair<std::size_t, std::size_t>, std::unique_ptr<Basis>> bases_;
    const Basis* basis_ = nullptr;  ///< of the last fit
    std::vector<double> features_;
    std::vector<double> coefficients_;
    std::vector<double> stretch_;
    Columns point_features_, products_;
    Scorer scorer_;
    TrainingSet scored_;  ///< the rows that give a classifier's training loss
    std::vector<double> joined_columns_, joined_values_;  ///< of a classifier's rows and points
    RowList joined_places_;
    std::vector<Notice> notices_;
};

}  // namespace bvsweep
