add_library(bvsweep_common INTERFACE)
target_include_directories(bvsweep_common INTERFACE "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(bvsweep_common INTERFACE fmt::fmt)
target_compile_options(bvsweep_common INTERFACE
  -Wall -Wextra -Wshadow $<$<BOOL:${BVSWEEP_WERROR}>:-Werror>
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>) # a false alarm in GCC 12's std::string
# The exact sums rely on each operation being rounded as it is written.
add_compile_options(-ffp-contract=off -fno-fast-math)

# A module is the files of one folder. Only the modules named here can see each library.
# bvsweep_modules holds them all, in the order in which they are added.
add_library(bvsweep_modules INTERFACE)
function(add_sources name sources)
  add_library(bvsweep_${name} OBJECT ${sources})
  target_link_libraries(bvsweep_${name} PRIVATE bvsweep_common ${ARGN})
  target_sources(bvsweep_modules INTERFACE $<TARGET_OBJECTS:bvsweep_${name}>)
  target_link_libraries(bvsweep_modules INTERFACE bvsweep_${name} bvsweep_common)
endfunction()

function(add_module name folder)
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_sources(${name} "${sources}" ${ARGN})
endfunction()

# The sources anywhere below a folder: those in `lanes` folders (INCLUDE), or the others (EXCLUDE).
function(find_sources variable folder lanes)
  file(GLOB_RECURSE sources RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS "${folder}/*.cpp")
  list(FILTER sources ${lanes} REGEX "/lanes/")
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

add_module(core core Boost::headers)
add_module(basis basis)
add_module(study study)
include(table/module.cmake)
add_module(worker worker)
add_module(problem problem Eigen3::Eigen muparser::muparser)
add_module(measure measure Boost::headers Eigen3::Eigen)
add_module(stats stats Eigen3::Eigen)
add_module(vector vector)
add_module(learn learn Eigen3::Eigen)
file(GLOB learner_folders CONFIGURE_DEPENDS LIST_DIRECTORIES true learn/*)
list(FILTER learner_folders EXCLUDE REGEX "\\.cpp$")
foreach(folder IN LISTS learner_folders)
  get_filename_component(name "${folder}" NAME)
  find_sources(sources "${folder}" EXCLUDE)
  add_sources(learn_${name} "${sources}" Boost::headers Eigen3::Eigen)
endforeach()
add_module(state state)
add_module(results results)
add_module(parallel parallel MPI::MPI_CXX)
add_module(sweep sweep)
add_module(io io Boost::headers hdf5::hdf5 hdf5::hdf5_hl ZLIB::ZLIB)
add_module(cli cli Boost::program_options)

# Where a run spends little of its time, less optimisation spares much of the build's.
foreach(name IN ITEMS cli io learn_python parallel study worker)
  target_compile_options(bvsweep_${name} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()
foreach(name IN ITEMS measure results sweep table)
  target_compile_options(bvsweep_${name} PRIVATE $<$<CONFIG:Release>:-O2>)
endforeach()

# The vector paths come last, the widest last of all. Of an inline function that several objects
# define the linker keeps the first, which must be one that every processor can run.
function(add_lanes_module name path sources)
  add_sources(${name} "${sources}")
  target_include_directories(bvsweep_${name} SYSTEM PRIVATE "${XSIMD_INCLUDE_DIR}")
  # xsimd 8 leaves the fusing of AVX-512 multiply-adds to the compiler.
  target_compile_options(bvsweep_${name} PRIVATE ${ARGN} -ffp-contract=fast)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # GCC 12 warns of its own intrinsics.
    target_compile_options(bvsweep_${name} PRIVATE -Wno-uninitialized -Wno-maybe-uninitialized)
  endif()
  target_compile_definitions(bvsweep_${name} PRIVATE
    BVSWEEP_PATH=${path})
  set_target_properties(bvsweep_${name} PROPERTIES UNITY_BUILD ON)
endfunction()

function(add_vector_path path)
  foreach(folder IN ITEMS "${CMAKE_CURRENT_SOURCE_DIR}/vector" ${learner_folders})
    get_filename_component(name "${folder}" NAME)
    find_sources(sources "${folder}" INCLUDE)
    if(sources)
      add_lanes_module(${path}_${name} ${path} "${sources}" ${ARGN})
    endif()
  endforeach()
endfunction()

add_vector_path(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_vector_path(avx2 -mavx2 -mfma)
  add_vector_path(avx512 -mavx512f -mfma)
endif()

set(commit unknown)
if(EXISTS "${PROJECT_SOURCE_DIR}/.git/logs/HEAD")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
    "${PROJECT_SOURCE_DIR}/.git/logs/HEAD")
  execute_process(COMMAND git describe --always --dirty
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
set_property(SOURCE core/build_info.cpp PROPERTY COMPILE_DEFINITIONS
  BVSWEEP_VERSION="${PROJECT_VERSION}"
  BVSWEEP_COMMIT="${commit}"
  BVSWEEP_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")

add_executable(bvsweep cli/main.cpp)
target_link_libraries(bvsweep PRIVATE bvsweep_modules)
