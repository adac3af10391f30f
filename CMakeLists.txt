cmake_minimum_required(VERSION 3.22)
project(bvsweep
  VERSION 2.0.0
  DESCRIPTION "Bias, variance and loss of a model along any of its settings"
  LANGUAGES C CXX) # FindHDF5 needs C

option(BVSWEEP_TESTS "Build the unit tests and the benchmark's peers" OFF)
option(BVSWEEP_WERROR "Treat compiler warnings as errors" OFF)
# Compilers and clang-tidy spend most of their time on the libraries' headers.
option(CMAKE_UNITY_BUILD "Compile each module as one unit" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON) # libraries from modules or conda stay findable

include(cmake/dependencies.cmake)
if(BVSWEEP_TESTS) # first, since they take long to compile
  enable_testing()
  add_subdirectory(tests)
endif()
add_subdirectory(src)
include(cmake/launcher.cmake)
target_compile_definitions(bvsweep_parallel PRIVATE BVSWEEP_MPIEXEC="${launcher}")

if(SKBUILD) # pip puts these folders of a wheel at the top of the environment
  set(CMAKE_INSTALL_BINDIR "${SKBUILD_SCRIPTS_DIR}")
  set(CMAKE_INSTALL_DATAROOTDIR "${SKBUILD_DATA_DIR}/share")
endif()
include(GNUInstallDirs)
install(TARGETS bvsweep)
install(DIRECTORY jobs/studies jobs/slurm
  DESTINATION "${CMAKE_INSTALL_DATADIR}/bvsweep" USE_SOURCE_PERMISSIONS)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_CONTACT "The bvsweep maintainers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
set(CPACK_STRIP_FILES ON)
include(CPack)
