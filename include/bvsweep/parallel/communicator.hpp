#pragma once

#include <mpi.h>

namespace bvsweep {

/// The ranks of the `World`, for the files of this module that call MPI themselves.
MPI_Comm world_communicator();

}  // namespace bvsweep
