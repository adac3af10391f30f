#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "bvsweep/core/text.hpp"
#include "bvsweep/study/covariance_spec.hpp"
#include "bvsweep/study/limits.hpp"
#include "bvsweep/study/options.hpp"
#include "bvsweep/study/python_text.hpp"
#include "bvsweep/study/resolve.hpp"
#include "bvsweep/study/values.hpp"

namespace bvsweep {
namespace {

constexpr std::size_t default_test_folds = 10;
constexpr Interval any_number{-limits::magnitude, limits::magnitude};

Distribution parse_distribution(std::string_view text) {
    if (const std::optional<std::string> code = python_code(text)) {
        return {.kind = Distribution::Kind::python, .code = *code};
    }
    const std::vector<std::string> parts = split(text, ':');
    const auto kind =
        static_cast<Distribution::Kind>(parse_choice(parts[0], {"uniform", "normal", "grid"}));
    if (parts.size() != 3) {
        throw InputError("write uniform:A:B, normal:MEAN:SD or grid:A:B");
    }
    Distribution result{kind, parse_number(parts[1], any_number),
                        parse_number(parts[2], any_number)};
    if (!(result.interval().width() > 0)) {
        throw InputError(kind == Distribution::Kind::normal
                             ? "the standard deviation must be positive"
                             : "the interval is empty: A must be less than B");
    }
    return result;
}

Noise parse_noise(std::string_view text) {
    const std::vector<std::string> parts = split(text, ':');
    Noise noise{static_cast<Noise::Kind>(
        parse_choice(parts[0], {"normal", "uniform", "laplace", "student"}))};
    const bool is_student = noise.kind == Noise::Kind::student;
    if (parts.size() != (is_student ? 2U : 1U)) {
        throw InputError("write normal, uniform, laplace or student:NU");
    }
    if (is_student) {
        noise.degrees = parse_number(parts[1], any_number);
        if (noise.degrees <= 2) {
            throw InputError("NU must be above 2, or the noise has no variance");
        }
    }
    return noise;
}

void refuse_group(const Settings& settings, Option::Group group, std::string_view cause) {
    for (const Option& option : run_options()) {
        if (option.group == group && settings.asks_for(option)) {
            settings.refuse(option.name, cause);
        }
    }
}

}  // namespace

std::optional<Resampling> resolve_resampling(const Settings& settings) {
    if (!settings.has("data")) {
        refuse_group(settings, Option::Group::table, "it applies only with --data");
        return std::nullopt;
    }
    refuse_group(settings, Option::Group::simulation,
                 "it describes a simulated truth, and does not apply with --data");
    Resampling result{resolve_table_request(settings)};
    const std::vector<std::string_view> schemes{"bootstrap", "subsample"};
    result.with_replacement = settings.parse("resample", parse_choice, schemes) == 0;
    if (settings.has("test-data") && settings.has("test-fraction")) {
        settings.refuse("test-fraction", "it contradicts --test-data; give one of them");
    }
    if (settings.has("test-folds")) {
        result.folds = settings.parse("test-folds", parse_count, 2U, limits::folds);
        for (const std::string_view other : {"test-data", "test-fraction"}) {
            if (settings.has(other)) {
                settings.refuse("test-folds",
                                fmt::format("it contradicts --{}; give one of them", other));
            }
        }
    } else if (!result.with_replacement && !settings.has("test-data") &&
               !settings.has("test-fraction")) {
        result.folds = default_test_folds;
    }
    result.test_fraction = settings.parse("test-fraction", parse_number, any_number);
    if (result.test_fraction <= 0 || result.test_fraction >= 1) {
        settings.refuse("test-fraction", "it must lie between 0 and 1");
    }
    return result;
}

Simulation resolve_simulation(const Settings& settings) {
    Simulation result;
    result.dimension = settings.parse("dim", parse_count, 1U, limits::inputs);
    if (settings.has("probability")) {
        result.truth = settings.text("probability");
        result.label_noise = settings.parse("label-noise", parse_number, Interval{0, 1});
    } else if (settings.has("beta")) {
        if (settings.has("truth")) {
            settings.refuse("beta", "it contradicts --truth; give one of them");
        }
        result.beta = settings.parse("beta", parse_list, any_number);
        if (result.beta.size() != 1 && result.beta.size() != result.dimension) {
            settings.refuse("beta", fmt::format("it has {} values, but --dim is {}",
                                                result.beta.size(), result.dimension));
        }
        result.beta.resize(result.dimension, double{result.beta.front()});
    } else if (result.dimension > 1 && !settings.has("truth")) {
        settings.refuse("dim", "several inputs need --truth, in x1...xD, or --beta");
    } else {
        result.truth = settings.text("truth");
    }

    const bool is_correlated = settings.has("covariance");
    if (is_correlated) {
        std::ignore = settings.parse("covariance", parse_covariance, result.dimension);
    }
    const auto distribution = [&](std::string_view name) {
        Distribution parsed = settings.parse(name, parse_distribution);
        if (parsed.kind == Distribution::Kind::grid && result.dimension > 1) {
            settings.refuse(name, "a grid has one input, which contradicts --dim");
        }
        if (is_correlated && parsed.kind != Distribution::Kind::normal) {
            settings.refuse("covariance", fmt::format("it needs --{} normal:MEAN:SD, not {}", name,
                                                      excerpt(settings.text(name))));
        }
        return parsed;
    };
    result.inputs = distribution("inputs");
    result.test_inputs = settings.has("test-inputs") ? distribution("test-inputs") : result.inputs;
    if (settings.has("test-size")) {
        result.test_size = settings.parse("test-size", parse_count, 1U, limits::test_size);
    }
    result.noise = settings.parse("noise", parse_noise);
    result.noise_scale = settings.text("noise-scale");
    return result;
}

}  // namespace bvsweep
