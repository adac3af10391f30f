#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <memory>
#include <set>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/study/settings.hpp"
#include "bvsweep/worker/process.hpp"

namespace bvsweep {

/// The user's code has failed, or has ended the worker. The text is one line, perhaps followed by a
/// traceback.
class PythonError : public std::runtime_error {
public:
    explicit PythonError(const std::string& text, std::size_t step_reached = 0)
        : std::runtime_error(text), step(step_reached) {}

    std::size_t step;  ///< in a request for several fits, the one that failed
};

/// The texts that Python has raised, each with its step: in a request for several fits, which one.
using WorkerWarnings = std::set<std::pair<std::size_t, std::string>>;

/// What one rank reads for all, since other nodes may have neither the variable nor the file.
struct WorkerSetup {
    std::string python;   ///< of --python or BVSWEEP_PYTHON; empty if neither is given
    std::string objects;  ///< the bytes of --python-objects
};

/// Throws `InputError`.
WorkerSetup read_worker_setup(const Settings& settings);

/// The Python process of one model on this rank, which serves its truth too. It starts with the
/// first request. Only `run` makes a `Worker`, so no other command can evaluate anything.
/// The package's worker/__init__.py lists the requests.
class Worker {
public:
    using Request = std::initializer_list<std::string_view>;

    /// `study_file` may be empty. `signalled` tells whether a stop signal has come.
    Worker(Settings settings, WorkerSetup setup, const std::filesystem::path& study_file,
           std::function<bool()> signalled);
    ~Worker();
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;

    /// The one that was made or chosen last.
    static Worker& of_this_rank();
    void choose();

    /// The parts of the answer. Throws `PythonError`, or `InputError` if no Python can be started.
    /// If `poll` throws the process is killed, and the next request starts another.
    Message ask(Request request, const Poll& poll, WorkerWarnings& warnings);

    /// Gives every process the request `table` with these parts, if there are any. It must come
    /// before all other requests.
    void set_table(Message parts);

    /// A request whose effect lasts: it is made once of each process.
    void define(Request request, const Poll& poll, WorkerWarnings& warnings);

    /// During a request for several fits, the one in hand.
    [[nodiscard]] std::size_t step() const { return process_ ? process_->step() : 0; }

    /// The versions of Python and of the packages that the user's code has loaded or names, when
    /// this is first asked after a definition. Later imports depend on the fits that a rank gets.
    const std::string& versions(const Poll& poll);

    /// For a caller that has no `Poll`. It ends a request that is still busy well after a signal.
    [[nodiscard]] Poll patient_poll() const;

    /// For the requests that are no fits. How many those are depends on the ranks.
    WorkerWarnings& uncounted_warnings() { return uncounted_warnings_; }

private:
    void start(const Poll& poll);
    Message exchange(std::span<const std::string_view> request, const Poll& poll,
                     WorkerWarnings& warnings);

    Settings settings_;
    std::function<bool()> signalled_;
    WorkerWarnings uncounted_warnings_;
    std::string named_python_;
    std::vector<Message> definitions_;
    std::unique_ptr<WorkerProcess> process_;
    std::string versions_;
};

/// Numbers as a part of a message.
inline std::string_view as_part(const double* values, std::size_t count) {
    return {reinterpret_cast<const char*>(values), count * sizeof(double)};
}

/// Copies the one part of `answer`, which must be of just this size.
void read_numbers(const Message& answer, std::span<double> out);

}  // namespace bvsweep
