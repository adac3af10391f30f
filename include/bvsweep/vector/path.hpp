#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <vector>

#include "bvsweep/core/array_math.hpp"

// The files of every folder named `lanes` are compiled once for each instruction set, inside
// `namespace bvsweep::BVSWEEP_PATH`. These two macros let the other code call them:
//
//     BVSWEEP_ON_EVERY_PATH(double norm(std::span<const double> values))
//     const double length = BVSWEEP_OF_PATH(path, norm)(values);
#define BVSWEEP_ON_EVERY_PATH(...) \
    namespace baseline {           \
    __VA_ARGS__;                   \
    }                              \
    namespace avx2 {               \
    __VA_ARGS__;                   \
    }                              \
    namespace avx512 {             \
    __VA_ARGS__;                   \
    }
#ifdef __x86_64__
#define BVSWEEP_OF_PATH(path, name) \
    (std::array{baseline::name, avx2::name, avx512::name}.at((path).index))
#else
#define BVSWEEP_OF_PATH(path, name) (std::array{baseline::name}.at((path).index))
#endif

namespace bvsweep {

/// One of the instruction sets that the program is compiled for.
struct VectorPath {
    std::string_view name;
    std::size_t index;  ///< its place in `available_paths()`
    std::size_t lanes;  ///< doubles in a vector
    ArrayMath math;
};

/// The paths that this processor can run, from the portable one to the fastest.
const std::vector<VectorPath>& available_paths();

/// The position in `available_paths()` of the one that BVSWEEP_ISA names, if it is set.
/// Otherwise that of `preferred` if it is available, or else the last. Throws `InputError`.
std::size_t choose_path(std::string_view preferred = {});

}  // namespace bvsweep
