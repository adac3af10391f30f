#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/core/ranges.hpp"
#include "bvsweep/study/cell.hpp"

namespace bvsweep {

/// Points with several inputs, stored one input after another.
struct Inputs {
    const double* values = nullptr;
    std::size_t count = 0;
    std::size_t dimension = 0;
    /// For rows of a table, their places in it; those of --test-data follow the others. Else null.
    const std::uint32_t* rows = nullptr;
    std::size_t chosen = 0;  ///< how many at the end are the points of --at, which have no place

    [[nodiscard]] const double* column(std::size_t input) const { return values + input * count; }
};

/// A learner's own random numbers in one fit. They depend on the seed, the trial and the stream,
/// and never on the cell, so that the cells of a trial share them.
struct FitRandom {
    std::uint64_t seed = 0;
    std::size_t trial = 0;
    std::size_t repeat = 0;  ///< tells the fits of one trial apart

    /// The first numbers of a stream, of which there are 2^32. Uniform ones lie strictly in (0, 1).
    void uniform(std::size_t stream, std::span<double> out) const;
    void normal(std::size_t stream, std::span<double> out) const;
    /// 52 random bits, to seed another generator with.
    [[nodiscard]] std::uint64_t bits(std::size_t stream) const;
};

/// One training set, and the cells to fit to it.
struct FitTask {
    /// For a model with a basis, the features of the box's largest K, without the constant.
    /// A smaller K takes the first `Study::features(k)` of them.
    Inputs training;
    const double* targets = nullptr;
    /// 0 for regression. Else a target is a number below this, and at least two of them occur.
    std::size_t classes = 0;
    /// For each row, the first row of this set that is a copy of the same row of the table, which
    /// may be itself. Null if there can be none.
    const std::uint32_t* first_copy = nullptr;
    Intercept intercept = Intercept::free;
    CellBox cells;
    /// Where to predict. Empty for a regressor with a basis, which gives coefficients instead; a
    /// classifier with one gets the points' features.
    Inputs points;
    FitRandom random;
    /// If not, `FitOutput::residual_squares` is not read and may be left alone. A classifier is
    /// never asked for them: the engine scores its training rows as further points.
    bool wants_residuals = true;
    /// For coefficients that the user will read, which are worth a slower and more exact solver.
    bool wants_all_digits = false;
    /// For a model with a basis, what the features were made from.
    Inputs inputs = {};

    /// The numbers that a fit gives at each point.
    [[nodiscard]] std::size_t outputs() const { return classes > 0 ? classes : 1; }
};

/// A regression's targets as they are, or else each class's 0 or 1 as `[class][row]` in `store`.
const double* as_outputs(std::span<const double> targets, std::size_t classes,
                         std::vector<double>& store);

/// Where a fit puts its results, by `CellBox::index`. All but `values` start at zero.
struct FitOutput {
    /// A cell's predictions at the points, or its probabilities as `[class][point]`; or the
    /// intercept and then the coefficients of that K's raw features. They must be finite, even
    /// where the fit failed.
    double* values = nullptr;
    std::size_t stride = 0;
    double* residual_squares = nullptr;  ///< on the training set
    double* failed = nullptr;            ///< 1 marks the cell; see `LearnerKind::failure_mark`
    double* diagnostics = nullptr;       ///< `[cell][diagnostic]`, as in `Study::diagnostics`
    /// Null unless --tune is `loo` or `gcv`: then that rule's estimate of the mean squared error.
    double* scores = nullptr;

    [[nodiscard]] double* of(std::size_t cell) const { return values + cell * stride; }
    /// The part from one cell on.
    [[nodiscard]] FitOutput from(std::size_t cell, std::size_t diagnostic_count) const {
        return {of(cell),
                stride,
                residual_squares + cell,
                failed + cell,
                diagnostics + cell * diagnostic_count,
                scores != nullptr ? scores + cell : nullptr};
    }
};

/// What one call of `Model::fit` takes, roughly.
struct FitEffort {
    double nanoseconds = 0;
    double bytes = 0;
};

/// A warning that one fit has raised.
struct Notice {
    std::string text;
    std::size_t cell;  ///< by `CellBox::index`
};

/// `Model::fit` may throw this, so that the message names one cell of its box.
class CellFailure : public std::runtime_error {
public:
    CellFailure(std::size_t index_in_box, const std::string& text)
        : std::runtime_error(text), index(index_in_box) {}

    std::size_t index;
};

/// The interface of most learners: fit one training set, then predict at these points.
/// The engine draws the data, and does the statistics, the variance split, the folds and the
/// tuning.
class Model {
public:
    virtual ~Model() = default;

    /// A formula, never a measurement: it decides how trials are grouped, and shards must agree on
    /// that. A box is halved for as long as the halves take no longer than the whole, so this is
    /// also how a model says that one fit serves every K or λ.
    [[nodiscard]] virtual FitEffort effort(std::size_t samples, std::size_t points,
                                           const CellBox& cells) const = 0;

    /// Called on each rank before the first fit, and perhaps again later, when it should do
    /// nothing. Throws `InputError` for a user's slip.
    virtual void prepare(const Poll& /*poll*/) {}

    /// A cell's result must depend only on the task's data and random numbers: not on earlier
    /// calls, and beyond rounding not on the other cells of the box. Calls `poll` every few
    /// milliseconds, and survives its throwing. Any other exception ends the run, with a message
    /// that the engine prefixes with the trial and the cells.
    virtual void fit(const FitTask& task, const FitOutput& out, const Poll& poll) = 0;

    /// Writes each cell's trace of the hat matrix, if the learner `traces_apart`.
    virtual void trace_hats(const FitTask& /*task*/, double* /*out*/, const Poll& /*poll*/) {}

    /// Whether a fit reads `FitTask::random`. If not, --split-variance needs one fit fewer.
    [[nodiscard]] virtual bool is_random() const { return true; }

    /// Whether it learns from earlier calls how to make later ones. If not, it may be made anew.
    [[nodiscard]] virtual bool is_worth_keeping() const { return false; }

    /// After `prepare`: what the results depend on besides the study, such as package versions.
    /// Each becomes a root attribute, which must not change on a resume or between shards.
    [[nodiscard]] virtual std::map<std::string, std::string> fingerprints() const { return {}; }

    /// Those since the last call. The result has each text once, with its count and its cells.
    virtual std::vector<Notice> take_notices() { return {}; }
};

}  // namespace bvsweep
