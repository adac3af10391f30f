#include "bvsweep/problem/random.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "bvsweep/problem/philox.hpp"

namespace bvsweep {
namespace {

/// (k + 1/2) / 2^52, for the top 52 bits k.
double to_open_unit(std::uint64_t bits) {
    return std::bit_cast<double>((bits >> 12U) | 0x3FF0000000000000U) - open_unit_offset;
}

}  // namespace

void Random::uniform(const Draws& draws, double* out) const {
    const PhiloxKey key{seed_, 0};
    const std::size_t lanes = draws.lanes;
    const auto purpose = static_cast<std::uint64_t>(draws.purpose);
    std::size_t index = 0;
    if (lanes == math_->draws.lanes && math_->draws.uniforms != nullptr) {
        math_->draws.uniforms(seed_, {draws.first / 4, draws.first_trial, purpose, draws.channel},
                              draws.count / 4, out);
        index = draws.count / 4 * 4;
    }
    for (; index < draws.count; index += 4) {
        const std::size_t used = std::min<std::size_t>(4, draws.count - index);
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            const PhiloxBlock counter{(draws.first + index) / 4, draws.first_trial + lane, purpose,
                                      draws.channel};
            const PhiloxBlock bits = philox(counter, key);
            for (std::size_t i = 0; i < 4; ++i) {
                if (i < used) {
                    out[(index + i) * lanes + lane] = to_open_unit(bits[i]);
                }
            }
        }
    }
}

void Random::draw_polar(Draws draws, std::size_t pairs) {
    const std::size_t lanes = draws.lanes;
    const std::size_t size = pairs * lanes;
    draws.count = 2 * pairs;
    uniforms_.resize(2 * size);
    radii_.resize(size);
    sines_.resize(size);
    cosines_.resize(size);
    uniform(draws, uniforms_.data());
    for (std::size_t at = 0; at < size; at += lanes) {
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            radii_[at + lane] = uniforms_[2 * at + lane];
            sines_[at + lane] = 2 * std::numbers::pi * uniforms_[2 * at + lanes + lane];
        }
    }
    math_->log(radii_.data(), radii_.data(), size);
    math_->sincos(sines_.data(), sines_.data(), cosines_.data(), size);
}

// Box and Muller's transform.
void Random::normal(const Draws& draws, double* out) {
    if (draws.lanes == math_->draws.lanes && draws.count % 2 == 0) {
        uniform(draws, out);
        math_->draws.to_normals(out, draws.count / 2);
        return;
    }
    draw_polar(draws, divide_up(draws.count, 2));
    for (double& radius : radii_) {
        radius *= -2;
    }
    math_->sqrt(radii_.data(), radii_.data(), radii_.size());
    const std::size_t lanes = draws.lanes;
    for (std::size_t index = 0; index < draws.count; ++index) {
        const std::size_t at = index / 2 * lanes;
        const double* const waves = index % 2 == 0 ? &cosines_[at] : &sines_[at];
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            out[index * lanes + lane] = radii_[at + lane] * waves[lane];
        }
    }
}

// Bailey's polar method, cos θ √(ν (u^(−2/ν) − 1)), whose variance is ν / (ν − 2).
void Random::student(double degrees, Draws draws, double* out) {
    draws.first *= 2;
    draw_polar(draws, draws.count);
    for (std::size_t i = 0; i < radii_.size(); ++i) {
        out[i] = cosines_[i] * std::sqrt((degrees - 2) * std::expm1(-2 * radii_[i] / degrees));
    }
}

void Random::inputs(const Distribution& distribution, std::size_t grid_size, const Draws& draws,
                    double* out) {
    if (distribution.kind == Distribution::Kind::grid) {
        for (std::size_t index = 0; index < draws.count; ++index) {
            std::fill_n(out + index * draws.lanes, draws.lanes,
                        distribution.interval().step(draws.first + index, grid_size));
        }
        return;
    }
    const bool is_normal = distribution.kind == Distribution::Kind::normal;
    if (is_normal) {
        normal(draws, out);
    } else {
        uniform(draws, out);
    }
    const double offset = distribution.first;
    const double scale = is_normal ? distribution.second : distribution.interval().width();
    if (offset != 0 || scale != 1) {
        std::transform(out, out + draws.count * draws.lanes, out,
                       [=](double draw) { return offset + scale * draw; });
    }
}

void Random::noise(const Noise& noise, const Draws& draws, double* out) {
    const std::size_t size = draws.count * draws.lanes;
    switch (noise.kind) {
        case Noise::Kind::normal: normal(draws, out); break;
        case Noise::Kind::student: student(noise.degrees, draws, out); break;
        case Noise::Kind::uniform:
            uniform(draws, out);
            std::transform(out, out + size, out,
                           [](double u) { return std::numbers::sqrt3 * (2 * u - 1); });
            break;
        case Noise::Kind::laplace:
            uniforms_.resize(size);
            uniform(draws, uniforms_.data());
            std::transform(uniforms_.begin(), uniforms_.end(), out,
                           [](double u) { return 1 - std::abs(2 * u - 1); });
            math_->log(out, out, size);
            for (std::size_t i = 0; i < size; ++i) {
                out[i] = std::copysign(out[i], uniforms_[i] - 0.5) / std::numbers::sqrt2;
            }
            break;
    }
}

}  // namespace bvsweep
