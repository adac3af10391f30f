#include "bvsweep/parallel/launcher.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace bvsweep {
namespace {

bool is_set(const char* variable) {
    return std::getenv(variable) != nullptr;
}

std::size_t number_in(const char* variable) {
    const char* const text = std::getenv(variable);
    return text == nullptr ? 0 : std::strtoul(text, nullptr, 10);
}

/// The variables through which a launcher offers MPI its services, and not the user's settings.
std::vector<std::string> process_manager_variables() {
    std::vector<std::string> names;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view text = *entry;
        if (text.starts_with("PMI_") ||
            (text.starts_with("PMIX_") && !text.starts_with("PMIX_MCA_") &&
             !text.starts_with("PMIX_INSTALL_"))) {
            names.emplace_back(text.substr(0, text.find('=')));
        }
    }
    return names;
}

/// A launcher's daemon gives `rank_variable` to its children, and does not have it itself.
bool parent_is_launcher(const char* rank_variable) {
    const std::string own = fmt::format("{}={}", rank_variable, number_in(rank_variable));
    std::ifstream parent(fmt::format("/proc/{}/environ", getppid()));
    for (std::string entry; std::getline(parent, entry, '\0');) {
        if (entry == own) {
            return false;
        }
    }
    return true;
}

/// `bash -c` becomes its last command, and so is no parent, but it names that command in `_`.
bool was_called_by_bash() {
    const char* const command = std::getenv("_");
    std::error_code missing;
    return command != nullptr && std::filesystem::equivalent(command, "/proc/self/exe", missing);
}

Launch read_launch(const char* rank_variable, std::size_t size) {
    const std::size_t rank = number_in(rank_variable);
    return {rank, std::max(rank + 1, size), false,
            parent_is_launcher(rank_variable) && !was_called_by_bash()};
}

std::optional<Launch> slurm_launch() {
    Launch launch = read_launch("SLURM_PROCID", number_in("SLURM_STEP_NUM_TASKS"));
    launch.is_slurm_task = true;
    // Of all tasks only that of `srun --pty` has a terminal, and every command typed there inherits
    // its variables.
    const bool is_typed = std::ifstream("/dev/tty").is_open();
    const bool offers_mpi = !process_manager_variables().empty() || is_set("I_MPI_PMI_LIBRARY");
    if (launch.size == 1 || (!launch.is_direct && (is_typed || !offers_mpi))) {
        return std::nullopt;
    }
    return launch;
}

}  // namespace

std::optional<Launch> launch_from_environment() {
    // mpirun comes first: inside a SLURM job, its ranks inherit the variables of its own step.
    if (is_set("OMPI_COMM_WORLD_RANK")) {
        return read_launch("OMPI_COMM_WORLD_RANK", number_in("OMPI_COMM_WORLD_SIZE"));
    }
    // srun can set PMI_RANK too. Only the launcher of MPICH and Intel MPI sets MPI_LOCALRANKID.
    const bool is_slurm_task =
        is_set("SLURM_PROCID") && is_set("SLURM_STEP_NUM_TASKS") && !is_set("MPI_LOCALRANKID") &&
        (!is_set("PMI_SIZE") || number_in("PMI_SIZE") == number_in("SLURM_STEP_NUM_TASKS"));
    if (is_slurm_task) {
        return slurm_launch();
    }
    // PMIx publishes no size, so there the rank gives a lower bound.
    for (const char* const rank_variable : {"PMI_RANK", "PMI_ID", "PMIX_RANK"}) {
        if (is_set(rank_variable)) {
            return read_launch(rank_variable, number_in("PMI_SIZE"));
        }
    }
    return std::nullopt;
}

void forget_launch() {
    for (const std::string& variable : process_manager_variables()) {
        unsetenv(variable.c_str());
    }
    for (const char* const variable : {"OMPI_COMM_WORLD_RANK", "SLURM_PROCID", "SLURM_STEP_ID",
                                       "SLURM_STEPID", "SLURM_STEP_NUM_TASKS"}) {
        unsetenv(variable);
    }
}

}  // namespace bvsweep
