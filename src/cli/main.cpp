#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "bvsweep/cli/commands.hpp"
#include "bvsweep/core/build_info.hpp"
#include "bvsweep/core/errors.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/parallel/launcher.hpp"

namespace bvsweep {
namespace {

struct Command {
    std::string_view name;
    int (*perform)(const Words&);
    std::string (*help)();
};

constexpr std::array commands{Command{"run", start_run, run_help},
                              Command{"show", show_command, show_help},
                              Command{"merge", merge_command, merge_help}};

/// Only a run is parallel, so the first rank does any other command for all. A script's ranks may
/// each have a command of their own, and srun's tasks each print, as they do for any program.
bool is_spare_copy(std::string_view command) {
    const Launch launch = launch_from_environment().value_or(Launch{});
    return launch.rank > 0 && launch.is_direct && (command == "merge" || !launch.is_slurm_task);
}

int dispatch(const Words& words) {
    const auto mentions = [&](std::string_view word) {
        return std::find(words.begin(), words.end(), word) != words.end();
    };
    const bool asks_help = !words.empty() && words.front() == "help";
    const std::size_t position = asks_help ? 1 : 0;
    const std::string name = position < words.size() ? words[position] : "";
    const auto* const command = std::find_if(
        commands.begin(), commands.end(), [&](const Command& known) { return known.name == name; });
    const bool wants_help = asks_help || mentions("--help") || mentions("-h");
    const bool wants_version = mentions("--version");

    const bool is_run = name == "run" && !wants_help && !wants_version;
    if (!is_run && is_spare_copy(name)) {
        return exit_status::done;
    }
    if (wants_version) {
        print_result(fmt::format("bvsweep {} (commit {}, {})\n", build_info::version(),
                                 build_info::commit(), build_info::compiler()));
    } else if (wants_help) {
        print_result(command != commands.end() ? command->help() : general_help());
    } else if (command != commands.end()) {
        return command->perform({words.begin() + 1, words.end()});
    } else {
        throw InputError(
            fmt::format("{}; the commands are run, show and merge, and bvsweep-plot draws and "
                        "compares results (see 'bvsweep --help')",
                        words.empty() ? "no command given"
                                      : fmt::format("unknown command '{}'", excerpt(name))));
    }
    return exit_status::done;
}

}  // namespace
}  // namespace bvsweep

int main(int argc, char** argv) {
    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));  // a file-size limit then fails the write
    try {
        return bvsweep::dispatch({argv + 1, argv + argc});
    } catch (const std::exception& error) {
        return bvsweep::print_error(error);
    }
}
