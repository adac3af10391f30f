#pragma once

#include <mpi.h>

#include <cmath>
#include <functional>

namespace bvsweep {

/// The ranks of the `World`, for the files of this module that call MPI themselves.
MPI_Comm world_communicator();

/// Waits for the operation that `start` begins, and meanwhile offers the core to any process that
/// shares it, where MPI's blocking calls would spin. It sleeps once `seconds_awake` have passed,
/// which would slow a long message.
void complete(const std::function<void(MPI_Request*)>& start, double seconds_awake = HUGE_VAL);

}  // namespace bvsweep
