#pragma once

#include <cstddef>
#include <optional>

namespace bvsweep {

/// What mpirun or srun told this process, whether or not MPI understood it.
struct Launch {
    std::size_t rank = 0;
    std::size_t size = 1;
    bool is_slurm_task = false;
    /// The launcher started this very program, and not a shell or script that then called it.
    bool is_direct = false;
};

/// Nothing if the program is on its own. That includes a SLURM step in which no other task can be
/// counted on to join it: one of a single task, an interactive shell, or a script without MPI.
std::optional<Launch> launch_from_environment();

/// Removes the variables that name this process as a rank or task.
void forget_launch();

}  // namespace bvsweep
