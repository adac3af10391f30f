#include "bvsweep/study/resolve.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "bvsweep/core/text.hpp"
#include "bvsweep/study/limits.hpp"
#include "bvsweep/study/setting_lists.hpp"
#include "bvsweep/study/values.hpp"

namespace bvsweep {
namespace {

/// In a list of bases, the option of one goes only to that.
void drop_other_bases_options(std::vector<Settings>& variants) {
    for (const BasisKind& kind : basis_kinds()) {
        const auto is_own = [&](const Settings& own) { return own.text("basis") == kind.name; };
        const bool is_listed = std::ranges::any_of(variants, is_own);
        for (Settings& variant : variants) {
            if (is_listed && !is_own(variant)) {
                variant.erase(kind.option);
            }
        }
    }
}

std::vector<Study> resolve_variants(const Settings& settings, std::span<const SettingList> lists,
                                    const std::optional<TableShape>& table) {
    std::vector<Settings> all = combinations(settings, lists);
    drop_other_bases_options(all);
    const bool lists_dim = all.front().text("dim") != all.back().text("dim");
    const std::size_t most_inputs =
        lists_dim ? all.back().parse("dim", parse_count, 1U, limits::inputs) : 0;
    std::vector<Study> variants;
    variants.reserve(all.size());
    for (Settings& own : all) {
        variants.push_back(resolve_variant(std::move(own), table, most_inputs));
    }
    return variants;
}

bool all_agree(std::span<const Study> variants, std::string_view option) {
    return std::ranges::all_of(variants, [&](const Study& variant) {
        return variant.settings.text(option) == variants.back().settings.text(option);
    });
}

/// The variants share their axes, though their defaults may differ. They get the K that suit them
/// all, and the longest list of λ. Returns false if there was nothing to settle.
bool settle_defaults(std::span<const Study> variants, Settings& settings) {
    const bool k_differs = !all_agree(variants, "complexity");
    const bool lambda_differs = !all_agree(variants, "lambda");
    if (k_differs) {
        std::vector<std::size_t> common = variants.back().complexities;
        for (const Study& variant : variants) {
            std::erase_if(common, [&](std::size_t k) {
                return !std::ranges::binary_search(variant.complexities, k);
            });
        }
        if (common.empty()) {
            settings.refuse("basis", "these have no default K in common; give -K");
        }
        settings.set("complexity", fmt::to_string(fmt::join(common, ",")));
    }
    if (lambda_differs) {
        const auto length = [](const Study& variant) { return variant.lambdas.size(); };
        settings.take(std::ranges::max_element(variants, {}, length)->settings, "lambda");
    }
    return k_differs || lambda_differs;
}

/// The five that every grid has.
std::vector<Axis> fixed_axes_of(const Study& study) {
    using enum Axis::Simpler;
    const auto counts = [](const std::vector<std::size_t>& values) {
        return std::vector<double>(values.begin(), values.end());
    };
    const LearnerKind& kind = *study.learner;
    const auto [k, lambda, intercept] = study.meanings;
    // A penalty that is off unless asked for, as a tree's is, is then no part of the model.
    const bool is_penalised =
        !lambda.empty() && (kind.lambda.fallback != "0" || study.lambdas.back() > 0);
    const bool counts_inputs =
        study.basis != nullptr && study.basis->inputs == BasisKind::Inputs::first_k;
    std::vector<Axis> axes{
        {.name = "intercept", .meaning = std::string(intercept)},
        {.name = "n",
         .meaning = "training-set size",
         .role = Axis::Role::problem,
         .numbers = counts(study.samples),
         .is_whole = true},
        {.name = "sigma",
         .meaning = study.resampling || study.classifies() ? "" : "standard deviation of the noise",
         .role = Axis::Role::problem,
         .numbers = study.sigmas},
        {.name = "K",
         .meaning = std::string(k),
         .numbers = counts(study.complexities),
         .is_whole = true,
         .is_principal = !k.empty(),
         .simpler = kind.larger_k_is_simpler ? larger : smaller,
         .least_possible = as_double(kind.smallest_k),
         .ceiling = kind.larger_k_is_simpler ? Ceiling::samples
                                             : (counts_inputs ? Ceiling::inputs : Ceiling::none)},
        {.name = "lambda_",
         .meaning = std::string(is_penalised ? lambda : ""),
         .numbers = study.lambdas,
         .is_principal = is_penalised,
         .simpler = larger}};
    for (const Intercept mode : study.intercepts) {
        axes.front().words.emplace_back(name_of(mode));
    }
    return axes;
}

Grid grid_of(const Study& study, std::span<const SettingList> lists) {
    Grid grid;
    for (const SettingList& list : lists) {
        if (list.values.size() > 1) {
            grid.axes.push_back(list.axis);
        }
    }
    std::ranges::move(fixed_axes_of(study), std::back_inserter(grid.axes));
    double cells = 1;
    std::vector<std::string> listed;
    for (const Axis& axis : grid.axes) {
        cells *= as_double(axis.size());
        if (axis.size() > 1) {
            listed.push_back(fmt::format("{} of {}", with_commas(axis.size()), axis.label()));
        }
    }
    if (cells > limits::cells) {
        throw InputError(
            fmt::format("the grid has {:.0f} cells, above the limit of {}; shorten one "
                        "of its lists, which have {}",
                        cells, with_commas(limits::cells), fmt::join(listed, ", ")));
    }
    // So that there is always something to name a cell by.
    grid.axes[grid.axes.size() - 4].is_principal = std::ranges::none_of(grid.axes, &Axis::is_shown);
    return grid;
}

/// A trial that picks between different features can compare its fits only by their predictions.
bool all_have_coefficients(const Study& study, std::span<const Study> variants) {
    return std::ranges::all_of(variants, [&](const Study& variant) {
        const auto keeps_features = [&](const std::string& axis) {
            return axis == "lambda_" || (axis == "K" && variant.basis->nested);
        };
        return variant.basis != nullptr && !variant.classifies() && !variant.redraws_features &&
               (!study.tuning || std::ranges::all_of(study.tuning->axes, keeps_features));
    });
}

void set_grid(Study& study, Grid grid) {
    study.fitted_sigmas = study.sigmas;
    if (study.split_variance && study.is_linear_smoother && study.sigmas.front() > 0) {
        study.fitted_sigmas.push_back(0);
    }
    study.fitted_grid = grid;
    study.fitted_grid.axes[grid.axes.size() - 3].numbers = study.fitted_sigmas;
    study.grid = std::move(grid);
}

/// The grid with its first `outer` axes held at their values in `cell`.
Grid holding(const Grid& whole, std::size_t outer, std::size_t cell) {
    Grid grid = whole;
    for (std::size_t index = 0; index < outer; ++index) {
        Axis& axis = grid.axes[index];
        axis.words = {axis.text(whole.position(cell, index))};
        axis.numbers.clear();
        axis.is_principal = true;
    }
    return grid;
}

/// Variants can share a learner only if their fits are compared at the same test points.
void group_variants(Study& study, std::vector<Study> variants) {
    const std::span<const Axis> further = study.grid.further_axes();
    std::size_t outer = 0;
    std::size_t count = 1;
    while (outer < further.size() && further[outer].name != "metric" &&
           (study.has_coefficients || is_problem_axis(further[outer]))) {
        count *= further[outer++].size();
    }
    std::vector<Study> substudies;
    for (auto first = variants.begin(); first != variants.end();) {
        const auto last = first + std::ssize(variants) / static_cast<std::ptrdiff_t>(count);
        const std::size_t cell = substudies.size() * (study.grid.size() / count);
        Study& substudy = substudies.emplace_back(*(last - 1));
        set_grid(substudy, holding(study.grid, outer, cell));
        if (last - first > 1) {
            substudy.own_variants = std::make_shared<const std::vector<Study>>(first, last);
        }
        first = last;
    }
    study.own_substudies = std::make_shared<const std::vector<Study>>(std::move(substudies));
}

}  // namespace

Study resolve_study(Settings settings, std::optional<TableShape> table) {
    if (asks_for_classes(settings)) {
        choose_classes(settings);
    }
    const std::vector<SettingList> lists = find_lists(settings);
    std::vector<Study> variants = resolve_variants(settings, lists, table);
    if (settle_defaults(variants, settings)) {
        variants = resolve_variants(settings, lists, table);
    }

    Study study = variants.back();
    for (const Option& option : run_options()) {  // a default that they differ in is not stored
        if (!all_agree(variants, option.name)) {
            study.settings.erase(option.name);
            study.settings.take(settings, option.name);
        }
    }
    study.grid = grid_of(study, lists);
    resolve_tuning(study);
    study.has_coefficients = all_have_coefficients(study, variants);
    study.is_linear_smoother = study.learner->is_linear && study.has_coefficients;
    const auto diagnostic_count = [](const Study& variant) { return variant.diagnostics.size(); };
    study.diagnostics = std::ranges::min_element(variants, {}, diagnostic_count)->diagnostics;
    set_grid(study, study.grid);

    for (Study& variant : variants) {
        variant.settings.take(study.settings, "tune-over");
        variant.tuning = study.tuning;
        variant.has_coefficients = study.has_coefficients;
        variant.is_linear_smoother = study.is_linear_smoother;
        variant.diagnostics = study.diagnostics;
    }
    if (variants.size() > 1) {
        group_variants(study, std::move(variants));
    }
    return study;
}

}  // namespace bvsweep
