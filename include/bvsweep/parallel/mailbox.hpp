#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>

#include "bvsweep/parallel/world.hpp"

namespace bvsweep {

/// Small messages between ranks, which never wait for the other side. Those from one rank to
/// another arrive in order. All must have been received before the mailboxes go.
class Mailbox {
public:
    /// A message is received only from the mailbox of the same `channel`.
    Mailbox(const World& world, int channel);
    ~Mailbox();
    Mailbox(const Mailbox&) = delete;
    Mailbox& operator=(const Mailbox&) = delete;

    template <class Plain>
    void send(std::size_t rank, const Plain& message) {
        send_bytes(rank, std::as_bytes(std::span(&message, 1)));
    }

    template <class Plain>
    std::optional<Plain> receive() {
        Plain message;
        const bool has_come = receive_bytes(std::as_writable_bytes(std::span(&message, 1)));
        return has_come ? std::optional(message) : std::nullopt;
    }

private:
    void send_bytes(std::size_t rank, std::span<const std::byte> bytes);
    bool receive_bytes(std::span<std::byte> bytes);

    struct Queues;
    const World& world_;
    int channel_;
    std::unique_ptr<Queues> queues_;
};

}  // namespace bvsweep
