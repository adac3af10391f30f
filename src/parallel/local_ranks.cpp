#include "bvsweep/parallel/local_ranks.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <set>
#include <system_error>
#include <utility>

#include "bvsweep/parallel/launcher.hpp"

namespace bvsweep {
namespace {

constexpr const char* supervisor_variable = "BVSWEEP_SUPERVISOR";

/// A rank reports with a queued signal, whose value is this or its exit status.
constexpr int has_started = -1;

/// These are variables and not options, so that each MPI takes its own and ignores the rest.
void configure_launchers(const std::filesystem::path& session_folder) {
    constexpr const char* no_batch_system = "^slurm,tm,pbs,lsf,gridengine";
    const char* const folder = session_folder.c_str();
    const std::initializer_list<std::pair<const char*, const char*>> settings{
        // Open MPI. Its launcher is ORTE in release 4, and PRRTE in release 5.
        {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
        {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
        {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
        {"PRTE_MCA_rmaps_default_mapping_policy", "slot:oversubscribe"},
        // Two runs side by side would be bound to the same cores.
        {"OMPI_MCA_hwloc_base_binding_policy", "none"},
        {"PRTE_MCA_hwloc_default_binding_policy", "none"},
        // They would also race to make and remove the user's one session folder.
        {"OMPI_MCA_orte_tmpdir_base", folder},
        {"PRTE_MCA_prte_tmpdir_base", folder},
        // One machine needs no batch system, no ssh and no network.
        {"OMPI_MCA_ras", no_batch_system},
        {"PRTE_MCA_ras", no_batch_system},
        {"OMPI_MCA_plm", "isolated"},
        {"PRTE_MCA_plm", "ssh"},
        {"PRTE_MCA_plm_ssh_agent", "/bin/false"},
        {"OMPI_MCA_oob_tcp_if_include", "lo"},
        {"OMPI_MCA_pml", "ob1"},
        {"OMPI_MCA_btl", "self,vader"},
        // MPICH and Intel MPI.
        {"HYDRA_RMK", "user"},
        {"HYDRA_LAUNCHER", "fork"},
        {"I_MPI_HYDRA_BOOTSTRAP", "fork"},
        {"I_MPI_PIN", "off"},
    };
    for (const auto& [name, value] : settings) {
        setenv(name, value, 1);
    }
}

class SessionFolder {
public:
    SessionFolder() : path_(std::filesystem::temp_directory_path() / "bvsweep-XXXXXX") {
        if (mkdtemp(path_.data()) == nullptr) {
            throw std::system_error(errno, std::generic_category(), "cannot make " + path_);
        }
    }
    ~SessionFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }
    SessionFolder(const SessionFolder&) = delete;
    SessionFolder& operator=(const SessionFolder&) = delete;

    [[nodiscard]] const std::string& path() const { return path_; }

private:
    std::string path_;
};

pid_t start_launcher(std::vector<std::string> words, const sigset_t& blocked) {
    if (access(BVSWEEP_MPIEXEC, X_OK) != 0) {
        throw std::system_error(
            errno, std::generic_category(),
            fmt::format("cannot start '{}', the launcher of the MPI that built bvsweep",
                        BVSWEEP_MPIEXEC));
    }
    std::vector<char*> command(words.size() + 1);
    std::ranges::transform(words, command.begin(), [](std::string& word) { return word.data(); });
    const pid_t launcher = fork();
    if (launcher < 0) {
        throw std::system_error(errno, std::generic_category(), "cannot start the launcher");
    }
    if (launcher == 0) {
        setpgid(0, 0);                     // out of the reach of Ctrl-C
        prctl(PR_SET_PDEATHSIG, SIGTERM);  // no rank outlives a supervisor that is killed
        sigprocmask(SIG_UNBLOCK, &blocked, nullptr);
        // The launcher would read a script's input.
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        execv(BVSWEEP_MPIEXEC, command.data());
        std::_Exit(127);
    }
    return launcher;
}

/// What the supervisor knows of its ranks.
struct Ranks {
    std::set<pid_t> running;
    std::size_t ended = 0;
    int status = 0;
    bool are_to_stop = false;

    void send(int number) const {
        for (const pid_t rank : running) {
            kill(rank, number);
        }
    }

    void handle(const siginfo_t& event) {
        if (event.si_signo == SIGRTMIN && event.si_value.sival_int == has_started) {
            running.insert(event.si_pid);
        } else if (event.si_signo == SIGRTMIN) {
            ended += running.erase(event.si_pid);
            status = std::max(status, event.si_value.sival_int);
        } else if (event.si_signo == SIGTSTP) {
            send(SIGSTOP);
            static_cast<void>(raise(SIGSTOP));
            send(SIGCONT);
        } else if (event.si_signo != SIGCHLD) {
            are_to_stop = true;
        }
        if (are_to_stop) {
            send(SIGUSR1);
        }
    }
};

}  // namespace

int run_local_ranks(std::size_t count, const std::vector<std::string>& arguments) {
    sigset_t awaited;
    sigemptyset(&awaited);
    for (const int number : {SIGUSR1, SIGTERM, SIGINT, SIGTSTP, SIGCHLD, SIGRTMIN}) {
        sigaddset(&awaited, number);
    }
    sigprocmask(SIG_BLOCK, &awaited, nullptr);
    static_cast<void>(std::signal(SIGCHLD, SIG_DFL));  // the caller may have left it ignored

    const SessionFolder session;
    forget_launch();
    configure_launchers(session.path());
    setenv(supervisor_variable, std::to_string(getpid()).c_str(), 1);
    // MPICH finds its helpers by the path that it is called by. If that is absolute, Open MPI puts
    // its folder first in the ranks' PATH, and they find another Python.
    const std::filesystem::path called(BVSWEEP_MPIEXEC);
    std::vector<std::string> words{"." / relative(called.parent_path()) / called.filename(),
                                   "-n",
                                   std::to_string(count),
                                   "-host",
                                   "localhost",
                                   std::filesystem::read_symlink("/proc/self/exe")};
    words.insert(words.end(), arguments.begin(), arguments.end());
    const pid_t launcher = start_launcher(std::move(words), awaited);

    Ranks ranks;
    siginfo_t event;
    int ending = 0;
    while (waitpid(launcher, &ending, WNOHANG) == 0) {
        if (sigwaitinfo(&awaited, &event) > 0) {
            ranks.handle(event);
        }
    }
    for (const timespec no_time{}; sigtimedwait(&awaited, &event, &no_time) > 0;) {
        ranks.handle(event);
    }
    if (ranks.ended < count) {
        throw std::runtime_error(fmt::format(
            "the ranks did not come to their end; '{}' {}", BVSWEEP_MPIEXEC,
            WIFEXITED(ending) ? fmt::format("exited with status {}", WEXITSTATUS(ending))
                              : fmt::format("died of signal {}", WTERMSIG(ending))));
    }
    return ranks.status;
}

std::optional<Supervisor> Supervisor::of_this_rank() {
    const char* const text = std::getenv(supervisor_variable);
    const auto process = static_cast<pid_t>(text == nullptr ? 0 : std::strtol(text, nullptr, 10));
    unsetenv(supervisor_variable);  // a program that a Python estimator starts is no rank
    return process > 0 ? std::optional(Supervisor(process)) : std::nullopt;
}

void Supervisor::report_start() const {
    sigqueue(process_, SIGRTMIN, {.sival_int = has_started});
}

int Supervisor::report_end(int status) const {
    return sigqueue(process_, SIGRTMIN, {.sival_int = status}) == 0 ? 0 : status;
}

}  // namespace bvsweep
