#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "bvsweep/cli/arguments.hpp"
#include "bvsweep/cli/signals.hpp"
#include "bvsweep/cli/wrapping.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/parallel/cores.hpp"
#include "bvsweep/parallel/launcher.hpp"
#include "bvsweep/parallel/local_ranks.hpp"
#include "bvsweep/parallel/world.hpp"
#include "bvsweep/study/limits.hpp"
#include "bvsweep/study/study_file.hpp"
#include "bvsweep/study/values.hpp"

namespace bvsweep {
namespace {

struct RanksRequest {
    Arguments arguments;
    Settings settings;
};

/// Nothing if the command asks for no ranks, or has a mistake, which the run will name.
std::optional<RanksRequest> read_ranks_request(const Words& words, bool is_launched) {
    RanksRequest request;
    try {
        const auto& [options, files] = request.arguments =
            parse_arguments("run", words, run_options());
        if (options.contains("ranks")) {
            request.settings.set("ranks", options.at("ranks"));
        } else if (std::error_code unknown;
                   !is_launched && files.size() == 1 && is_regular_file(files[0], unknown)) {
            // A launcher overrides the study file, as the command line does. A pipe can be read
            // only once.
            request.settings =
                parse_study_file(read_file(files[0], limits::study_file_bytes), files[0]);
        }
    } catch (const InputError&) {
        return std::nullopt;
    }
    return request.settings.has("ranks") ? std::optional(std::move(request)) : std::nullopt;
}

std::size_t parse_ranks(std::string_view text) {
    const std::size_t cores = usable_cores();
    if (lowercase(text) == "all") {
        return cores;
    }
    // More ranks than cores gain nothing, and a slip of the finger must not swamp the machine.
    const std::size_t most = std::max<std::size_t>(64, 4 * cores);
    try {
        return parse_count(text, 1, most);
    } catch (const InputError&) {
        throw InputError(fmt::format("give a whole number from 1 to {}, or 'all' for the {} here",
                                     most, counted(cores, "core")));
    }
}

void warn_of_unused_nodes() {
    const char* const nodes = std::getenv("SLURM_JOB_NUM_NODES");
    const bool is_on_a_node = std::getenv("SLURMD_NODENAME") != nullptr;
    if (nodes != nullptr && (!is_on_a_node || std::string_view(nodes) != "1")) {
        print_warning(
            "--ranks uses this machine alone; for the nodes of the SLURM job, leave it out "
            "and put 'srun --mpi=pmix' before the command");
    }
}

/// The ranks inherit no open files, such as the pipe of a shell's `<(…)`, but can open these.
std::string as_ranks_see(const std::string& name) {
    constexpr std::string_view open_files = "/dev/fd/";
    const std::string file = name == "/dev/stdin" ? "/dev/fd/0" : name;
    return file.starts_with(open_files)
               ? fmt::format("/proc/{}/fd/{}", getpid(), file.substr(open_files.size()))
               : name;
}

/// The same command, with no word that a launcher takes for its own, as Open MPI 4.1 does a lone
/// `--tune`, and all of them do `:`.
Words words_for_ranks(const Arguments& arguments) {
    Words words{"run"};
    for (const std::string file : arguments.files) {
        words.push_back(file.starts_with('-') || file == ":" ? "./" + file : as_ranks_see(file));
    }
    for (const auto& [name, value] : arguments.options) {
        words.push_back(fmt::format("--{}={}", name, as_ranks_see(value)));
    }
    return words;
}

}  // namespace

int start_run(const Words& words) {
    catch_stop_signals();
    if (const std::optional<Supervisor> supervisor = Supervisor::of_this_rank()) {
        supervisor->report_start();
        return supervisor->report_end(run_command(words));
    }
    const bool is_launched = launch_from_environment().has_value();
    const std::optional<RanksRequest> request = read_ranks_request(words, is_launched);
    if (request && is_launched) {
        const World world;  // so that one rank speaks, and the others outlast its words
        const InputError refusal(
            "--ranks starts ranks itself, but a launcher such as mpirun or srun has started this "
            "program; leave out one of the two");
        return world.is_root() ? print_error(refusal) : exit_status::bad_input;
    }
    const std::size_t count = request ? request->settings.parse("ranks", parse_ranks) : 1;
    if (count == 1 || stop_signalled()) {
        return run_command(words);
    }
    warn_of_unused_nodes();
    pass_on_terminal_width();
    return run_local_ranks(count, words_for_ranks(request->arguments));
}

}  // namespace bvsweep
