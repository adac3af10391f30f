#include "bvsweep/worker/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <system_error>
#include <thread>
#include <utility>

#include "bvsweep/core/clock.hpp"

namespace bvsweep {
namespace {

constexpr int child_socket = 3;
constexpr int child_lifeline = 4;
constexpr int child_step_file = 5;
constexpr int milliseconds_between_polls = 25;  // each one takes the core from the worker
constexpr double seconds_to_finish = 1;

/// A child that inherits these takes itself for a rank when it imports mpi4py or a parallel h5py.
constexpr auto rank_prefixes = std::to_array<std::string_view>(
    {"OMPI_", "PRTE_", "PMI_", "PMIX_", "HYDI_", "MPI_LOCAL",
     "SLURM_PROCID=", "SLURM_STEP_ID=", "SLURM_STEPID=", "SLURM_STEP_NUM_TASKS="});

/// One thread, as the other cores have ranks of their own; and sets in one order on every rank.
constexpr auto fixed_variables = std::to_array<std::string_view>(
    {"OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "MKL_NUM_THREADS=1", "BLIS_NUM_THREADS=1",
     "NUMEXPR_NUM_THREADS=1", "NUMBA_NUM_THREADS=1", "LOKY_MAX_CPU_COUNT=1", "RAYON_NUM_THREADS=1",
     "POLARS_MAX_THREADS=1", "TF_NUM_INTRAOP_THREADS=1", "TF_NUM_INTEROP_THREADS=1",
     "PYTHONHASHSEED=0"});

std::vector<std::string> child_environment() {
    std::vector<std::string> entries(fixed_variables.begin(), fixed_variables.end());
    for (char** inherited = environ; *inherited != nullptr; ++inherited) {
        const std::string_view entry = *inherited;
        const auto begins_entry = [&](std::string_view text) {
            return entry.starts_with(text.substr(0, std::min(text.find('='), text.size()) + 1));
        };
        if (std::ranges::none_of(rank_prefixes, begins_entry) &&
            std::ranges::none_of(fixed_variables, begins_entry)) {
            entries.emplace_back(entry);
        }
    }
    return entries;
}

std::vector<char*> c_strings(std::vector<std::string>& texts) {
    std::vector<char*> pointers(texts.size() + 1);
    std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
    return pointers;
}

int checked(int result) {
    if (result < 0) {
        throw std::system_error(errno, std::generic_category());
    }
    return result;
}

/// Not `fork`, which makes Open MPI warn and some fabrics abort.
pid_t spawn(std::vector<std::string>& command, int socket, int lifeline, int step_file,
            int output) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, output, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&files, socket, child_socket);
    posix_spawn_file_actions_adddup2(&files, lifeline, child_lifeline);
    posix_spawn_file_actions_adddup2(&files, step_file, child_step_file);

    sigset_t stops;  // blocked until the worker has its handlers
    sigemptyset(&stops);
    for (const int stop : {SIGINT, SIGTERM, SIGUSR1}) {
        sigaddset(&stops, stop);
    }
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &stops);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);

    std::vector<std::string> environment = child_environment();
    pid_t pid = 0;
    const int error = posix_spawnp(&pid, command.front().c_str(), &files, &attributes,
                                   c_strings(command).data(), c_strings(environment).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (error != 0) {
        throw std::system_error(error, std::generic_category());
    }
    return pid;
}

std::string describe_end(int status) {
    if (!WIFSIGNALED(status)) {
        return fmt::format("exited with status {}", WEXITSTATUS(status));
    }
    return fmt::format("was killed by signal {} ({}){}", WTERMSIG(status),
                       strsignal(WTERMSIG(status)),
                       WTERMSIG(status) == SIGKILL ? ", as happens when memory runs out" : "");
}

bool is_passing(int error) {
    return error == EAGAIN || error == EINTR;
}

}  // namespace

WorkerEnded::WorkerEnded(int wait_status)
    : std::runtime_error("the Python worker " + describe_end(wait_status)),
      exit_status(WIFEXITED(wait_status) ? std::optional(WEXITSTATUS(wait_status)) : std::nullopt) {
}

WorkerProcess::Descriptor::~Descriptor() {
    if (number_ >= 0) {
        close(number_);
    }
}

void WorkerProcess::Descriptor::adopt(int opened) {
    number_ = checked(fcntl(opened, F_DUPFD_CLOEXEC, child_step_file + 1));
    close(opened);
}

WorkerProcess::WorkerProcess(std::vector<std::string> command) {
    std::array<int, 2> ends{};
    Descriptor far_socket;
    Descriptor far_lifeline;
    checked(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()));
    far_socket.adopt(ends[0]);
    socket_.adopt(ends[1]);
    checked(pipe(ends.data()));
    far_lifeline.adopt(ends[0]);
    lifeline_.adopt(ends[1]);
    checked(pipe(ends.data()));
    output_.adopt(ends[0]);
    far_output_.adopt(ends[1]);
    checked(fcntl(output_.number(), F_SETFL, O_NONBLOCK));
    // The conda package is built for glibc 2.17, which has no function for this call.
    step_file_.adopt(checked(static_cast<int>(syscall(SYS_memfd_create, "bvsweep-step", 0))));
    checked(ftruncate(step_file_.number(), sizeof(std::uint64_t)));
    pid_ = spawn(command, far_socket.number(), far_lifeline.number(), step_file_.number(),
                 far_output_.number());

    // Nothing is ever written to this pipe, so its one event is that this process has ended. That
    // reaches a worker deep in compiled code, and a rank that is itself killed cannot prevent it.
    checked(fcntl(far_lifeline.number(), F_SETOWN, -pid_));
    checked(fcntl(far_lifeline.number(), F_SETSIG, SIGKILL));
    checked(fcntl(far_lifeline.number(), F_SETFL, O_ASYNC));
}

