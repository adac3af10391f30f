add_library(bvsweep_common INTERFACE)
target_include_directories(bvsweep_common INTERFACE "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(bvsweep_common INTERFACE fmt::fmt)
target_compile_options(bvsweep_common INTERFACE
  -Wall -Wextra -Wshadow $<$<BOOL:${BVSWEEP_WERROR}>:-Werror>
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>) # a false alarm in GCC 12's std::string
# Eigen cuts its products to fit the caches, which would tie their rounding to the machine.
target_compile_definitions(bvsweep_common INTERFACE EIGEN_NO_CPUID EIGEN_DEFAULT_L1_CACHE_SIZE=32768
  EIGEN_DEFAULT_L2_CACHE_SIZE=524288 EIGEN_DEFAULT_L3_CACHE_SIZE=4194304)
# The exact sums rely on each operation being rounded as it is written.
add_compile_options(-ffp-contract=off -fno-fast-math)

# A module is compiled as one source. Each costs seconds for the libraries' headers and templates,
# so there are few, and only those named here see each library. They are built in the order in
# which they are added, with the short ones last, so that no core waits at the end.
file(GLOB_RECURSE modules RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS *.cpp)
set(lanes ${modules})
list(FILTER lanes INCLUDE REGEX /lanes/)
list(REMOVE_ITEM modules ${lanes} cli/main.cpp)

# Of an inline function that several objects define, the linker keeps the first. That must be one
# that every processor can run, so the vector paths are linked last, the widest last of all.
add_library(bvsweep_lanes INTERFACE)
add_library(bvsweep_modules INTERFACE)
target_link_libraries(bvsweep_modules INTERFACE bvsweep_common bvsweep_lanes)

# Moves the sources that begin with `pattern` from the list `pool` to the library of that name.
function(add_module name optimisation pool pattern)
  set(sources ${${pool}})
  list(FILTER sources INCLUDE REGEX "^(${pattern})")
  list(REMOVE_ITEM ${pool} ${sources})
  set(${pool} ${${pool}} PARENT_SCOPE)
  add_library(bvsweep_${name} OBJECT ${sources})
  target_compile_options(bvsweep_${name} PRIVATE $<$<CONFIG:Release>:${optimisation}>)
  target_link_libraries(bvsweep_${name} PRIVATE bvsweep_common ${ARGN})
  target_sources(bvsweep_${pool} INTERFACE $<TARGET_OBJECTS:bvsweep_${name}>)
  target_link_libraries(bvsweep_${pool} INTERFACE bvsweep_${name})
endfunction()

function(add_vector_path path)
  add_module(${path}_linear -O3 lanes learn/linear/)
  add_module(${path} -O3 lanes .)
  foreach(target IN ITEMS bvsweep_${path}_linear bvsweep_${path})
    target_include_directories(${target} SYSTEM PRIVATE "${XSIMD_INCLUDE_DIR}")
    # xsimd 8 leaves the fusing of AVX-512 multiply-adds to the compiler.
    target_compile_options(${target} PRIVATE ${ARGN} -ffp-contract=fast)
    if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
      # GCC 12 warns of its own intrinsics.
      target_compile_options(${target} PRIVATE -Wno-uninitialized -Wno-maybe-uninitialized)
    endif()
    target_compile_definitions(${target} PRIVATE BVSWEEP_PATH=${path})
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON)
  endforeach()
endfunction()

add_vector_path(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_vector_path(avx2 -mavx2 -mfma)
  add_vector_path(avx512 -mavx512f -mfma)
endif()

# Where a run spends little of its time, less optimisation spares much of the build's.
add_module(eigen -O2 modules
  "problem/matrix_factor|measure/projection|learn/linear/ridge/(pivoted|refit)" Eigen3::Eigen)
add_module(learn -O3 modules "learn/([^/]*$|trial/|linear/)")
add_module(learners -O3 modules learn/)
add_module(problem -O3 modules problem/ muparser::muparser)
add_module(stats -O3 modules "core/|basis/|stats/|vector/|state/" Boost::headers)
add_module(sweep -O2 modules "measure/|results/|sweep/" Boost::headers)
add_module(table -O2 modules table/ OpenSSL::Crypto ZLIB::ZLIB Iconv::Iconv)
add_module(cli -O1 modules "io/|cli/" Boost::program_options hdf5::hdf5 hdf5::hdf5_hl ZLIB::ZLIB)
add_module(study -O1 modules "study/|worker/")
add_module(parallel -O1 modules parallel/ MPI::MPI_CXX)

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
