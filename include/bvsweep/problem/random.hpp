#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "bvsweep/core/array_math.hpp"
#include "bvsweep/study/study.hpp"

namespace bvsweep {

/// The numbers are part of what a seed means: never change them.
enum class Purpose : std::uint8_t {
    inputs = 0,
    noise = 1,
    resampling = 2,
    test_points = 3,
    test_split = 4,
    basis = 5,
    learner = 6
};

/// A stretch of the streams of consecutive trials. Draws land in `out[index * lanes + lane]`.
struct Draws {
    Purpose purpose = Purpose::inputs;
    std::size_t channel = 0;  ///< which input, where there are several
    std::size_t first_trial = 0;
    std::size_t lanes = 1;
    std::size_t first = 0;  ///< a multiple of 4
    std::size_t count = 0;
};

/// Philox4x64-10 with the seed as its key and (index / 4, trial, purpose, channel) as its counter,
/// so that a number depends on what it is for and not on what was drawn before it.
class Random {
public:
    Random(std::uint64_t seed, const ArrayMath& math) : seed_(seed), math_(&math) {}

    /// Strictly between 0 and 1.
    void uniform(const Draws& draws, double* out) const;
    void normal(const Draws& draws, double* out);

    /// A grid has `grid_size` points, of which `draws` selects a stretch.
    void inputs(const Distribution& distribution, std::size_t grid_size, const Draws& draws,
                double* out);

    /// With mean 0 and variance 1.
    void noise(const Noise& noise, const Draws& draws, double* out);

private:
    /// Fills `radii_` with log u and `sines_`, `cosines_` from an angle, for `pairs` of uniforms.
    void draw_polar(Draws draws, std::size_t pairs);
    void student(double degrees, Draws draws, double* out);

    std::uint64_t seed_;
    const ArrayMath* math_;
    std::vector<double> uniforms_;
    std::vector<double> radii_;
    std::vector<double> sines_;
    std::vector<double> cosines_;
};

}  // namespace bvsweep
