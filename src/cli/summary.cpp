#include "bvsweep/cli/summary.hpp"

#include <fmt/format.h>

#include <cmath>

#include "bvsweep/cli/cell_table.hpp"
#include "bvsweep/cli/commands.hpp"
#include "bvsweep/cli/standings_table.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/results/declared.hpp"
#include "bvsweep/results/ranking.hpp"
#include "bvsweep/results/relevance.hpp"
#include "bvsweep/results/warnings.hpp"
#include "bvsweep/study/models.hpp"

namespace bvsweep {
namespace {

/// A cell with an unreliable mean never wins, but the user must hear of one that is clearly ahead.
std::string passed_over(const Results& results, const Ranking& ranking, std::size_t best) {
    const std::vector<double>& loss = results.datasets.at("loss");
    std::size_t least = best;
    for (const std::size_t cell : ranking.rivals(best)) {
        const double margin = 2 * (results.value("loss_se", cell) + results.value("loss_se", best));
        if (loss[cell] + margin < loss[best] && loss[cell] < loss[least]) {
            least = cell;
        }
    }
    if (least == best) {
        return "";
    }
    const Study& study = results.study;
    return fmt::format(
        "  Passed over: {}: loss {:.3g} and median {:.3g}, but marked: {}\n",
        describe(study.grid, least), loss[least],
        results.value("loss_quantile", least * loss_probabilities.size() + 2),
        caution_names(study).at(static_cast<std::size_t>(results.value("caution", least))));
}

std::string ties(const Results& results, const Ranking& ranking, std::size_t best) {
    if (ranking.rivals(best).size() == 1 || std::isnan(results.value("excess_loss_se", best))) {
        return "";
    }
    const std::vector<std::size_t> tied = ranking.tied_with(best);
    return fmt::format("  Tied with it, within two paired standard errors: {}\n",
                       tied.empty() ? "no other cell" : describe_cells(results.study.grid, tied));
}

/// For a cell of a table that is too large for two disjoint training sets.
std::string borrowed_split(const Results& results, const Ranking& ranking, std::size_t best) {
    const std::size_t half = ranking.split_cell(best);
    if (half == best || std::isnan(results.value("variance", half))) {
        return "";
    }
    const auto part = [&](const std::string& name) {
        return with_error(results.value(name, half), results.value(name + "_se", half));
    };
    const Grid& grid = results.study.grid;
    return fmt::format("  Its split, from halves of n = {}: {} {}, variance {}\n",
                       results.study.samples[grid.cell(half).n], bias_name(results.study),
                       part("bias2"), part("variance"));
}

/// One for each problem.
std::string format_best_cells(const Results& results) {
    const Ranking ranking(results);
    const std::vector<std::size_t> winners = ranking.headline_winners();
    if (winners.empty()) {
        return "No best cell: every cell is marked as unreliable.\n";
    }
    const Study& study = results.study;
    std::string text;
    for (const std::size_t cell : thin_out(winners, winners.front())) {
        const double error = total_error(results, cell);
        text += fmt::format(
            "Best cell: {}: loss {}{}{}\n{}{}{}", describe(study.grid, cell),
            format_loss(results, cell), std::isnan(error) ? "" : " ± " + to_digits(error, 2),
            results.value("caution", cell) > 0 ? " (the error bar is unreliable)" : "",
            borrowed_split(results, ranking, cell), ties(results, ranking, cell),
            passed_over(results, ranking, cell));
    }
    if (study.resampling && !results.datasets.contains("loss_test_se")) {
        text += "Standard errors hold for these test rows; others can move the loss far more.\n";
    }
    return text;
}

std::string format_axes(const Study& study) {
    std::string text = fmt::format("Learner: {}", study.learner->name);
    if (const std::string name = model_name(study.settings); name != study.learner->name) {
        text += fmt::format(" ({})", name);
    }
    for (const Axis& axis : study.grid.axes) {
        if (axis.is_principal && is_model_axis(axis)) {
            const std::string value = axis.size() == 1 ? " = " + axis.text(0, 4) : "";
            text += fmt::format("; {}{}: {}", axis.label(), value, axis.meaning);
        }
    }
    return text + format_metric(study) + ".\n";
}

std::string format_status(const Results& results, bool names_test_average = true) {
    const Study& study = results.study;
    std::string text = fmt::format("{}: {}", results.complete ? "Complete" : "Partial",
                                   counted(results.trials, "trial"));
    if (study.shard.count > 1) {
        text += fmt::format(" in shard {}/{}", study.shard.index, study.shard.count);
    }
    if (study.shard.count > 1 || (!results.complete && study.precision == 0)) {
        text += " of " + with_commas(study.trials);
    }
    const Provenance& provenance = results.provenance;
    return text + fmt::format(", {}, in {} on {} ({}).{}\n", counted(study.grid.size(), "cell"),
                              format_duration(provenance.wall_time),
                              counted(provenance.ranks, "rank"), provenance.instruction_set,
                              names_test_average
                                  ? fmt::format(" Test average: {}.", results.test_rule)
                                  : "");
}

}  // namespace

std::string format_study(std::span<const Results* const> models) {
    std::vector<Settings> settings;
    for (const Results* const results : models) {
        settings.push_back(results->study.settings);
    }
    std::string text = "Study:\n";
    for (const std::string& line : split(trim(format_models(settings)), '\n')) {
        text += line.empty() ? "" : fmt::format("  {}\n", line);
    }
    return text;
}

std::string format_study_briefly(std::span<const Results* const> models) {
    std::vector<Settings> settings;
    for (const Results* const results : models) {
        settings.push_back(results->study.settings);
        if (results->study.grid.axes.back().meaning.empty()) {
            settings.back().erase("lambda");
            settings.back().erase("lambda-scale");
        }
    }
    std::string text = "Study:";
    for (const std::string& line : split(trim(format_models(settings)), '\n')) {
        if (line.starts_with("[model ")) {
            text += fmt::format("\n  {}:", line.substr(7, line.size() - 8));
        } else if (!line.empty()) {
            text += (text.ends_with(':') ? " " : "; ") +
                    std::string(line).replace(line.find(" = "), 3, "=");
        }
    }
    return text + "\n";
}

std::string format_summary(const Results& results) {
    if (results.trials == 0) {
        return format_status(results);
    }
    std::string text = fmt::format("{}{}\n{}\n", format_status(results), format_axes(results.study),
                                   format_cell_table(results));
    if (results.datasets.contains("tuned/loss")) {
        text += format_tuned_table(results) + "\n";
    }
    for (const std::string& note : results.notes) {
        text += fmt::format("Note: {}\n", note);
    }
    const bool is_tuned = results.datasets.contains("tuned/loss");
    return text + (is_tuned ? "In hindsight, which the tuning does not have:\n" : "") +
           format_best_cells(results);
}

void print_warnings(const Study& study, const Warnings& warnings, bool has_rivals) {
    for (const std::string& warning : word_warnings(study, warnings)) {
        print_warning((has_rivals ? model_name(study.settings) + ": " : "") + warning);
    }
}

void print_summary(std::span<const Results* const> models, bool quiet, bool in_full) {
    std::size_t marked = 0;
    for (const Results* const results : models) {
        const auto [warnings, others] =
            in_full ? RelevantWarnings{results->warnings} : relevant_warnings(*results);
        print_warnings(results->study, warnings, models.size() > 1);
        marked += others;
    }
    if (!quiet && marked > 0) {
        print_note(
            fmt::format("Heavy tails mark {}, all behind the best; 'bvsweep show' lists them.\n",
                        counted(marked, "cell")));
    }
    if (!quiet && models.size() == 1) {
        print_result(format_summary(*models.front()));
    }
    for (const Results* const results : models) {
        if (!quiet && models.size() > 1) {
            print_result(model_name(results->study.settings) + ": " +
                         format_status(*results, results == models.back()));
            for (const std::string& note : results->notes) {
                print_result(fmt::format("  Note: {}\n", note));
            }
        }
    }
    if (!quiet && models.size() > 1) {
        print_result(format_standings(models));
    }
}

}  // namespace bvsweep
