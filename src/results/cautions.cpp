#include "bvsweep/results/cautions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bvsweep/core/text.hpp"
#include "bvsweep/results/declared.hpp"

namespace bvsweep {
namespace {

class Warnings {
public:
    explicit Warnings(const Study& study) : study_(study) {}

    template <class Applies>
    void add(Applies applies, std::string_view message) {
        std::vector<std::size_t> cells;
        for (std::size_t cell = 0; cell < study_.grid.size(); ++cell) {
            if (applies(cell)) {
                cells.push_back(cell);
            }
        }
        if (!cells.empty()) {
            lines.push_back(fmt::format("{}: {}", describe_cells(study_, cells), message));
        }
    }

    std::vector<std::string> lines;

private:
    const Study& study_;
};

bool has_heavy_noise(const Study& study) {
    const Noise& noise = study.simulation.noise;
    return !study.resampling && noise.kind == Noise::Kind::student && noise.degrees <= 4;
}

/// Completes "use …".
std::string steadier(const Study& study) {
    if (has_heavy_noise(study)) {
        return "noise with more than 4 degrees of freedom";
    }
    const Simulation& simulation = study.simulation;
    const bool can_use_grid = !study.resampling && simulation.dimension == 1 &&
                              simulation.inputs.kind != Distribution::Kind::grid;
    return std::string(study.learner->steadier) + (can_use_grid ? ", or grid inputs" : "");
}

}  // namespace

// A squared error has a variance only if the noise has a fourth moment.
Caution noise_caution(const Study& study, std::size_t sigma) {
    return has_heavy_noise(study) && study.has_noise(sigma) ? Caution::error_bar : Caution::none;
}

Caution predicted_caution(const Study& study, const Cell& cell) {
    const auto own = study.learner->predict_caution;
    return std::max(noise_caution(study, cell.sigma),
                    own != nullptr ? own(study, cell) : Caution::none);
}

Caution observed_caution(const CellEstimates& estimates) {
    if (estimates.tail.spoils_mean() || std::isinf(estimates.loss)) {
        return Caution::mean;
    }
    return estimates.tail.spoils_error_bar() || std::isinf(estimates.loss_se) ? Caution::error_bar
                                                                              : Caution::none;
}

std::vector<std::string> study_warnings(const Study& study) {
    const auto predicts = [&study](Caution caution) {
        return [&study, caution](std::size_t cell) {
            return predicted_caution(study, study.grid.cell(cell)) == caution;
        };
    };
    Warnings warnings(study);
    warnings.add(predicts(Caution::mean),
                 "the true variance is infinite, so no number of trials will settle it. Use lambda "
                 "> 0, more samples or grid inputs, or read the median loss.");
    warnings.add(
        predicts(Caution::error_bar),
        fmt::format(
            "the variance has no finite standard error, so error bars will have no basis. Use {}.",
            steadier(study)));
    return warnings.lines;
}

std::vector<std::string> mark_and_warn(Results& results) {
    const Study& study = results.study;
    std::vector<double>& cautions = results.datasets.at("caution");
    const std::vector<double>& failed = results.datasets.at("ill_conditioned");
    const auto has = [&cautions](Caution caution) {
        return [&cautions, caution](std::size_t cell) {
            return cautions[cell] == static_cast<double>(caution);
        };
    };
    Warnings warnings(study);
    warnings.add([&](std::size_t cell) { return failed[cell] > 0; }, study.learner->failure_advice);
    warnings.add(has(Caution::mean),
                 fmt::format("the mean is unreliable: the tail shape is above 0.7, or the true "
                             "variance is infinite. Report the median loss, or use {}.",
                             steadier(study)));
    warnings.add(has(Caution::error_bar),
                 fmt::format("the error bars are unreliable: the tail shape is above 0.5, or known "
                             "to be. Check the median loss, or use more trials, {}.",
                             steadier(study)));
    for (const Tally& tally : study.tallies) {
        warnings.add(
            [&](std::size_t cell) {
                return !tally.warning.empty() && results.value(tally.name, cell) > 0.5;
            },
            tally.warning);
    }
    for (std::size_t cell = 0; cell < cautions.size(); ++cell) {
        cautions[cell] =
            failed[cell] > 0 ? static_cast<double>(Caution::failed_fits) : cautions[cell];
    }

    if (const auto tuned = results.datasets.find("tuned/caution");
        tuned != results.datasets.end()) {
        if (const double worst = std::ranges::max(tuned->second); worst > 0) {
            warnings.lines.push_back(
                fmt::format("some tuned results are marked: {}. A trial may pick a wild cell; "
                            "leave such cells out of the grid.",
                            caution_names(study).at(static_cast<std::size_t>(worst))));
        }
    }
    // A subsampled table has few trials of many fits each, and its error bars allow for that.
    if (results.trials > 0 && results.trials < fewest_trials_for_tail && study.shard.count == 1 &&
        !study.is_subsampled()) {
        warnings.lines.push_back(
            fmt::format("tails cannot be judged from {}. If a rare training set gives a wild fit, "
                        "the loss and its error bar are too small; use {} trials or more.",
                        counted(results.trials, "trial"), fewest_trials_for_tail));
    }
    return warnings.lines;
}

}  // namespace bvsweep
