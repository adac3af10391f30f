#pragma once

#include <sys/types.h>

#include <cstddef>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "bvsweep/core/errors.hpp"

namespace bvsweep {

/// The parts of a message, each a text or the bytes of an array of doubles.
using Message = std::vector<std::string>;

/// The worker has ended in the middle of a conversation.
class WorkerEnded : public std::runtime_error {
public:
    explicit WorkerEnded(int wait_status);

    std::optional<int> exit_status;  ///< none if a signal killed it
};

/// A child process that exchanges messages on its descriptor 3. Nothing of its process group
/// outlives this object or this process, however that ends.
class WorkerProcess {
public:
    /// The first word is looked up in the PATH. Throws `std::system_error` if it cannot be started.
    explicit WorkerProcess(std::vector<std::string> command);
    ~WorkerProcess();
    WorkerProcess(const WorkerProcess&) = delete;
    WorkerProcess& operator=(const WorkerProcess&) = delete;

    /// Both call `poll` while they wait, and throw `WorkerEnded`.
    void send(std::span<const std::string_view> parts, const Poll& poll);
    Message receive(const Poll& poll);

    /// The number that the child last stored in the memory of its descriptor 5.
    [[nodiscard]] std::size_t step() const;

    /// Hangs up, and gives the process a moment to end in good order.
    void let_finish();

private:
    class Descriptor {
    public:
        Descriptor() = default;
        ~Descriptor();
        Descriptor(const Descriptor&) = delete;
        Descriptor& operator=(const Descriptor&) = delete;

        /// Takes `opened` over, under a number above those that the child's ends are given.
        void adopt(int opened);
        [[nodiscard]] int number() const { return number_; }

    private:
        int number_ = -1;
    };

    void write(std::string_view rest, const Poll& poll);
    void read(std::span<std::byte> bytes, const Poll& poll);
    void pass_on_output() const;
    void wait_until_ready(short events, const Poll& poll);
    [[nodiscard]] bool ends_within(double seconds) const;
    [[noreturn]] void report_end();
    int kill_and_reap();

    Descriptor socket_;
    Descriptor lifeline_;  ///< when it closes, the kernel kills the child's process group
    Descriptor step_file_;
    /// What the child prints. It does not get our standard error, since a launcher waits for every
    /// process that holds that, even one that has left the group.
    Descriptor output_;
    Descriptor far_output_;  ///< kept open, so that `output_` is ready only if there is text
    pid_t pid_ = 0;
    std::vector<std::byte> inbox_ = std::vector<std::byte>(1U << 16U);  ///< most answers fit whole
    std::span<const std::byte> unread_;
};

}  // namespace bvsweep
