#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "bvsweep/core/text.hpp"
#include "bvsweep/study/resolve.hpp"
#include "bvsweep/study/values.hpp"

namespace bvsweep {
namespace {

std::vector<MetricKind> parse_metrics(std::string_view text) {
    std::vector<MetricKind> metrics;
    for (const std::string& word : split(text, ',')) {
        metrics.push_back(static_cast<MetricKind>(
            parse_choice(word, {metric_names.begin(), metric_names.end()})));
    }
    if (metrics.size() > 1 && std::ranges::count(metrics, MetricKind::squared) > 0) {
        throw InputError(
            "squared is for regression and the others are for classes; brier is the "
            "squared error of probabilities");
    }
    return metrics;
}

bool has_class_metric(const Settings& settings) {
    return settings.has("metric") && lowercase(trim(settings.text("metric"))) != "squared";
}

void refuse_any(const Settings& settings, std::initializer_list<std::string_view> names,
                std::string_view cause) {
    for (const std::string_view name : names) {
        if (settings.asks_for(*find_option(name))) {
            settings.refuse(name, cause);
        }
    }
}

void require_classifier(const Study& study) {
    std::vector<std::string_view> names;
    for (const LearnerKind& kind : learner_kinds()) {
        names.insert(names.end(), kind.task == LearnerKind::Task::regression ? 0 : 1, kind.name);
    }
    if (study.learner->task == LearnerKind::Task::regression) {
        study.settings.refuse("learner",
                              fmt::format("it is a regressor, and this study classifies; use {}",
                                          fmt::join(names, ", ")));
    }
}

}  // namespace

bool asks_for_classes(const Settings& settings) {
    return settings.has("probability") || has_class_metric(settings) ||
           (settings.has("learner") &&
            chosen_learner(settings).task == LearnerKind::Task::classification);
}

void choose_classes(Settings& settings) {
    if (settings.has("metric") && !has_class_metric(settings)) {
        settings.refuse("metric",
                        "it is for regression, and this study classifies; use brier for "
                        "the squared error of probabilities");
    }
    // Disjoint halves cannot split the 0-1 loss by its main prediction.
    const std::optional<Resampling> table = resolve_resampling(settings);
    settings.set_default("metric",
                         table && !table->with_replacement ? "kohavi-wolpert" : "zero-one");
}

void resolve_metrics(Study& study, bool is_unsettled) {
    Settings& settings = study.settings;
    study.learner = &chosen_learner(settings);
    if (!has_class_metric(settings)) {
        settings.erase("metric");
        if (!is_unsettled) {
            refuse_any(settings, {"smoothing", "label-noise"}, "it applies only to classes");
        }
        return;
    }
    study.metrics = settings.parse("metric", parse_metrics);
    require_classifier(study);
    if (!study.resampling && !settings.has("probability")) {
        throw InputError("a study that classifies needs --probability, or a table in --data");
    }
    refuse_any(settings, {"truth", "beta"}, "it contradicts --probability; give one of them");
    refuse_any(settings, {"sigma", "noise", "noise-scale"},
               "it applies only to regression; classes take --label-noise");
    refuse_any(settings, {"split-variance"}, "it applies only to regression");
    if (study.resampling && study.resampling->with_replacement) {
        refuse_any(settings, {"test-folds"},
                   "with --resample bootstrap it applies only to regression; give --test-fraction");
    }
    if (std::ranges::count(study.metrics, MetricKind::log) == 0) {
        refuse_any(settings, {"smoothing"}, "it applies only to --metric log");
        return;
    }
    settings.set_default("smoothing", study.learner->smoothing);
    study.smoothing = settings.parse("smoothing", parse_number, Interval{0, 1});
}

}  // namespace bvsweep
