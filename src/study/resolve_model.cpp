#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numbers>

#include "bvsweep/core/text.hpp"
#include "bvsweep/study/limits.hpp"
#include "bvsweep/study/resolve.hpp"
#include "bvsweep/study/values.hpp"

namespace bvsweep {
namespace {

template <class Kind>
const Kind* parse_kind(std::string_view text, std::span<const Kind> kinds) {
    std::vector<std::string_view> names;
    for (const Kind& kind : kinds) {
        names.push_back(kind.name);
    }
    return &kinds[parse_choice(text, names)];
}

void choose_learner(Study& study) {
    Settings& settings = study.settings;
    if (study.learner != learner_kinds().data()) {
        settings.set_default("learner", study.learner->name);
    }
    for (const Option& option : run_options()) {
        if (settings.asks_for(option) && !takes(*study.learner, option)) {
            std::vector<std::string_view> others;
            for (const LearnerKind& kind : learner_kinds()) {
                if (takes(kind, option)) {
                    others.push_back(kind.name);
                }
            }
            settings.refuse(option.name,
                            fmt::format("it applies to --learner {}, not {}",
                                        fmt::join(others, " or "), study.learner->name));
        }
    }
    for (const Option& option : study.learner->options) {
        if (!option.fallback.empty() && option.identity != identity::none) {
            settings.set_default(option.name, option.fallback);
        }
    }
}

/// Every size from 0, or for many inputs about twenty of them, and always the last.
std::string sizes_up_to(std::size_t inputs) {
    const std::size_t step = divide_up(inputs, 20);
    return step == 1 ? fmt::format("0:{}", inputs)
                     : fmt::format("0:{}:{},{}", (inputs - 1) / step * step, step, inputs);
}

void choose_basis(Study& study, std::optional<std::size_t> inputs,
                  const std::optional<TableShape>& table) {
    Settings& settings = study.settings;
    const bool is_linear = study.resampling || inputs.value_or(1) > 1 ||
                           (study.classifies() && !settings.has("complexity"));
    settings.set_default("basis", is_linear ? "linear" : settings.text("basis"));
    const BasisKind& basis =
        *(study.basis = settings.parse("basis", parse_kind<BasisKind>, basis_kinds()));
    if (basis.inputs == BasisKind::Inputs::one && inputs.value_or(1) > 1) {
        settings.refuse("basis",
                        fmt::format("it takes one input, but {} gives {}; use linear or relu",
                                    study.resampling ? "--features" : "--dim", *inputs));
    }
    for (const BasisKind& other : basis_kinds()) {
        if (!other.option.empty() && other.option != basis.option &&
            settings.asks_for(*find_option(other.option))) {
            settings.refuse(other.option, fmt::format("it applies to --basis {}, not {}",
                                                      other.name, basis.name));
        }
    }
    if (basis.option == "period" && table && table->first_input_range > 0) {
        // A little more than the range, so that the fit need not end as it begins.
        settings.set_default("period", fmt::format("{:.10g}", 1.25 * table->first_input_range));
    }
    const Interval length{1 / limits::magnitude, limits::magnitude};
    study.period = settings.has("period") ? settings.parse("period", parse_number, length)
                                          : 2 * std::numbers::pi;
    study.width = settings.has("width") ? settings.parse("width", parse_number, length) : 0;
    if (basis.option == "redraw-features") {
        settings.set_default("redraw-features", "true");
    }
    study.redraws_features = settings.flag("redraw-features");
    if (basis.inputs == BasisKind::Inputs::first_k && inputs) {
        const bool all_inputs = study.resampling || study.learner->defaults_to_all_inputs;
        settings.set_default("complexity",
                             all_inputs ? std::to_string(*inputs) : sizes_up_to(*inputs));
    } else if (basis.smallest_k > 1) {
        settings.set_default("complexity", fmt::format("0,{}:13", basis.smallest_k));
    }
}

void check_basis_sizes(const Study& study, std::optional<std::size_t> inputs) {
    const BasisKind& basis = *study.basis;
    for (const std::size_t k : study.complexities) {
        if (k > 0 && k < basis.smallest_k) {
            study.settings.refuse("complexity", fmt::format("--basis {} needs K = 0 or K >= {}",
                                                            basis.name, basis.smallest_k));
        }
        if (basis.inputs == BasisKind::Inputs::first_k && inputs && k > *inputs) {
            study.settings.refuse(
                "complexity",
                fmt::format("--basis {} takes the first K inputs, and {} gives only {}", basis.name,
                            study.resampling ? "--data" : "--dim", *inputs));
        }
    }
}

bool standardizes_unasked(const Study& study) {
    switch (study.learner->scaling) {
        case LearnerKind::Scaling::never: return false;
        case LearnerKind::Scaling::on_tables: return study.resampling.has_value();
        case LearnerKind::Scaling::with_free_intercept: break;
    }
    return study.settings.parse("intercept", parse_intercepts) == std::vector{Intercept::free};
}

/// The axis's meaning, or nothing if the study does not use it.
std::string_view use_axis(Settings& settings, std::string_view option, const AxisUse& use) {
    if (!use.fallback.empty()) {
        settings.set_default(option, use.fallback);
    }
    return settings.has(option) ? use.meaning : "";
}

}  // namespace

bool takes(const LearnerKind& kind, const Option& option) {
    const std::string_view name = option.name;
    return std::ranges::count(kind.options, name, &Option::name) > 0 ||
           !(option.group == Option::Group::learner ||
             (option.group == Option::Group::basis && !kind.has_basis) ||
             (name == "standardize" && kind.scaling == LearnerKind::Scaling::never) ||
             (name == "complexity" && kind.k.meaning.empty()) ||
             (name == "lambda" && kind.lambda.meaning.empty()) ||
             (name == "lambda-scale" && kind.lambda_scale.empty()) ||
             (name == "intercept" && kind.intercept.meaning.empty()));
}

const LearnerKind& chosen_learner(const Settings& settings) {
    for (const LearnerKind& kind : learner_kinds()) {
        if (!settings.has("learner") && !kind.implied_by.empty() && settings.has(kind.implied_by)) {
            return kind;
        }
    }
    if (!settings.has("learner") && asks_for_classes(settings)) {
        return *std::ranges::find(learner_kinds(), LearnerKind::Task::classification,
                                  &LearnerKind::task);
    }
    return *settings.parse("learner", parse_kind<LearnerKind>, learner_kinds());
}

void resolve_model(Study& study, std::optional<std::size_t> inputs,
                   const std::optional<TableShape>& table) {
    Settings& settings = study.settings;
    choose_learner(study);
    const LearnerKind& kind = *study.learner;
    if (kind.has_basis) {
        choose_basis(study, inputs, table);
    }
    if (standardizes_unasked(study)) {
        settings.set_default("standardize", "true");
    }
    study.standardize = settings.flag("standardize");
    if (!kind.lambda_scale.empty()) {
        settings.set_default("lambda-scale", kind.lambda_scale);
        const std::vector<std::string_view> scales{"sum", "mean"};
        study.lambda_per_sample = settings.parse("lambda-scale", parse_choice, scales) == 1;
    }
    if (table && kind.table_lambdas != nullptr) {
        settings.set_default("lambda", kind.table_lambdas(study, *table));
    }
    if (!study.resampling && kind.formula_lambdas != nullptr) {
        settings.set_default("lambda", kind.formula_lambdas(study));
    }
    study.meanings = {use_axis(settings, "complexity", kind.k),
                      use_axis(settings, "lambda", kind.lambda),
                      use_axis(settings, "intercept", kind.intercept)};
    const std::size_t largest =
        kind.has_basis ? limits::features / study.basis->features_per_k : limits::samples;
    study.complexities = study.meanings.k.empty() ? std::vector<std::size_t>{0}
                                                  : settings.parse("complexity", parse_count_axis,
                                                                   kind.smallest_k, largest);
    if (kind.has_basis) {
        check_basis_sizes(study, inputs);
    }
    study.lambdas = study.meanings.lambda.empty()
                        ? std::vector{0.0}
                        : settings.parse("lambda", parse_axis, Interval{0, limits::lambda});
    study.intercepts = settings.parse("intercept", parse_intercepts);
}

}  // namespace bvsweep
