# Sets `launcher` to the mpiexec of the MPI that was found, for `bvsweep run --ranks`.
#
# FindMPI's own choice is the first on the PATH. Where several MPIs share a folder, as in Debian,
# that may be another's, now or after the next installation. So the compiler wrapper's links are
# followed to a name such as mpicxx.mpich, and the launcher is the one beside it with that ending.
set(BVSWEEP_MPIEXEC "" CACHE FILEPATH "The launcher for --ranks, if not the one of the MPI's compiler")

set(launcher "${MPIEXEC_EXECUTABLE}")
find_program(wrapper NAMES "${MPI_CXX_COMPILER}" NO_CACHE)
while(EXISTS "${wrapper}")
  cmake_path(GET wrapper PARENT_PATH folder)
  cmake_path(GET wrapper EXTENSION ending)
  if(EXISTS "${folder}/mpiexec${ending}")
    set(launcher "${folder}/mpiexec${ending}")
  endif()
  if(ending OR NOT IS_SYMLINK "${wrapper}")
    break()
  endif()
  file(READ_SYMLINK "${wrapper}" wrapper)
  cmake_path(ABSOLUTE_PATH wrapper BASE_DIRECTORY "${folder}")
endwhile()
if(BVSWEEP_MPIEXEC)
  set(launcher "${BVSWEEP_MPIEXEC}")
endif()
