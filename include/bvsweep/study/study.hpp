#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bvsweep/basis/basis.hpp"
#include "bvsweep/study/grid.hpp"
#include "bvsweep/study/learner_kind.hpp"
#include "bvsweep/study/metric_kind.hpp"
#include "bvsweep/study/parameters.hpp"
#include "bvsweep/study/settings.hpp"
#include "bvsweep/study/table_options.hpp"

namespace bvsweep {

struct Distribution {
    enum class Kind { uniform, normal, grid, python };

    Kind kind = Kind::uniform;
    double first = 0;   ///< the lower end, or the mean
    double second = 1;  ///< the upper end, or the standard deviation

    std::string code = {};  ///< of the Python function that draws the inputs

    /// What a basis is laid over: for a normal distribution, three deviations to each side.
    [[nodiscard]] Interval interval() const {
        return kind == Kind::normal ? Interval{first - 3 * second, first + 3 * second}
                                    : Interval{first, second};
    }
    bool operator==(const Distribution&) const = default;
};

struct Noise {
    enum class Kind { normal, uniform, laplace, student };

    Kind kind = Kind::normal;
    double degrees = 0;  ///< of freedom, for Student's t

    bool operator==(const Noise&) const = default;
};

/// Training sets drawn from a known truth.
struct Simulation {
    /// For classes, their probabilities. Empty if `beta` is the truth.
    std::string truth;
    std::vector<double> beta;
    std::size_t dimension = 1;
    Distribution inputs;
    Distribution test_inputs;
    std::size_t test_size = 0;  ///< 0 to choose it from the largest K
    Noise noise;
    std::string noise_scale;
    double label_noise = 0;
};

/// Training sets drawn from the rows of a table.
struct Resampling : TableRequest {
    std::size_t folds = 1;     ///< above 1, every row is tested once and none is held out for good
    double test_fraction = 0;  ///< of the rows, held out if there is no test file
    bool with_replacement = false;
    std::size_t pool = 0;  ///< the fewest rows that a test fold leaves for training; 0 if not known
};

/// How each trial picks its own cell.
struct Tuning {
    enum class Rule { loo, gcv, cv };
    Rule rule = Rule::cv;
    std::size_t folds = 0;               ///< of `cv`
    std::vector<std::string> axes = {};  ///< by name, in the grid's order

    [[nodiscard]] bool is_over(std::string_view axis) const {
        return std::ranges::count(axes, axis) > 0;
    }
};

/// What the axes mean to the study's learner; empty for one that it does not use.
struct AxisMeanings {
    std::string_view k;
    std::string_view lambda;
    std::string_view intercept;
};

struct Shard {
    std::size_t index = 0;
    std::size_t count = 1;

    bool operator==(const Shard&) const = default;
};

/// What was asked, checked and with every default filled in.
///
/// A list for a further setting makes several *variants*, which are studies with one value of it.
/// Those that one learner fits together make a *substudy*. A plain study is its own one of each,
/// and any other has the fields of its last variant.
struct Study {
    Settings settings;  ///< reproduces the study, and says where each value came from

    Simulation simulation;  ///< unused with `resampling`
    std::optional<Resampling> resampling;

    const LearnerKind* learner = nullptr;
    AxisMeanings meanings;
    std::vector<Diagnostic> diagnostics;
    std::optional<Tuning> tuning;
    const BasisKind* basis = nullptr;  ///< null unless the learner has one
    bool redraws_features = false;
    /// Whether all fits that are compared are coefficients of one fixed set of features.
    bool has_coefficients = false;
    /// The fits are linear in y and not random, so one at σ = 0 is their mean over the noise.
    bool is_linear_smoother = false;
    double period = 0;
    double width = 0;
    bool standardize = false;
    bool lambda_per_sample = false;
    Parameters parameters;
    std::vector<MetricKind> metrics{MetricKind::squared};  ///< which all share the fits
    double smoothing = 0;

    std::vector<Intercept> intercepts;
    std::vector<std::size_t> samples;
    std::vector<double> sigmas;
    std::vector<std::size_t> complexities;
    std::vector<double> lambdas;
    /// The values of the learner's `staged_by` option, which one fit passes in turn.
    std::vector<std::size_t> stages{0};

    Grid grid;
    /// With σ = 0 appended where the variance split needs it. Sums are kept for the cells of this
    /// grid, and after those for the tuned results.
    Grid fitted_grid;
    std::vector<double> fitted_sigmas;
    std::shared_ptr<const std::vector<Study>> own_substudies;
    std::shared_ptr<const std::vector<Study>> own_variants;  ///< only of a substudy

