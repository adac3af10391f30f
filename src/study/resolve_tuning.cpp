#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "bvsweep/core/text.hpp"
#include "bvsweep/core/typed_text.hpp"
#include "bvsweep/study/limits.hpp"
#include "bvsweep/study/resolve.hpp"
#include "bvsweep/study/values.hpp"

namespace bvsweep {
namespace {

Tuning parse_tuning_rule(std::string_view text) {
    const std::vector<std::string> parts = split(text, ':');
    constexpr auto rules = std::to_array<std::string_view>({"loo", "gcv", "cv"});
    const auto* const rule = std::ranges::find(rules, lowercase(trim(as_typed(parts[0]))));
    if (rule == rules.end() || parts.size() != (*rule == "cv" ? 2U : 1U)) {
        throw InputError("write loo, gcv or cv:F, for F folds");
    }
    Tuning tuning{static_cast<Tuning::Rule>(rule - rules.begin())};
    tuning.folds = parts.size() > 1 ? parse_count(parts[1], 2, limits::folds) : 0;
    return tuning;
}

/// The last of the learner's principal axes that has several values, or else all that have.
std::string usual_tuned_axes(const Grid& grid) {
    std::vector<std::string> names;
    for (std::size_t place = grid.axes.size(); place-- > 0;) {
        if (const Axis& axis = grid.axes[place]; is_model_axis(axis) && axis.size() > 1) {
            if (axis.is_principal) {
                return axis.label();
            }
            names.push_back(axis.label());
        }
    }
    return fmt::to_string(fmt::join(names, ","));
}

/// The axis of this name; in another letter case only if none has just that.
Axis& find_axis(Grid& grid, const std::string& word) {
    const auto lower_label = [](const Axis& axis) { return lowercase(axis.label()); };
    const std::string label = Axis{replace_all(word, "-", "_"), ""}.label();
    auto found = std::ranges::find(grid.axes, label, &Axis::label);
    found = found != grid.axes.end() ? found
                                     : std::ranges::find(grid.axes, lowercase(label), lower_label);
    if (found == grid.axes.end() || is_problem_axis(*found)) {
        std::vector<std::string> names;
        for (const Axis& axis : grid.axes) {
            names.insert(names.end(), is_model_axis(axis) && axis.is_shown() ? 1 : 0, axis.label());
        }
        throw InputError(fmt::format("'{}' is not one of the learner's axes, which are: {}",
                                     excerpt(word), fmt::join(names, ", ")));
    }
    return *found;
}

}  // namespace

void resolve_tuning(Study& study) {
    Settings& settings = study.settings;
    if (!settings.has("tune")) {
        if (settings.has("tune-over")) {
            settings.refuse("tune-over", "it applies only with --tune");
        }
        return;
    }
    Tuning tuning = settings.parse("tune", parse_tuning_rule);
    if (tuning.rule != Tuning::Rule::cv && !study.learner->scores_itself) {
        settings.refuse("tune", fmt::format("--learner {} has no closed form for it; use cv:5",
                                            study.learner->name));
    }
    if (tuning.rule != Tuning::Rule::cv && settings.has("groups") &&
        trim(settings.text("groups")) != "none") {
        settings.refuse("tune", "it leaves out single rows, which would part --groups; use cv:5");
    }

    const bool is_given = settings.has("tune-over");
    settings.set_default("tune-over", usual_tuned_axes(study.grid));
    settings.parse("tune-over", [&](const std::string& text) {
        for (const std::string& word : split(lowercase(text) == "both" ? "K,lambda" : text, ',')) {
            if (!word.empty()) {
                find_axis(study.grid, word).role = Axis::Role::tuned;
            }
        }
    });
    if (study.grid.size(is_tuned_axis) == 1) {
        settings.refuse(is_given ? "tune-over" : "tune",
                        "there is only one candidate; give several values of K or lambda");
    }
    std::vector<std::string> labels;
    for (const Axis& axis : study.grid.axes) {
        if (is_tuned_axis(axis)) {
            tuning.axes.push_back(axis.name);
            labels.push_back(axis.label());
        }
    }
    const std::string listed = fmt::to_string(fmt::join(labels, ","));
    settings.set("tune-over", listed == "K,lambda" ? "both" : listed);

    // A table that is not loaded yet has no n of its own.
    if (const std::size_t least = std::max<std::size_t>(tuning.folds, 2);
        (settings.has("samples") || !study.resampling) && study.samples.front() < least) {
        settings.refuse("tune", fmt::format("it needs at least {} samples, and --samples gives {}",
                                            least, study.samples.front()));
    }
    study.tuning = tuning;
}

}  // namespace bvsweep
