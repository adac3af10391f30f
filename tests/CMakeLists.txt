file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS unit/*.cpp)
list(FILTER unit_sources EXCLUDE REGEX "/main\\.cpp$")
# As a target of their own, the cases need not wait until the modules are compiled.
add_library(unit_cases OBJECT ${unit_sources})
target_include_directories(unit_cases PRIVATE unit)
target_link_libraries(unit_cases PRIVATE bvsweep_common Catch2::Catch2 Eigen3::Eigen)
if(NOT CMAKE_BUILD_TYPE STREQUAL Debug)
  target_compile_options(unit_cases PRIVATE -O1) # halves their build time
endif()

add_executable(unit_tests)
target_link_libraries(unit_tests PRIVATE unit_cases bvsweep_modules)
if(TARGET Catch2::Catch2WithMain)
  target_link_libraries(unit_tests PRIVATE Catch2::Catch2WithMain)
else() # Catch2 2 may come as headers alone
  target_sources(unit_tests PRIVATE unit/main.cpp)
endif()
add_test(NAME unit COMMAND unit_tests "~[calibration]")
add_test(NAME calibration COMMAND unit_tests "[calibration]")

# Built by `cmake --build build --target benchmarks`, for this very processor, as a peer would be.
add_executable(eigen_peer EXCLUDE_FROM_ALL benchmarks/eigen_peer.cpp)
target_link_libraries(eigen_peer PRIVATE Eigen3::Eigen)
add_executable(peak EXCLUDE_FROM_ALL benchmarks/peak.cpp)
target_include_directories(peak PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_include_directories(peak SYSTEM PRIVATE "${XSIMD_INCLUDE_DIR}")
target_compile_options(eigen_peer PRIVATE -march=native)
# xsimd 8 does not compile with AVX-512 DQ.
target_compile_options(peak PRIVATE -march=native -ffp-contract=fast
  $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-mno-avx512dq -mno-avx512bw -mno-avx512cd>)
add_custom_target(benchmarks DEPENDS bvsweep eigen_peer peak)
