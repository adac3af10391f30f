#include "bvsweep/parallel/mailbox.hpp"

#include <algorithm>
#include <deque>
#include <exception>
#include <vector>

#include "bvsweep/parallel/communicator.hpp"

namespace bvsweep {

struct Mailbox::Queues {
    struct Sent {
        std::vector<std::byte> bytes;
        MPI_Request request = MPI_REQUEST_NULL;
    };
    std::deque<Sent> under_way;
    std::deque<std::vector<std::byte>> to_self;
};

Mailbox::Mailbox(const World& world, int channel)
    : world_(world), channel_(channel), queues_(std::make_unique<Queues>()) {}

Mailbox::~Mailbox() {
    for (Queues::Sent& sent : queues_->under_way) {
        if (std::uncaught_exceptions() == 0) {  // or else nobody may be left to receive it
            complete([&](MPI_Request* request) { *request = sent.request; });
        }
    }
}

void Mailbox::send_bytes(std::size_t rank, std::span<const std::byte> bytes) {
    if (rank == world_.rank()) {
        queues_->to_self.emplace_back(bytes.begin(), bytes.end());
        return;
    }
    auto& under_way = queues_->under_way;
    for (int is_done = 1; is_done != 0 && !under_way.empty();) {
        MPI_Test(&under_way.front().request, &is_done, MPI_STATUS_IGNORE);
        if (is_done != 0) {
            under_way.pop_front();
        }
    }
    under_way.push_back({{bytes.begin(), bytes.end()}});
    MPI_Isend(under_way.back().bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE,
              static_cast<int>(rank), channel_, world_communicator(), &under_way.back().request);
}

bool Mailbox::receive_bytes(std::span<std::byte> bytes) {
    if (!queues_->to_self.empty()) {
        std::ranges::copy(queues_->to_self.front(), bytes.begin());
        queues_->to_self.pop_front();
        return true;
    }
    // Open MPI's first probe may only fetch the message that the second one finds.
    for (int probe = 0; probe < 2 && world_.size() > 1; ++probe) {
        int has_come = 0;
        MPI_Status status;
        MPI_Iprobe(MPI_ANY_SOURCE, channel_, world_communicator(), &has_come, &status);
        if (has_come != 0) {
            MPI_Recv(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, status.MPI_SOURCE,
                     channel_, world_communicator(), MPI_STATUS_IGNORE);
            return true;
        }
    }
    return false;
}

}  // namespace bvsweep
