#include <fmt/format.h>

#include <array>

#include "bvsweep/basis/basis.hpp"
#include "bvsweep/cli/commands.hpp"
#include "bvsweep/study/learner_kind.hpp"
#include "bvsweep/study/options.hpp"

namespace bvsweep {
namespace {

constexpr std::string_view examples = R"(
Examples:
  bvsweep run                                   the Fourier study, on one core
  bvsweep run study.ini --trials 1e6 --ranks all
  bvsweep run --truth 'sin(pi*x)' --inputs uniform:-1:1 --basis legendre -K 0:9 -o sine.h5
  bvsweep run --data houses.csv --target price -o houses.h5
  bvsweep run --data houses.csv --target price --learner ridge,knn,forest -o models.h5
  bvsweep show sine.h5
  bvsweep-plot sine.h5                          figures, from the Python package
)";
constexpr std::string_view exit_statuses =
    "\nExit status: 0 done, 1 failure, 2 bad input, 75 incomplete with a valid partial file.\n";

std::string option_line(const Option& option) {
    const std::string usage =
        fmt::format("{}--{} {}", option.letter.empty() ? "" : fmt::format("-{}, ", option.letter),
                    option.name, option.value_name);
    const std::string_view fallback =
        option.name == "truth" ? "the Fourier study's" : option.fallback;
    return fmt::format("  {:<24}{}{}\n", usage, option.help,
                       fallback.empty() ? "" : fmt::format(" (default: {})", fallback));
}

std::string learner_lines(const LearnerKind& kind) {
    std::string text = fmt::format("  {:<24}{}\n", kind.name, kind.description);
    for (const auto& [name, use] : {std::pair("K", kind.k), std::pair("lambda", kind.lambda)}) {
        if (!use.meaning.empty()) {
            text += fmt::format("{:<28}{}: {}{}\n", "", name, use.meaning,
                                use.fallback.empty()
                                    ? ""
                                    : fmt::format(" (default: {})", kind.formula_lambdas != nullptr
                                                                        ? "from the input's range"
                                                                        : use.fallback));
        }
    }
    text +=
        kind.trials.empty() ? "" : fmt::format("{:<28}trials on a formula: {}\n", "", kind.trials);
    std::string options;
    for (const Option& option : kind.options) {
        options += fmt::format(" --{}", option.name);
    }
    return options.empty() ? text : fmt::format("{}{:<28}options:{}\n", text, "", options);
}

}  // namespace

std::string general_help() {
    return std::string(
               R"(bvsweep splits the error of a regression or a classifier into bias², variance and noise,
along any of its settings.

Usage:
  bvsweep run [STUDY.ini] [OPTIONS]     simulate a study; --ranks all uses every core
  bvsweep show FILE [--csv]             print a result
  bvsweep merge FILE... --output FILE   combine shards
  bvsweep COMMAND --help                a command's options
  bvsweep --version
)")
        .append(examples)
        .append(exit_statuses);
}

std::string run_help() {
    constexpr std::array headings{"A simulated truth",
                                  "Or a table",
                                  "The models",
                                  "The features of ridge, the lasso and logistic",
                                  "Options of some learners",
                                  "The trials",
                                  "The run"};
    std::string text = R"(Usage: bvsweep run [STUDY.ini] [OPTIONS]

Examples:
  bvsweep run --data houses.csv --target price --learner ridge,knn,forest,boosting --ranks all
  bvsweep run --truth 'sin(pi*x)' --inputs uniform:-1:1 --basis legendre -K 0:9 -o sine.h5
  bvsweep run --probability '1/(1+exp(-3*x))' --inputs uniform:-1:1 --learner logistic,tree

Most studies need only these:
  --data, --target         a table, and its column to predict
  --truth, --probability   or a formula, for a regression or for classes
  --inputs, --sigma        the formula's inputs, and its noise
  --learner, --estimator   built-in models, or one of Python's
  -K, --lambda, --samples  the model's size, its penalty, and the rows that it trains on
  --ranks, -o              the cores to use, and the result file

For several nodes, put 'srun --mpi=pmix' or 'mpirun -n R' before it, and leave out --ranks.
A study file holds 'name = value' lines, named as the options. The command line overrides it.
A LIST is items between commas: a number, A:B, A:B:STEP, lin:A:B:COUNT or log:A:B:COUNT.
Any setting of the problem or the learner takes a list too, and is then an axis: --trees 1,10,100.
)";
    std::size_t next_group = 0;
    for (const Option& option : run_options()) {
        if (const auto group = static_cast<std::size_t>(option.group); group >= next_group) {
            next_group = group;
            text += fmt::format("\n{}:\n", headings.at(next_group++));
        }
        text += option_line(option);
    }
    text += "\nLearners:\n";
    for (const LearnerKind& kind : learner_kinds()) {
        text += learner_lines(kind);
    }
    text += "\nBases (K = 0 is the intercept alone):\n";
    for (const BasisKind& kind : basis_kinds()) {
        text += fmt::format("  {:<24}{}\n", kind.name, kind.description);
    }
    text += "\nBVSWEEP_ISA=baseline, avx2 or avx512 overrides the choice of vector instructions.\n";
    return text.append(exit_statuses);
}

std::string show_help() {
    return R"(Usage: bvsweep show FILE [--csv]

Prints the study, a short table, the best cell and any warnings.
  --csv   print every cell instead, one to a row

Example:
  bvsweep show fourier.h5 --csv > fourier.csv
)";
}

std::string merge_help() {
    return R"(Usage: bvsweep merge FILE... --output FILE [OPTIONS]

Combines the results of 'bvsweep run --shard I/M', in any order, with the bits of one straight run.
If shards are missing or unfinished, it writes a partial result and exits 75.
A folder stands for all the .h5 files in it.
  -o, --output FILE   the combined result
  --files-from FILE   a list of the shards' files, one to a line
  --force             replace an existing output
  --update            replace it only if it holds the same study, with no more trials
  --drop-state        a complete result leaves out its sums, and cannot be resumed
  -q, --quiet         warnings and errors only

Example:
  bvsweep merge shards/*.h5 --output study.h5
)";
}

}  // namespace bvsweep
