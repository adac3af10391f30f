#include "bvsweep/results/cautions.hpp"

#include <algorithm>
#include <cmath>

#include "bvsweep/results/declared.hpp"

namespace bvsweep {
namespace {

/// Adds `warning` with the cells to which it applies, if there are any.
template <class Applies>
void warn_of_cells(const Study& study, Warning warning, Applies applies, Warnings& warnings) {
    for (std::size_t cell = 0; cell < study.grid.size(); ++cell) {
        if (applies(cell)) {
            warning.cells.push_back(cell);
        }
    }
    if (!warning.cells.empty()) {
        warnings.push_back(std::move(warning));
    }
}

}  // namespace

bool has_heavy_noise(const Study& study) {
    return !study.resampling && std::ranges::any_of(study.substudies(), [](const Study& own) {
        const Noise& noise = own.simulation.noise;
        return noise.kind == Noise::Kind::student && noise.degrees <= 4;
    });
}

Caution noise_caution(const Study& study, std::size_t sigma) {
    return has_heavy_noise(study) && study.has_noise(sigma) ? Caution::error_bar : Caution::none;
}

Caution predicted_caution(const Study& study, const Cell& cell) {
    const auto own = study.learner->predict_caution;
    const Study& variant = study.variant_of(cell);
    return std::max(noise_caution(variant, cell.sigma),
                    own != nullptr ? own(variant, cell) : Caution::none);
}

Caution observed_caution(const CellEstimates& estimates) {
    if (estimates.tail.spoils_mean() || std::isinf(estimates.loss)) {
        return Caution::mean;
    }
    return estimates.tail.spoils_error_bar() || std::isinf(estimates.loss_se) ? Caution::error_bar
                                                                              : Caution::none;
}

Warnings study_warnings(const Study& study) {
    const auto predicts = [&study](Caution caution) {
        return [&study, caution](std::size_t cell) {
            return predicted_caution(study, study.grid.cell(cell)) == caution;
        };
    };
    Warnings warnings;
    warn_of_cells(study, {Warning::Kind::infinite_variance}, predicts(Caution::mean), warnings);
    warn_of_cells(study, {Warning::Kind::no_standard_error}, predicts(Caution::error_bar),
                  warnings);
    return warnings;
}

Warnings mark_and_warn(Results& results) {
    const Study& study = results.study;
    std::vector<double>& cautions = results.datasets.at("caution");
    const std::vector<double>& failed = results.datasets.at("ill_conditioned");
    const auto has = [&cautions](Caution caution) {
        return [&cautions, caution](std::size_t cell) {
            return cautions[cell] == static_cast<double>(caution);
        };
    };
    using Kind = Warning::Kind;
    Warnings warnings;
    const auto has_failed = [&](std::size_t cell) { return failed[cell] > 0; };
    warn_of_cells(study, {Kind::failed_fits}, has_failed, warnings);
    warn_of_cells(study, {Kind::unreliable_mean}, has(Caution::mean), warnings);
    warn_of_cells(study, {Kind::unreliable_error_bars}, has(Caution::error_bar), warnings);
    for (const Diagnostic& diagnostic : study.diagnostics) {
        const auto is_common = [&](std::size_t cell) {
            return !diagnostic.warning.empty() && results.value(diagnostic.name, cell) > 0.5;
        };
        warn_of_cells(study, {.kind = Kind::diagnostic, .detail = std::string(diagnostic.name)},
                      is_common, warnings);
    }
    for (std::size_t cell = 0; cell < cautions.size(); ++cell) {
        cautions[cell] =
            failed[cell] > 0 ? static_cast<double>(Caution::failed_fits) : cautions[cell];
    }

    if (const auto tuned = results.datasets.find("tuned/caution");
        tuned != results.datasets.end()) {
        if (const double worst = std::ranges::max(tuned->second); worst > 0) {
            warnings.push_back(
                {.kind = Kind::tuned_caution,
                 .detail = caution_names(study).at(static_cast<std::size_t>(worst))});
        }
    }
    const bool is_bounded =
        study.classifies() && std::ranges::count(study.metrics, MetricKind::log) == 0;
    // A subsampled table has few trials of many fits each, and its error bars allow for that.
    if (results.trials > 0 && results.trials < fewest_trials_for_tail && study.shard.count == 1 &&
        !study.is_subsampled() && !is_bounded) {
        warnings.push_back({Kind::few_trials, results.trials});
    }
    return warnings;
}

}  // namespace bvsweep
