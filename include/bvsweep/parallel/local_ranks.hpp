#pragma once

#include <sys/types.h>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace bvsweep {

/// Runs this program with `arguments` on `count` ranks of this machine, through the launcher of the
/// MPI that it was built with, and returns their exit status. SIGUSR1, SIGTERM and SIGINT reach the
/// ranks as SIGUSR1. Throws if the ranks do not all come to their end.
int run_local_ranks(std::size_t count, const std::vector<std::string>& arguments);

/// A rank's link to the process that waits in `run_local_ranks`.
///
/// Signals and the exit status go past the launcher. It would lose a signal that comes early, kill
/// the ranks as they save after SIGTERM, and report any status but 0 as a crash.
class Supervisor {
public:
    /// Nothing if this process was started in another way.
    static std::optional<Supervisor> of_this_rank();

    /// From now on, SIGUSR1 may come.
    void report_start() const;
    /// Returns the status with which this rank is to exit.
    [[nodiscard]] int report_end(int status) const;

private:
    explicit Supervisor(pid_t process) : process_(process) {}

    pid_t process_;
};

}  // namespace bvsweep
