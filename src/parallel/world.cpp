#include "bvsweep/parallel/world.hpp"

#include <mpi.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include "bvsweep/core/clock.hpp"
#include "bvsweep/core/errors.hpp"
#include "bvsweep/parallel/communicator.hpp"
#include "bvsweep/parallel/launcher.hpp"

namespace bvsweep {
namespace {

MPI_Comm run_ranks = MPI_COMM_NULL;

/// Calls `send(data, count)` in pieces, since MPI counts in int.
template <class Value, class Send>
void in_messages(std::span<Value> values, Send send) {
    constexpr std::size_t most = std::size_t{1} << 24U;
    for (std::size_t at = 0; at < values.size(); at += most) {
        send(values.data() + at, static_cast<int>(std::min(most, values.size() - at)));
    }
}

std::size_t count_ranks(MPI_Comm ranks) {
    int size = 0;
    MPI_Comm_size(ranks, &size);
    return static_cast<std::size_t>(size);
}

/// The tasks of one launch may each have been given a study or a shard of their own.
MPI_Comm ranks_with_the_same_arguments() {
    std::ifstream command_line("/proc/self/cmdline");
    std::string arguments;
    std::getline(command_line, arguments, '\0');  // the program's path may differ between nodes
    arguments.assign(std::istreambuf_iterator<char>(command_line), {});
    const std::uint64_t hash = std::hash<std::string>()(arguments);
    // One split tells only 31 bits apart, which are too few for thousands of tasks.
    MPI_Comm similar = MPI_COMM_NULL;
    MPI_Comm same = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, static_cast<int>(hash >> 33U), 0, &similar);
    MPI_Comm_split(similar, static_cast<int>(hash & 0x7FFFFFFFU), 0, &same);
    MPI_Comm_free(&similar);
    return same;
}

}  // namespace

MPI_Comm world_communicator() {
    return run_ranks;
}

void complete(const std::function<void(MPI_Request*)>& start, double seconds_awake) {
    MPI_Request request = MPI_REQUEST_NULL;
    start(&request);
    const Stopwatch waiting;
    // Naps, since Linux holds a process back for long if it keeps yielding a busy core.
    constexpr double seconds_between_naps = 1e-4;
    double next_nap = seconds_between_naps;
    for (int is_done = 0; MPI_Test(&request, &is_done, MPI_STATUS_IGNORE), is_done == 0;) {
        if (const double seconds = waiting.seconds(); seconds >= seconds_awake) {
            std::this_thread::sleep_for(std::chrono::duration<double>(std::min(seconds / 8, 1e-3)));
        } else if (seconds >= next_nap) {
            std::this_thread::sleep_for(std::chrono::microseconds(1));
            next_nap = waiting.seconds() + seconds_between_naps;
        }
    }
}

World::World() {
    if (!launch_from_environment()) {
        forget_launch();  // or MPI would look for the other tasks of a step that it is not part of
        // Alone, Open MPI would start a daemon and probe the network, which takes ten times longer
        // and fails on a machine without ssh. A user's own settings are kept.
        setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
        // All such processes are job 0, and would remove one another's session folder.
        setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
        setenv("OMPI_MCA_pml", "ob1", 0);
        setenv("OMPI_MCA_btl", "self", 0);
    }
    // On shared cores Open MPI would give up the core at every look for a message, so a rank that
    // looks between its fits would hardly fit at all. `complete` naps where a rank does wait.
    setenv("OMPI_MCA_mpi_yield_when_idle", "0", 1);
    MPI_Init(nullptr, nullptr);
    run_ranks = ranks_with_the_same_arguments();
    int rank = 0;
    MPI_Comm_rank(run_ranks, &rank);
    rank_ = static_cast<std::size_t>(rank);
    size_ = count_ranks(run_ranks);
    if (size_ < count_ranks(MPI_COMM_WORLD)) {
        forget_launch();  // whose size is not that of this run
    }
}

World::~World() {
    MPI_Comm_free(&run_ranks);
    MPI_Finalize();
}

std::size_t World::ranks_on_this_node() const {
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(run_ranks, MPI_COMM_TYPE_SHARED, static_cast<int>(rank_), MPI_INFO_NULL,
                        &node);
    const std::size_t size = count_ranks(node);
    MPI_Comm_free(&node);
    return size;
}

void World::together(const std::function<void()>& step) const {
    enum class Outcome { fine, bad_input, interrupted, failed };
    Outcome outcome = Outcome::fine;
    std::string message;
    try {
        step();
    } catch (const InputError& error) {
        outcome = Outcome::bad_input;
        message = error.what();
    } catch (const Interrupted&) {
        outcome = Outcome::interrupted;
    } catch (const std::exception& error) {
        outcome = Outcome::failed;
        message =
            describe_failure(error) + (size_ > 1 ? " (rank " + std::to_string(rank_) + ")" : "");
    }
    const std::size_t first = minimum(outcome == Outcome::fine ? size_ : rank_);
    if (first == size_) {
        return;
    }
    share_value(outcome, first);
    share(message, first);
    if (outcome == Outcome::bad_input) {
        throw InputError(message);
    }
    if (outcome == Outcome::interrupted) {
        throw Interrupted();
    }
    throw SharedFailure(message);
}

void World::on_root(const std::function<void()>& step) const {
    together([&] {
        if (is_root()) {
            step();
        }
    });
}

void World::share_bytes(std::span<std::byte> bytes, std::size_t from) const {
    in_messages(bytes, [&](std::byte* data, int count) {
        complete([&](MPI_Request* request) {
            MPI_Ibcast(data, count, MPI_BYTE, static_cast<int>(from), run_ranks, request);
        });
    });
}

std::size_t World::minimum(std::size_t value) const {
    auto least = static_cast<std::int64_t>(value);
    // Here the others wait while one rank reads a table or writes the result.
    constexpr double seconds_awake = 1e-3;
    complete(
        [&](MPI_Request* request) {
            MPI_Iallreduce(MPI_IN_PLACE, &least, 1, MPI_INT64_T, MPI_MIN, run_ranks, request);
        },
        seconds_awake);
    return static_cast<std::size_t>(least);
}

void World::maximum_everywhere(std::span<std::int32_t> values) const {
    in_messages(values, [](std::int32_t* data, int count) {
        complete([&](MPI_Request* request) {
            MPI_Iallreduce(MPI_IN_PLACE, data, count, MPI_INT32_T, MPI_MAX, run_ranks, request);
        });
    });
}

void World::sum_on(std::size_t owner, std::span<std::int64_t> values) const {
    in_messages(values, [&](std::int64_t* data, int count) {
        // MPICH 4.0 and 4.1 crash in a reduction in place to any rank but 0 (pmodels/mpich 6540).
        const std::vector<std::int64_t> own(data, data + count);
        complete([&](MPI_Request* request) {
            MPI_Ireduce(own.data(), data, count, MPI_INT64_T, MPI_SUM, static_cast<int>(owner),
                        run_ranks, request);
        });
    });
}

void World::abort(int status) const {
    if (size_ > 1) {
        MPI_Abort(MPI_COMM_WORLD, status);
    }
    std::_Exit(status);
}

}  // namespace bvsweep