    std::size_t trials = 0;
    double precision = 0;  ///< 0 for none
    std::uint64_t seed = 0;
    std::vector<double> points;  ///< of --at
    std::size_t kept_fits = 0;
    bool split_variance = false;
    Shard shard;

    /// Whether the training inputs are drawn from a density, so that no two rows are alike.
    [[nodiscard]] bool has_random_inputs() const {
        return !resampling && simulation.inputs.kind != Distribution::Kind::grid &&
               simulation.inputs.kind != Distribution::Kind::python;
    }
    [[nodiscard]] bool classifies() const { return metrics.front() != MetricKind::squared; }
    /// With two inputs, the values of --at go to both.
    [[nodiscard]] bool has_lattice() const { return !resampling && simulation.dimension == 2; }
    [[nodiscard]] std::size_t point_count() const {
        return points.size() * (has_lattice() ? points.size() : 1);
    }
    [[nodiscard]] std::string_view truth_option() const {
        return classifies() ? "probability" : (simulation.beta.empty() ? "truth" : "beta");
    }

    /// Whether a table's rows are drawn without replacement, and its split comes from halves.
    [[nodiscard]] bool is_subsampled() const { return resampling && !resampling->with_replacement; }
    /// Whether two disjoint training sets are fitted, at a position of the n axis.
    [[nodiscard]] bool has_halves(std::size_t n) const {
        return is_subsampled() && 2 * samples[n] <= resampling->pool;
    }

    /// The number of features at position `k` of the K axis.
    [[nodiscard]] std::size_t features(std::size_t k) const {
        return complexities[k] * basis->features_per_k;
    }

    /// Cuts `ks` into the stretches whose features are the first ones of their largest K.
    [[nodiscard]] std::vector<IndexRange> nested_parts(IndexRange ks) const;
    /// Whether noise is added at a position of the σ axis.
    [[nodiscard]] bool has_noise(std::size_t sigma) const;

    /// Otherwise fits are compared by their predictions at test points.
    [[nodiscard]] bool compares_coefficients() const {
        return has_coefficients && !is_subsampled();
    }

    /// The position of σ = 0 in `fitted_grid`, given `split_variance`.
    [[nodiscard]] std::size_t noiseless_sigma() const {
        return sigmas.front() == 0 ? 0 : sigmas.size();
    }

    /// The tuned results have a row for each combination of the axes that are not tuned.
    [[nodiscard]] std::size_t tuned_rows() const { return tuning ? grid.size(is_untuned_axis) : 0; }
    [[nodiscard]] std::size_t tuned_row(std::size_t cell) const {
        return grid.project(cell, is_untuned_axis);
    }
    /// It has the most terms, so the row's fits are compared in its coordinates.
    [[nodiscard]] std::size_t last_candidate(std::size_t row) const {
        return grid.embed(row, is_untuned_axis);
    }
    /// The cells that a row picks from.
    [[nodiscard]] std::vector<std::size_t> candidates(std::size_t row) const {
        return grid.around(last_candidate(row), is_tuned_axis);
    }

    /// Each has an equal share of the cells, and they follow one another in the grid.
    [[nodiscard]] std::span<const Study> substudies() const {
        return own_substudies ? std::span(*own_substudies) : std::span(this, 1);
    }
    [[nodiscard]] std::span<const Study> variants() const {
        return own_variants ? std::span(*own_variants) : std::span(this, 1);
    }
    /// So many in a row draw the same data.
    [[nodiscard]] std::size_t substudies_a_problem() const {
        return grid.size(is_model_axis) / substudies().front().grid.size(is_model_axis);
    }
    [[nodiscard]] std::size_t substudy_of(const Cell& cell) const;
    [[nodiscard]] const Study& variant_of(const Cell& cell) const;
    [[nodiscard]] MetricKind metric_of(const Cell& cell) const;

    /// The λ at a position of its axis, on the scale of the RSS of so many rows.
    [[nodiscard]] double penalty(std::size_t rows, std::size_t lambda) const;
};

/// One line for each option in which two studies differ, other than how far they are run.
std::vector<std::string> differences(const Study& left, const Study& right);

/// Equal for two studies that draw the same training sets at equal n and σ, given equal files.
std::string problem_identity(const Study& study);

}  // namespace bvsweep