WorkerProcess::~WorkerProcess() {
    kill_and_reap();
}

void WorkerProcess::send(std::span<const std::string_view> parts, const Poll& poll) {
    std::string bytes;
    const auto append_word = [&](std::uint64_t word) {
        bytes.append(reinterpret_cast<const char*>(&word), sizeof word);
    };
    append_word(parts.size());
    for (const std::string_view part : parts) {
        append_word(part.size());
    }
    // Small parts go together, to spare calls. A table is not copied for that.
    for (const std::string_view part : parts) {
        if (part.size() < inbox_.size()) {
            bytes += part;
        } else {
            write(std::exchange(bytes, {}), poll);
            write(part, poll);
        }
    }
    write(bytes, poll);
}

void WorkerProcess::write(std::string_view rest, const Poll& poll) {
    while (!rest.empty()) {
        const ssize_t sent =
            ::send(socket_.number(), rest.data(), rest.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent >= 0) {
            rest.remove_prefix(static_cast<std::size_t>(sent));
        } else if (is_passing(errno)) {
            wait_until_ready(POLLOUT, poll);
        } else {
            report_end();
        }
    }
}

Message WorkerProcess::receive(const Poll& poll) {
    constexpr std::uint64_t most_parts = 16;
    std::uint64_t count = 0;
    read(std::as_writable_bytes(std::span(&count, 1)), poll);
    if (count < 2 || count > most_parts) {
        throw std::runtime_error("something has written to the Python worker's descriptor 3");
    }
    std::vector<std::uint64_t> lengths(count);
    read(std::as_writable_bytes(std::span(lengths)), poll);
    Message message;
    for (const std::uint64_t length : lengths) {
        read(std::as_writable_bytes(std::span(message.emplace_back(length, '\0'))), poll);
    }
    return message;
}

std::size_t WorkerProcess::step() const {
    std::uint64_t stored = 0;
    checked(static_cast<int>(pread(step_file_.number(), &stored, sizeof stored, 0)));
    return stored;
}

void WorkerProcess::let_finish() {
    shutdown(socket_.number(), SHUT_WR);
    static_cast<void>(ends_within(seconds_to_finish));
}

void WorkerProcess::read(std::span<std::byte> bytes, const Poll& poll) {
    while (!bytes.empty()) {
        if (unread_.empty()) {
            wait_until_ready(POLLIN, poll);
            const ssize_t got = recv(socket_.number(), inbox_.data(), inbox_.size(), MSG_DONTWAIT);
            if (got == 0 || (got < 0 && !is_passing(errno))) {
                report_end();
            }
            unread_ = {inbox_.data(), got > 0 ? static_cast<std::size_t>(got) : 0};
        }
        const std::size_t count = std::min(bytes.size(), unread_.size());
        std::copy_n(unread_.begin(), count, bytes.begin());
        unread_ = unread_.subspan(count);
        bytes = bytes.subspan(count);
    }
}

void WorkerProcess::pass_on_output() const {
    std::array<char, 1U << 16U> text;  // all that a pipe holds
    if (const ssize_t got = ::read(output_.number(), text.data(), text.size()); got > 0) {
        // Standard output is for the program's results alone.
        static_cast<void>(std::fwrite(text.data(), 1, static_cast<std::size_t>(got), stderr));
    }
}

void WorkerProcess::wait_until_ready(short events, const Poll& poll) {
    std::array<pollfd, 2> watched{{{socket_.number(), events, 0}, {output_.number(), POLLIN, 0}}};
    for (;;) {
        const bool has_event =
            ::poll(watched.data(), watched.size(), milliseconds_between_polls) > 0;
        if (has_event && watched[1].revents != 0) {
            pass_on_output();
        }
        if (has_event && watched[0].revents != 0) {
            return;
        }
        poll();
        // A process that the worker has forked may still hold the socket open.
        if (ends_within(0) && ::poll(watched.data(), 1, 0) <= 0) {
            report_end();
        }
    }
}

bool WorkerProcess::ends_within(double seconds) const {
    for (const Stopwatch watch;; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
        pass_on_output();
        // It is left unreaped, so that no other process can take its group's number.
        siginfo_t ended{};
        if (waitid(P_PID, static_cast<id_t>(pid_), &ended, WEXITED | WNOHANG | WNOWAIT) != 0 ||
            ended.si_pid != 0) {
            return true;
        }
        if (watch.seconds() >= seconds) {
            return false;
        }
    }
}

void WorkerProcess::report_end() {
    if (!ends_within(seconds_to_finish)) {
        throw std::runtime_error("something has closed the Python worker's descriptor 3");
    }
    throw WorkerEnded(kill_and_reap());
}

int WorkerProcess::kill_and_reap() {
    int status = 0;
    if (pid_ <= 0) {
        return status;
    }
    const pid_t group = std::exchange(pid_, 0);
    kill(group, SIGKILL);
    // Python's clean-up processes ignore this, and empty /dev/shm once the others have ended.
    kill(-group, SIGTERM);
    waitpid(group, &status, 0);
    for (const Stopwatch watch; kill(-group, 0) == 0;) {
        if (watch.seconds() > seconds_to_finish) {
            kill(-group, SIGKILL);
            break;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    pass_on_output();
    return status;
}

}  // namespace bvsweep
