#include "bvsweep/parallel/heartbeat.hpp"

#include "bvsweep/parallel/communicator.hpp"

namespace bvsweep {

struct Heartbeat::Request {
    MPI_Request handle = MPI_REQUEST_NULL;
    Beat sum;
};

Heartbeat::Heartbeat() : request_(std::make_unique<Request>()) {}

Heartbeat::~Heartbeat() = default;

std::optional<Beat> Heartbeat::exchange(const Beat& own) {
    if (request_->handle == MPI_REQUEST_NULL) {
        request_->sum = own;
        MPI_Iallreduce(MPI_IN_PLACE, &request_->sum, sizeof(Beat) / sizeof(double), MPI_DOUBLE,
                       MPI_SUM, world_communicator(), &request_->handle);
    }
    int ready = 0;
    MPI_Test(&request_->handle, &ready, MPI_STATUS_IGNORE);
    return ready != 0 ? std::optional(request_->sum) : std::nullopt;
}

}  // namespace bvsweep
