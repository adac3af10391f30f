#include "bvsweep/results/warnings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bvsweep/core/text.hpp"
#include "bvsweep/results/cautions.hpp"

namespace bvsweep {
namespace {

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

std::string cause_and_remedy(const Study& study, const Warning& warning) {
    using enum Warning::Kind;
    const auto& [kind, count, cells, detail] = warning;
    switch (kind) {
        case infinite_variance:
            return "the true variance is infinite, so no number of trials will settle it. Use "
                   "lambda > 0, more samples or grid inputs, or read the median loss.";
        case no_standard_error:
            return fmt::format(
                "the variance has no finite standard error, so error bars will have no basis. "
                "Use {}.",
                steadier(study));
        case failed_fits: return std::string(study.learner->failure_advice);
        case unreliable_mean:
            return fmt::format(
                "the mean is unreliable: the tail shape is above 0.7, or the true variance is "
                "infinite. Report the median loss, or use {}.",
                steadier(study));
        case unreliable_error_bars:
            return fmt::format(
                "the error bars are unreliable: the tail shape is above 0.5, or known to be. Check "
                "the median loss, or use more trials, {}.",
                steadier(study));
        case diagnostic:
            return std::string(
                std::ranges::find(study.diagnostics, detail, &Diagnostic::name)->warning);
        case tuned_caution:
            return fmt::format(
                "some tuned results are marked: {}. A trial may pick a wild cell; leave such cells "
                "out of the grid.",
                detail);
        case few_trials:
            return fmt::format(
                "tails cannot be judged from {}. If a rare training set gives a wild fit, the loss "
                "and its error bar are too small; use {} trials or more.",
                counted(count, "trial"), fewest_trials_for_tail);
        case infinite_test_average:
            return "the test average seems to be infinite: the truth or the noise scale grows as "
                   "fast as the normal density falls. The losses shown leave out the far tails. "
                   "Use uniform inputs, or a smaller standard deviation.";
        case rare_test_values:
            return "a few rare inputs decide the test average, which may be infinite: the truth or "
                   "the noise scale has a pole, a narrow peak or a heavy tail. The losses and "
                   "their error bars may be far too small. Keep the inputs away from such places.";
        case few_test_points:
            return "the test points miss part of the truth or the noise scale: a denser sample "
                   "finds a much larger mean square, so the losses are too small. Raise "
                   "--test-size.";
        case undefined_test_average:
            return "the truth or the noise scale is not finite at some rare test inputs, so the "
                   "test average is undefined. Keep the inputs away from those.";
        case coarse_inputs:
            return "the inputs lie so far from zero that they differ only in their last digits, so "
                   "the results may hold fewer than four. Measure x from a nearer origin.";
        case repeated_rows:
            return fmt::format(
                "n = {} is more than the table's {}. Such a training set only repeats rows, so it "
                "does not show what more data would do.",
                study.samples.back(), counted(count, "training row"));
        case raised:
            return count == 0 ? detail : fmt::format("{} ({})", detail, counted(count, "time"));
        case vector_paths:
            return fmt::format(
                "the trials ran on different vector paths ({}), so the last bits differ from a "
                "straight run's. Set BVSWEEP_ISA to one that all nodes have.",
                detail);
        case precision_given_up:
            return "--precision gave up on these, as their tail shape is above 0.5.";
        case precision_missed:
            return fmt::format(
                "the trials ran out before --precision {} was reached: the {}loss is good to {}. "
                "About {:.2g} trials would do; raise --trials and add --resume.",
                study.precision, cells.empty() ? "tuned " : "", detail, as_double(count));
        case precision_floor:
            return fmt::format(
                "--precision {} holds for the trials alone. The test sample leaves the best loss "
                "good to only {}, and more trials cannot help.",
                study.precision, detail);
        case prose: break;
    }
    return detail;
}

}  // namespace

std::vector<std::string> word_warnings(const Study& study, const Warnings& warnings) {
    std::vector<std::string> lines;
    for (const Warning& warning : warnings) {
        lines.push_back(
            (warning.cells.empty() ? "" : describe_cells(study.grid, warning.cells) + ": ") +
            cause_and_remedy(study, warning));
    }
    return lines;
}

}  // namespace bvsweep
