#include "bvsweep/measure/panel.hpp"

#include <algorithm>
#include <boost/math/quadrature/gauss.hpp>
#include <cmath>
#include <limits>
#include <numbers>

#include "bvsweep/study/limits.hpp"

namespace bvsweep {
namespace {

using Gauss = boost::math::quadrature::gauss<double, Panel::order>;

constexpr double rounding = 8 * std::numeric_limits<double>::epsilon();
constexpr double farthest_normal_draw = 8.6;

/// A probe stays just inside its ends, where a jump or a singularity often lies exactly.
constexpr double probed_end = 1 - 1e-9;

/// On [−1, 1]. Nodes i and i ^ 1 mirror each other.
double gauss_node(std::size_t i) {
    return i % 2 == 0 ? -Gauss::abscissa()[i / 2] : Gauss::abscissa()[i / 2];
}

/// Lagrange's weights, which carry values from the nodes to `probed_end`.
std::array<double, Panel::order> extrapolation_weights() {
    std::array<double, Panel::order> weights{};
    for (std::size_t i = 0; i < Panel::order; ++i) {
        weights[i] = 1;
        for (std::size_t j = 0; j < Panel::order; ++j) {
            if (j != i) {
                weights[i] *= (probed_end - gauss_node(j)) / (gauss_node(i) - gauss_node(j));
            }
        }
    }
    return weights;
}

bool is_usable(double truth, double noise_scale) {
    return std::abs(truth) + std::abs(noise_scale) <= limits::magnitude;
}

}  // namespace

void Measured::add(const Measured& other, double sign) {
    for (std::size_t j = 0; j < values.size(); ++j) {
        values[j] += sign * other.values[j];
        errors[j] += sign * other.errors[j];
    }
}

Integrals Measured::scale() const {
    return {std::sqrt(values[1]), values[1], values[2]};
}

bool is_sliver(Interval span, double full_width) {
    return span.width() < std::max(0x1p-52 * full_width, 0x1p-40 * std::abs(span.middle()));
}

Integrand::Integrand(const Problem& problem, const Distribution& distribution)
    : problem_(problem), distribution_(distribution) {
    const double middle = distribution.interval().middle();
    problem.truth({&middle, 1, scalar_math(), scratch_}, &typical_);
    typical_ = std::abs(typical_) <= limits::magnitude ? typical_ : 0;
}

double Integrand::distance(double x) const {
    return is_normal() ? std::abs(x - distribution_.first) / distribution_.second : 0;
}

double Integrand::density(double x) const {
    if (!is_normal()) {
        return 1 / distribution_.interval().width();
    }
    return std::exp(-distance(x) * distance(x) / 2) * std::numbers::inv_sqrtpi /
           (std::numbers::sqrt2 * distribution_.second);
}

Panel Integrand::lay_out(Interval span) const {
    Panel panel;
    panel.span = span;
    for (std::size_t i = 0; i < Panel::order; ++i) {
        panel.nodes[i] = span.middle() + span.width() / 2 * gauss_node(i);
        panel.weights[i] = span.width() / 2 * Gauss::weights()[i / 2] * density(panel.nodes[i]);
    }
    return panel;
}

Measured Integrand::at_point(double truth, double noise_scale) const {
    const double f = truth - typical_;
    const double error = rounding * std::abs(truth);
    return {{f, f * f, noise_scale * noise_scale}, {error, error * (2 * std::abs(f) + error), 0}};
}

Panel Integrand::integrate(Interval span) {
    Panel panel = lay_out(span);
    std::array<double, Panel::order> truth{};
    std::array<double, Panel::order> scale{};
    const Problem::Points points{panel.nodes.data(), Panel::order, scalar_math(), scratch_};
    problem_.truth(points, truth.data());
    problem_.noise_scale(points, scale.data());
    for (std::size_t i = 0; i < Panel::order; ++i) {
        // log(x) under normal:10:1 is a fair study: no draw comes near where it fails.
        if (distance(panel.nodes[i]) > farthest_normal_draw && !is_usable(truth[i], scale[i])) {
            panel.weights[i] = truth[i] = scale[i] = 0;
        }
    }
    problem_.require_finite("truth", points, truth.data());
    problem_.require_finite("noise-scale", points, scale.data());

    const double x_error = rounding * std::abs(span.middle()) / span.width();
    for (std::size_t i = 0; i < Panel::order; ++i) {
        const auto [values, errors] = at_point(truth[i], scale[i]);
        for (std::size_t j = 0; j < values.size(); ++j) {
            panel.integrals.values[j] += panel.weights[i] * values[j];
            panel.integrals.errors[j] +=
                panel.weights[i] * (errors[j] + x_error * std::abs(values[j]));
        }
    }
    return panel;
}

Probe Integrand::probe(Interval span) {
    static const std::array<double, Panel::order> to_end = extrapolation_weights();
    constexpr std::size_t count = Panel::order + 2;  // the nodes, the upper end and the lower
    const Panel panel = lay_out(span);
    std::array<double, count> inputs{};
    std::copy(panel.nodes.begin(), panel.nodes.end(), inputs.begin());
    inputs[Panel::order] = span.middle() + span.width() / 2 * probed_end;
    inputs[Panel::order + 1] = span.middle() - span.width() / 2 * probed_end;
    std::array<double, count> truth{};
    std::array<double, count> scale{};
    const Problem::Points points{inputs.data(), count, scalar_math(), scratch_};
    problem_.truth(points, truth.data());
    problem_.noise_scale(points, scale.data());

    Probe probe;
    probe.span = span;
    std::array<Measured, count> at{};
    for (std::size_t i = 0; i < count; ++i) {
        const bool usable = is_usable(truth[i], scale[i]);
        at[i] = usable ? at_point(truth[i], scale[i]) : Measured{};
        probe.is_finite = probe.is_finite && (usable || i >= Panel::order);
    }
    const double x_error = rounding * std::abs(span.middle()) / span.width();
    for (std::size_t j = 0; j < probe.misfits.size(); ++j) {
        double probability = 0;
        std::array<double, 2> extrapolated{};
        for (std::size_t i = 0; i < Panel::order; ++i) {
            const double change = at[i].values[j] - at[0].values[j];
            probability += panel.weights[i];
            probe.integrals.values[j] += panel.weights[i] * at[i].values[j];
            probe.integrals.errors[j] +=
                panel.weights[i] * (at[i].errors[j] + 4 * x_error * std::abs(change));
            extrapolated[0] += to_end[i] * change;
            extrapolated[1] += to_end[i ^ 1U] * change;
        }
        for (std::size_t end = Panel::order; end < count; ++end) {
            if (is_usable(truth[end], scale[end])) {
                const double change = at[end].values[j] - at[0].values[j];
                probe.misfits[j] +=
                    probability * std::abs(change - extrapolated[end - Panel::order]);
            }
        }
    }
    return probe;
}

}  // namespace bvsweep
