#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bvsweep/study/caution.hpp"
#include "bvsweep/study/cell.hpp"
#include "bvsweep/study/options.hpp"

namespace bvsweep {

class Learner;
class Model;
class Problem;
struct Study;
struct VectorPath;

/// What a learner makes of the K, λ or intercept axis. An axis that is not used has one value
/// (0, 0 or `free`), and is refused as an option.
struct AxisUse {
    std::string_view meaning;   ///< empty if the learner never uses the axis
    std::string_view fallback;  ///< the default; if empty, the axis is used only when it is given
};

/// A number that a learner reports for every fit. Its mean over the trials becomes a dataset.
struct Diagnostic {
    std::string_view name;
    std::string_view meaning;
    /// If there is one, the cells with a mean above a half are named with it.
    std::string_view warning = {};
};

/// What a loaded table adds to the defaults and the checks.
struct TableShape {
    std::size_t features = 0;
    std::size_t rows = 0;  ///< without those of --test-data
    std::size_t pool = 0;  ///< the fewest rows that a test fold leaves for training
    double target_deviation = 0;
    double first_input_range = 0;
};

/// One row of the table of learners: all that is known of one before any data is.
struct LearnerKind {
    /// Whether it takes --standardize, and where that is the default. A learner that centres its
    /// target must not do so unasked where the intercept is what is studied.
    enum class Scaling { never, on_tables, with_free_intercept };

    enum class Task { regression, classification, both };

    std::string_view name;
    std::string_view description;
    Task task = Task::regression;
    /// The default of --smoothing, for a learner whose probabilities are often 0.
    std::string_view smoothing = "0";
    AxisUse k;
    AxisUse lambda = {};
    AxisUse intercept = {};
    std::string_view lambda_scale = {};  ///< the default; empty if --lambda-scale does not apply
    std::string_view trials = {};        ///< the default, for a slow learner on a formula
    std::size_t smallest_k = 0;
    bool larger_k_is_simpler = false;
    /// Whether it fits coefficients to the features of --basis, which then sets K's default.
    bool has_basis = false;
    bool defaults_to_all_inputs = false;  ///< with a formula's linear basis, rather than to every K
    Scaling scaling = Scaling::never;
    bool is_linear = false;       ///< whether its coefficients are linear in the targets
    bool squares_inputs = false;  ///< so that their squares must not overflow
    bool scores_itself = false;   ///< whether its model has the closed forms of --tune loo and gcv
    /// Whether `df` comes from `Model::trace_hats`, since its fits do not give it on the way.
    bool traces_apart = false;
    /// Whether its work lies in predicting; see `sample_training_rows`.
    bool is_lazy = false;
    /// Whether its random numbers go to the inputs by position. A table's are then put in an order
    /// that follows from their values, so that the order of its columns does not matter.
    bool draws_by_input = false;
    /// Its own, in `Group::learner`. Several learners may list the same one.
    std::span<const Option> options = {};
    /// One of those, of which one fit serves every value; see `Study::stages`.
    std::string_view staged_by = {};
    std::string_view implied_by = {};  ///< an option that chooses this learner by itself

    /// The mark of a cell in which some fits failed, and the warning's cause and remedy.
    std::string_view failure_mark = "some fits failed";
    std::string_view failure_advice = "some fits failed, so the numbers are not to be trusted.";

    /// Completes "use …" in the warnings about heavy tails.
    std::string_view steadier = "more samples";

    /// The default of --lambda on a table, in place of `lambda.fallback`.
    std::string (*table_lambdas)(const Study& study, const TableShape& table) = nullptr;
    /// The same on a formula.
    std::string (*formula_lambdas)(const Study& study) = nullptr;

    /// Whether the user's model is a classifier, which makes a table's numbers classes. Only `run`
    /// calls this, since it evaluates the user's code.
    bool (*is_classifier)(const Study& study) = nullptr;
    /// Checks its options and the grid, and fills in `study.diagnostics`. It runs last, also for
    /// the study of a stored result, so it must not touch files or start anything. `inputs` is
    /// unknown for a table that is not loaded. Throws `InputError`.
    void (*resolve)(Study& study, std::optional<std::size_t> inputs) = nullptr;
    /// What theory says of a cell before any trial is run.
    Caution (*predict_caution)(const Study& study, const Cell& cell) = nullptr;
    /// Both arguments outlive the model.
    std::unique_ptr<Model> (*make_model)(const Problem& problem, const VectorPath& path) = nullptr;
    /// If there is one, it takes the model's place where all trials share their test points,
    /// and the study `has_coefficients`.
    std::unique_ptr<Learner> (*make_batched)(const Problem& problem,
                                             const VectorPath& path) = nullptr;
};

/// The table, in src/learn/kinds.cpp. The first row is the default, and for classes
/// the first that does nothing else.
std::span<const LearnerKind> learner_kinds();

}  // namespace bvsweep
