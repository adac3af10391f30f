# Finds every dependency, and names all that are missing or too old in one message.
# docs/install.md and environment.yml list the same.

# `package` is the Debian package. The further arguments are cache entries, which are dropped if the
# need is unmet, so that the next run sees a module that has been loaded meanwhile.
set(unmet "")
function(require name least found version package)
  if(found AND NOT version VERSION_LESS least)
    return()
  endif()
  set(problem "not found")
  if(found)
    set(problem "found ${version}")
  endif()
  if(least)
    string(APPEND name " ${least} or later")
  endif()
  set(unmet "${unmet}    ${name}: ${problem} (${package})\n" PARENT_SCOPE)
  foreach(variable IN LISTS ARGN)
    unset(${variable} CACHE)
  endforeach()
endfunction()

# The versions are compared here, as some packages refuse a request for an earlier major version.
macro(require_package name least package)
  find_package(${name} CONFIG QUIET)
  require(${name} ${least} "${${name}_FOUND}" "${${name}_VERSION}" ${package} ${name}_DIR)
endmacro()

# Sets `cached` to the names in the cache that match.
macro(list_cached pattern)
  get_cmake_property(cached CACHE_VARIABLES)
  list(FILTER cached INCLUDE REGEX "${pattern}")
endmacro()

# A compiler from conda must have its environment's headers and libraries, and not the system's.
cmake_path(GET CMAKE_CXX_COMPILER PARENT_PATH compiler_folder)
cmake_path(GET compiler_folder PARENT_PATH compiler_prefix)
if(IS_DIRECTORY "${compiler_prefix}/conda-meta")
  set(ENV{CMAKE_PREFIX_PATH} "$ENV{CMAKE_PREFIX_PATH}:${compiler_prefix}")
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  require(GCC 11 YES ${CMAKE_CXX_COMPILER_VERSION} g++)
else()
  # Other compilers borrow GCC's standard library, which may be older than they are.
  include(CheckCXXSourceCompiles)
  check_cxx_source_compiles("#include <bit>\nint main() { return std::bit_cast<int>(0.0F); }"
    BVSWEEP_HAS_CXX20)
  require("A C++20 library such as GCC 11's" "" "${BVSWEEP_HAS_CXX20}" "" g++ BVSWEEP_HAS_CXX20)
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
list_cached("^MPI")
require(MPI 3.0 "${MPI_CXX_FOUND}" "${MPI_CXX_VERSION}" libopenmpi-dev ${cached})

find_package(HDF5 QUIET COMPONENTS C HL)
list_cached("^HDF5_(C_|DIFF|DIR|hdf5)")
if(HDF5_VERSION MATCHES "^1\\.12\\.") # 1.12.0 lacks H5Pset_file_locking, which 1.10.7 has
  require(HDF5 1.12.1 "${HDF5_FOUND}" "${HDF5_VERSION}" libhdf5-dev ${cached})
else()
  require(HDF5 1.10.7 "${HDF5_FOUND}" "${HDF5_VERSION}" libhdf5-dev ${cached})
endif()

find_package(Boost CONFIG QUIET COMPONENTS program_options)
if(NOT Boost_FOUND) # RHEL 9's Boost has no CMake package
  set(Boost_NO_BOOST_CMAKE ON)
  find_package(Boost MODULE QUIET COMPONENTS program_options)
endif()
list_cached("^(Boost|boost_.*)_(DIR|INCLUDE_DIR|.*LIBRARY_.*)$")
require(Boost 1.74 "${Boost_FOUND}" "${Boost_VERSION}" libboost-program-options-dev ${cached})

require_package(Eigen3 3.4 libeigen3-dev)
require_package(fmt 8.1 libfmt-dev)
require_package(muparser 2.3.3 libmuparser-dev)

find_path(XSIMD_INCLUDE_DIR xsimd/config/xsimd_config.hpp) # Debian's CMake package is broken
if(XSIMD_INCLUDE_DIR)
  file(STRINGS "${XSIMD_INCLUDE_DIR}/xsimd/config/xsimd_config.hpp" xsimd_version
    REGEX "^#define XSIMD_VERSION_")
  string(REGEX MATCHALL "[0-9]+" xsimd_version "${xsimd_version}")
  list(JOIN xsimd_version . xsimd_version)
endif()
require(xsimd 8.1 "${XSIMD_INCLUDE_DIR}" "${xsimd_version}" libxsimd-dev XSIMD_INCLUDE_DIR)

find_package(OpenSSL QUIET COMPONENTS Crypto)
require(OpenSSL "" "${OPENSSL_FOUND}" "" libssl-dev)

find_package(ZLIB QUIET)
require(zlib 1.2.9 "${ZLIB_FOUND}" "${ZLIB_VERSION_STRING}" zlib1g-dev
  ZLIB_INCLUDE_DIR ZLIB_LIBRARY_RELEASE)

# A prefix that holds GNU libiconv, as conda's does, hides the C library's header with its own.
find_file(iconv_header iconv.h NO_CACHE)
if(iconv_header)
  file(STRINGS "${iconv_header}" is_libiconv REGEX "^#define _LIBICONV_VERSION")
  if(is_libiconv)
    set(Iconv_IS_BUILT_IN OFF)
  endif()
endif()
find_package(Iconv QUIET)
require(iconv "" "${Iconv_FOUND}" "" libc6-dev)

if(BVSWEEP_TESTS)
  require_package(Catch2 2.13 catch2) # 2 or 3; tests/unit/catch.hpp covers both
endif()

if(unmet)
  message(FATAL_ERROR
    "bvsweep needs these, each with its Debian package in brackets:\n${unmet}"
    "Load their modules, or name their folders in CMAKE_PREFIX_PATH. Without root, environment.yml "
    "gives them all from conda-forge; see docs/install.md.")
endif()
