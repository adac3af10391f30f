#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "bvsweep/problem/problem.hpp"

namespace bvsweep {

/// Of f − c, (f − c)² and the squared noise scale, where c is a typical value of the truth f.
using Integrals = std::array<double, 3>;

/// Integrals, with how far each may be off.
struct Measured {
    Integrals values{};
    Integrals errors{};

    void add(const Measured& other, double sign = 1);

    /// What each integral is compared with. That of f − c may vanish by chance.
    [[nodiscard]] Integrals scale() const;
};

/// A Gauss rule on one stretch of a single input. The weights include the density.
struct Panel {
    static constexpr std::size_t order = 16;

    Interval span;
    std::array<double, order> nodes{};
    std::array<double, order> weights{};
    Measured integrals;  ///< whose errors are those of rounding in x and f alone
};

/// A closer look at a stretch, which includes its ends.
struct Probe {
    Interval span;
    Measured integrals;
    /// How far the polynomial through the nodes misses the ends, times the stretch's probability.
    /// No jump escapes this, as it can a comparison of two Gauss rules.
    Integrals misfits{};
    bool is_finite = true;  ///< if not, the integrals leave some nodes out
};

/// The truth and the noise scale under a uniform or normal input.
class Integrand {
public:
    /// Past this many deviations the normal density underflows.
    static constexpr double farthest = 37;

    Integrand(const Problem& problem, const Distribution& distribution);

    /// Refuses a formula that is not finite where a draw could fall.
    Panel integrate(Interval span);
    Probe probe(Interval span);

    [[nodiscard]] const Distribution& distribution() const { return distribution_; }
    [[nodiscard]] bool is_normal() const {
        return distribution_.kind == Distribution::Kind::normal;
    }
    /// From the mean, in standard deviations; 0 for a uniform input.
    [[nodiscard]] double distance(double x) const;

private:
    [[nodiscard]] double density(double x) const;
    [[nodiscard]] Panel lay_out(Interval span) const;
    [[nodiscard]] Measured at_point(double truth, double noise_scale) const;

    const Problem& problem_;
    Distribution distribution_;
    double typical_ = 0;
    std::vector<double> scratch_;
};

/// Whether `span` is too narrow to bisect, in a range of `full_width`.
bool is_sliver(Interval span, double full_width);

}  // namespace bvsweep
