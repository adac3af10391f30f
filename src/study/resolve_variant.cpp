#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "bvsweep/core/text.hpp"
#include "bvsweep/study/covariance_spec.hpp"
#include "bvsweep/study/limits.hpp"
#include "bvsweep/study/resolve.hpp"
#include "bvsweep/study/values.hpp"

namespace bvsweep {
namespace {

Shard parse_shard(std::string_view text) {
    const std::vector<std::string> parts = split(text, '/');
    if (parts.size() != 2) {
        throw InputError("write I/M, for part I of M");
    }
    const Shard shard{parse_count(parts[0], 0, limits::shards),
                      parse_count(parts[1], 1, limits::shards)};
    if (shard.index >= shard.count) {
        throw InputError(fmt::format("parts count from 0 to {}", shard.count - 1));
    }
    return shard;
}

void resolve_samples(Study& study, const std::optional<TableShape>& table) {
    Settings& settings = study.settings;
    if (table) {
        const std::size_t pool = study.resampling->pool = table->pool;
        settings.set_default("samples", study.is_subsampled() && pool > 1
                                            ? fmt::format("{},{}", pool / 2, pool)
                                            : std::to_string(pool));
    }
    study.samples = settings.parse("samples", parse_count_axis, 1U, limits::samples);
    if (table && study.is_subsampled() && study.samples.back() > table->pool) {
        settings.refuse("samples",
                        fmt::format("there are only {} to draw from once the test rows are set "
                                    "aside; give at most that, or --resample bootstrap",
                                    counted(table->pool, "training row")));
    }
}

/// More trials soon gain nothing beside the table's own luck, and each is some thirty fits.
std::size_t default_table_trials(const TableShape& table) {
    constexpr std::size_t rows_in_all_trials = 100'000;
    return std::clamp<std::size_t>(rows_in_all_trials / table.rows, 3, 10);
}

void resolve_trials(Study& study, std::optional<std::size_t> inputs) {
    const Settings& settings = study.settings;
    study.trials = settings.parse("trials", parse_count, 1U, limits::trials);
    if (settings.has("precision")) {
        study.precision = settings.parse("precision", parse_number, Interval{0, limits::magnitude});
        if (study.precision <= 0 || study.precision >= 1) {
            settings.refuse("precision", "it must lie between 0 and 1; write 0.01 for 1%");
        }
        study.trials = settings.has("trials") ? study.trials : limits::trials;
    }
    if (settings.has("shard")) {
        study.shard = settings.parse("shard", parse_shard);
        if (study.precision > 0) {
            settings.refuse("shard",
                            "it contradicts --precision, which needs all trials in one run");
        }
    }
    study.seed = settings.parse("seed", parse_seed);
    if (settings.has("at")) {
        study.points =
            settings.parse("at", parse_axis, Interval{-limits::magnitude, limits::magnitude});
        if (inputs.value_or(1) > 1 && !(study.classifies() && study.has_lattice())) {
            settings.refuse(
                "at",
                fmt::format("it needs one input{}, not {}",
                            study.classifies() && !study.resampling ? " or two" : "", *inputs));
        }
        if (study.point_count() > limits::points) {
            settings.refuse("at", "the limit is " + counted(limits::points, "point"));
        }
    }
    study.kept_fits = settings.parse("keep-fits", parse_count, 0U, limits::kept_fits);
    study.split_variance = settings.flag("split-variance");
    const bool bootstraps_folds =
        study.resampling && study.resampling->with_replacement && study.resampling->folds > 1;
    if (bootstraps_folds && (!study.points.empty() || study.kept_fits > 0)) {
        settings.refuse(study.points.empty() ? "keep-fits" : "at",
                        "with --resample bootstrap it needs one fit a trial, and --test-folds "
                        "makes several; leave out either");
    }
}

/// Writes the defaults out, so that the stored study does not depend on them.
void record_defaults(Study& study) {
    Settings& settings = study.settings;
    std::vector<std::string> names{"samples", "seed"};
    if (study.precision == 0) {
        names.emplace_back("trials");
    }
    if (study.resampling) {
        names.emplace_back("resample");
        if (study.resampling->folds > 1) {
            settings.set_default("test-folds", std::to_string(study.resampling->folds));
        } else if (study.resampling->test_file.empty()) {
            names.emplace_back("test-fraction");
        }
        for (const std::string_view name : {"data", "test-data"}) {
            if (settings.has(name)) {
                settings.set(name, std::filesystem::absolute(settings.text(name)).string());
            }
        }
    } else {
        names.emplace_back("inputs");
        if (const std::string text = settings.text("covariance");
            !text.empty() && names_covariance_file(text)) {
            settings.set("covariance", std::filesystem::absolute(text).string());
        }
        if (!study.classifies()) {
            names.insert(names.end(), {"sigma", "noise", std::string(study.truth_option())});
        }
    }
    for (const std::string_view name : names) {
        settings.set_default(name, settings.text(name));
    }
    for (const Option& option : run_options()) {
        if (option.group != Option::Group::control &&
            trim(settings.text(option.name)).find_first_of("\r\n") != std::string::npos) {
            settings.refuse(option.name, "it holds a line break, which a study file cannot store");
        }
    }
}

}  // namespace

Study resolve_variant(Settings settings, const std::optional<TableShape>& table,
                      std::size_t most_inputs) {
    Study study;
    study.settings = std::move(settings);
    study.resampling = resolve_resampling(study.settings);
    resolve_metrics(study, study.resampling && !table);
    std::optional<std::size_t> inputs;
    if (!study.resampling) {
        if (study.settings.has("beta") && !study.settings.has("dim")) {
            const Interval any{-limits::magnitude, limits::magnitude};
            if (const auto slopes = study.settings.parse("beta", parse_list, any);
                slopes.size() > 1) {
                study.settings.set("dim", std::to_string(slopes.size()));
            }
        }
        if (study.settings.has("covariance")) {
            study.settings.set_default("inputs", "normal:0:1");
        }
        study.simulation = resolve_simulation(study.settings);
        if (study.settings.has("dim") || study.simulation.inputs.code.empty()) {
            inputs = study.simulation.dimension;  // or else the inputs' function has yet to tell
        }
    } else if (table) {
        inputs = table->features;
    }
    resolve_samples(study, table);
    study.parameters = parameters_of(study.settings);
    resolve_model(study, most_inputs > 0 ? most_inputs : inputs, table);
    if (most_inputs > 0 && study.basis != nullptr &&
        study.basis->inputs == BasisKind::Inputs::first_k) {
        for (std::size_t& k : study.complexities) {
            k = std::min(k, study.simulation.dimension);
        }
    }
    study.sigmas = study.resampling || study.classifies()
                       ? std::vector{0.0}
                       : study.settings.parse("sigma", parse_axis, Interval{0, limits::magnitude});
    if (table && study.is_subsampled() && !study.settings.has("precision")) {
        study.settings.set_default("trials", std::to_string(default_table_trials(*table)));
    }
    if (!study.learner->trials.empty() && !study.settings.has("precision")) {
        study.settings.set_default("trials", study.learner->trials);
    }
    if (study.classifies() && !study.is_subsampled() && !study.settings.has("precision")) {
        study.settings.set_default("trials", "1000");  // each is judged at thousands of points
    }
    resolve_trials(study, inputs);
    if (study.learner->resolve != nullptr) {
        study.learner->resolve(study, inputs);
    }
    record_defaults(study);
    return study;
}

}  // namespace bvsweep
