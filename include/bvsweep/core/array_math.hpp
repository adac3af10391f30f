#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace bvsweep {

/// Faster ways to draw for `lanes` trials side by side, stored `[index][lane]`; see `Random`.
struct LaneDraws {
    std::size_t lanes = 0;
    /// Four rows for each of `blocks` values of the counter's first word. Its second word is the
    /// first lane's trial. May be null.
    void (*uniforms)(std::uint64_t seed, const std::array<std::uint64_t, 4>& counter,
                     std::size_t blocks, double* out) = nullptr;
    /// Turns pairs of rows of uniform numbers into normal ones.
    void (*to_normals)(double* values, std::size_t pairs) = nullptr;
};

/// Elementary functions over arrays. Each vector path supplies its own, so that code outside
/// `fit` runs at vector speed without knowing an instruction set. An output may be the input.
struct ArrayMath {
    using Function = void (*)(const double* in, double* out, std::size_t count);

    Function sin;
    Function cos;
    Function exp;
    Function log;
    Function sqrt;
    void (*sincos)(const double* in, double* sines, double* cosines, std::size_t count);
    /// exp(rate (in − centre)²), for a rate that is not positive.
    void (*bell)(const double* in, double centre, double rate, double* out, std::size_t count);
    /// Adds angles. Each array holds `count` sines and then their cosines.
    void (*rotate)(const double* in, const double* by, double* out, std::size_t count);
    LaneDraws draws = {};
};

/// The C library's functions: for set-up, whose results must not depend on the vector path.
const ArrayMath& scalar_math();

}  // namespace bvsweep
