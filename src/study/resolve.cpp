#include "bvsweep/study/resolve.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "bvsweep/core/text.hpp"
#include "bvsweep/study/limits.hpp"
#include "bvsweep/study/values.hpp"

namespace bvsweep {
namespace {

const BasisKind* parse_basis(std::string_view text) {
    std::vector<std::string_view> names;
    for (const BasisKind& kind : basis_kinds()) {
        names.push_back(kind.name);
    }
    return &basis_kinds()[parse_choice(text, names)];
}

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

void set_default(Settings& settings, std::string_view name, std::string value) {
    if (!settings.has(name)) {
        settings.set(name, std::move(value));
    }
}

/// `inputs` is unknown for a table that is not loaded.
void resolve_basis(Study& study, std::optional<std::size_t> inputs) {
    Settings& settings = study.settings;
    if (study.resampling) {
        set_default(settings, "basis", "linear");
    }
    const BasisKind& basis = *(study.basis = settings.parse("basis", parse_basis));
    if (basis.inputs == BasisKind::Inputs::one && inputs.value_or(1) > 1) {
        settings.refuse("basis",
                        fmt::format("it takes one input, but {} gives {}; use linear or relu",
                                    study.resampling ? "--features" : "--dim", *inputs));
    }
    for (const BasisKind& other : basis_kinds()) {
        if (!other.option.empty() && other.option != basis.option && settings.has(other.option)) {
            settings.refuse(other.option, fmt::format("it applies to --basis {}, not {}",
                                                      other.name, basis.name));
        }
    }
    const Interval length{1 / limits::magnitude, limits::magnitude};
    study.period = settings.has("period") ? settings.parse("period", parse_number, length)
                                          : 2 * std::numbers::pi;
    study.width = settings.has("width") ? settings.parse("width", parse_number, length) : 0;
    study.standardize = settings.flag("standardize");

    const bool takes_first_k = basis.inputs == BasisKind::Inputs::first_k && inputs;
    if (takes_first_k) {
        const std::size_t largest = study.resampling ? *inputs : std::min<std::size_t>(*inputs, 13);
        set_default(settings, "complexity", fmt::format("0:{}", largest));
    } else if (basis.smallest_k > 1) {
        set_default(settings, "complexity", fmt::format("0,{}:13", basis.smallest_k));
    }
    study.grid.complexities =
        settings.parse("complexity", parse_count_axis, 0U, limits::features / basis.features_per_k);
    for (const std::size_t k : study.grid.complexities) {
        if (k > 0 && k < basis.smallest_k) {
            settings.refuse("complexity", fmt::format("--basis {} needs K = 0 or K >= {}",
                                                      basis.name, basis.smallest_k));
        }
        if (takes_first_k && k > *inputs) {
            settings.refuse(
                "complexity",
                fmt::format("--basis {} takes the first K inputs, and {} gives only {}", basis.name,
                            study.resampling ? "--data" : "--dim", *inputs));
        }
    }
}

void resolve_grid(Study& study, std::optional<TableShape> table) {
    Settings& settings = study.settings;
    Grid& grid = study.grid;
    if (table) {
        set_default(settings, "samples", std::to_string(table->training_rows));
    }
    grid.samples = settings.parse("samples", parse_count_axis, 1U, limits::samples);
    if (table && !study.resampling->with_replacement &&
        grid.samples.back() > table->training_rows) {
        settings.refuse("samples", fmt::format("--resample subsample has only {} to draw from",
                                               counted(table->training_rows, "training row")));
    }
    grid.sigmas = study.resampling
                      ? std::vector{0.0}
                      : settings.parse("sigma", parse_axis, Interval{0, limits::magnitude});
    grid.lambdas = settings.parse("lambda", parse_axis, Interval{0, limits::lambda});
    grid.intercepts = settings.parse("intercept", parse_intercepts);
    const std::vector<std::string_view> scales{"sum", "mean"};
    study.lambda_per_sample = settings.parse("lambda-scale", parse_choice, scales) == 1;

    const double cells = static_cast<double>(grid.intercepts.size() * grid.samples.size() *
                                             grid.sigmas.size() * grid.complexities.size()) *
                         static_cast<double>(grid.lambdas.size());
    if (cells > limits::cells) {
        throw InputError(fmt::format(
            "the grid has {:.0f} cells, above the limit of {}; shorten --complexity, --lambda, "
            "--samples or --sigma",
            cells, with_commas(limits::cells)));
    }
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
        if (inputs.value_or(1) > 1) {
            settings.refuse("at", fmt::format("it needs one input, not {}", *inputs));
        }
        if (study.points.size() > limits::points) {
            settings.refuse("at", "the limit is " + counted(limits::points, "point"));
        }
    }
    study.kept_fits = settings.parse("keep-fits", parse_count, 0U, limits::kept_fits);
    study.split_variance = settings.flag("split-variance");
    if (study.split_variance && study.resampling) {
        settings.refuse("split-variance",
                        "it needs noise-free targets, which --data does not have");
    }
}

/// Writes the defaults out, so that the stored study does not depend on them.
void record_defaults(Study& study) {
    Settings& settings = study.settings;
    std::vector<std::string_view> names{"samples",      "basis",     "complexity", "lambda",
                                        "lambda-scale", "intercept", "seed"};
    if (study.precision == 0) {
        names.emplace_back("trials");
    }
    if (study.resampling) {
        names.emplace_back("resample");
        if (study.resampling->test_file.empty()) {
            names.emplace_back("test-fraction");
        }
        for (const std::string_view name : {"data", "test-data"}) {
            if (settings.has(name)) {
                settings.set(name, std::filesystem::absolute(settings.text(name)).string());
            }
        }
    } else {
        names.insert(names.end(), {"inputs", "sigma", "noise"});
        if (study.simulation.beta.empty()) {
            names.emplace_back("truth");
        }
    }
    for (const std::string_view name : names) {
        set_default(settings, name, settings.text(name));
    }
}

}  // namespace

Study resolve_study(Settings settings, std::optional<TableShape> table) {
    Study study;
    study.settings = std::move(settings);
    study.resampling = resolve_resampling(study.settings);
    std::optional<std::size_t> inputs;
    if (!study.resampling) {
        study.simulation = resolve_simulation(study.settings);
        inputs = study.simulation.dimension;
    } else if (table) {
        inputs = table->features;
    }
    resolve_basis(study, inputs);
    resolve_grid(study, table);
    resolve_trials(study, inputs);
    record_defaults(study);
    return study;
}

}  // namespace bvsweep
