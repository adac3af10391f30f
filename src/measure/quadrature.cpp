#include "bvsweep/measure/quadrature.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/math/quadrature/gauss.hpp>
#include <cmath>
#include <limits>
#include <numbers>

#include "bvsweep/study/limits.hpp"

namespace bvsweep {
namespace {

constexpr std::size_t order = 16;
constexpr std::size_t most_panels = 25'000;
constexpr double tolerance = 1e-13;
constexpr double epsilon = std::numeric_limits<double>::epsilon();
constexpr double farthest_normal_draw = 8.6;

/// Of f − c, (f − c)² and the squared noise scale, where c is a typical value of f.
using Integrals = std::array<double, 3>;

struct Panel {
    Interval span;
    std::array<double, order> nodes{};
    std::array<double, order> weights{};
    Integrals integrals{};
    Integrals rounding{};  ///< how far rounding in x and f alone can move the integrals
};

class Builder {
public:
    Builder(const Problem& problem, const Distribution& distribution)
        : problem_(problem), distribution_(distribution) {
        const double middle = distribution.interval().middle();
        problem.truth({&middle, 1, scalar_math(), scratch_}, &typical_);
        typical_ = std::abs(typical_) <= limits::magnitude ? typical_ : 0;
    }

    /// False if the panels run out.
    bool cover(const std::vector<double>& cuts) {
        std::vector<Panel> open;
        for (std::size_t i = cuts.size() - 1; i > 0; --i) {
            open.push_back(integrate({cuts[i - 1], cuts[i]}));
        }
        Integrals scale = total(open);
        scale[0] = std::sqrt(scale[1]);
        full_width_ = cuts.back() - cuts.front();
        while (!open.empty() && panels_.size() < most_panels) {
            const Panel whole = open.back();
            open.pop_back();
            const Panel left = integrate({whole.span.low, whole.span.middle()});
            const Panel right = integrate({whole.span.middle(), whole.span.high});
            bool settled = true;
            for (std::size_t j = 0; j < scale.size(); ++j) {
                const double halves = left.integrals[j] + right.integrals[j];
                settled =
                    settled && std::abs(whole.integrals[j] - halves) <=
                                   tolerance * (scale[j] + std::abs(halves)) + whole.rounding[j];
            }
            if (settled || is_sliver(whole)) {
                panels_.push_back(whole);
            } else {
                open.insert(open.end(), {right, left});
            }
        }
        return open.empty();
    }

    /// Bisection chases a pole down to a sliver that still holds a share of the whole integral.
    void refuse_poles() const {
        const Integrals sums = total(panels_);
        for (const Panel& panel : panels_) {
            for (const std::size_t j : {1U, 2U}) {
                if (is_sliver(panel) && panel.span.width() < 1e-4 * full_width_ &&
                    panel.integrals[j] > 1e-3 * sums[j]) {
                    const double x = panel.span.middle();
                    problem_.study().settings.refuse(
                        j == 1 ? "truth" : "noise-scale",
                        fmt::format("it is not finite near x = {:.6g}",
                                    std::abs(x) < 1e-12 * full_width_ ? 0 : x));
                }
            }
        }
    }

    [[nodiscard]] Quadrature rule() const {
        Quadrature rule;
        for (const Panel& panel : panels_) {
            for (std::size_t i = 0; i < order; ++i) {
                if (panel.weights[i] > 0) {
                    rule.nodes.push_back(panel.nodes[i]);
                    rule.weights.push_back(panel.weights[i]);
                }
            }
        }
        return rule;
    }

private:
    static Integrals total(const std::vector<Panel>& panels) {
        Integrals sums{};
        for (const Panel& panel : panels) {
            std::transform(sums.begin(), sums.end(), panel.integrals.begin(), sums.begin(),
                           std::plus<>());
        }
        return sums;
    }

    [[nodiscard]] bool is_sliver(const Panel& panel) const {
        return panel.span.width() <
               std::max(0x1p-52 * full_width_, 0x1p-40 * std::abs(panel.span.middle()));
    }

    /// In standard deviations; 0 for a uniform input.
    [[nodiscard]] double distance(double x) const {
        return distribution_.kind == Distribution::Kind::normal
                   ? std::abs(x - distribution_.first) / distribution_.second
                   : 0;
    }

    [[nodiscard]] double density(double x) const {
        if (distribution_.kind != Distribution::Kind::normal) {
            return 1 / distribution_.interval().width();
        }
        return std::exp(-distance(x) * distance(x) / 2) * std::numbers::inv_sqrtpi /
               (std::numbers::sqrt2 * distribution_.second);
    }

    Panel integrate(Interval span) {
        using Gauss = boost::math::quadrature::gauss<double, order>;
        Panel panel{span};
        for (std::size_t i = 0; i < order; ++i) {
            const double offset = span.width() / 2 * Gauss::abscissa()[i / 2];
            panel.nodes[i] = span.middle() + (i % 2 == 0 ? -offset : offset);
            panel.weights[i] = span.width() / 2 * Gauss::weights()[i / 2] * density(panel.nodes[i]);
        }
        std::array<double, order> truth{};
        std::array<double, order> scale{};
        const Problem::Points points{panel.nodes.data(), order, scalar_math(), scratch_};
        problem_.truth(points, truth.data());
        problem_.noise_scale(points, scale.data());
        for (std::size_t i = 0; i < order; ++i) {
            // log(x) under normal:10:1 is a fair study: no draw comes near where it fails.
            if (distance(panel.nodes[i]) > farthest_normal_draw &&
                !(std::abs(truth[i]) + std::abs(scale[i]) <= limits::magnitude)) {
                panel.weights[i] = truth[i] = scale[i] = 0;
            }
        }
        problem_.require_finite("truth", points, truth.data());
        problem_.require_finite("noise-scale", points, scale.data());

        const double x_error = 8 * epsilon * std::abs(span.middle()) / span.width();
        for (std::size_t i = 0; i < order; ++i) {
            const double f = truth[i] - typical_;
            const double f_error = 8 * epsilon * std::abs(truth[i]);
            const Integrals values{f, f * f, scale[i] * scale[i]};
            const Integrals errors{f_error, f_error * (2 * std::abs(f) + f_error), 0};
            for (std::size_t j = 0; j < values.size(); ++j) {
                panel.integrals[j] += panel.weights[i] * values[j];
                panel.rounding[j] += panel.weights[i] * (errors[j] + x_error * std::abs(values[j]));
            }
        }
        return panel;
    }

    const Problem& problem_;
    Distribution distribution_;
    double typical_ = 0;
    double full_width_ = 0;
    std::vector<Panel> panels_;
    std::vector<double> scratch_;
};

std::vector<double> first_cuts(const Distribution& distribution, const Basis& basis) {
    Interval range = distribution.interval();
    double pieces = 16;
    if (distribution.kind == Distribution::Kind::normal) {
        // x^2K times the density peaks at √(2K) deviations; past 37 the density underflows.
        const double reach =
            std::min(37.0, std::ceil(10 + 2 * std::sqrt(static_cast<double>(basis.growth()))));
        range = {distribution.first - reach * distribution.second,
                 distribution.first + reach * distribution.second};
        pieces = 2 * reach;
    }
    std::vector<double> cuts = even_cuts(range, pieces);
    for (const double cut : basis.quadrature_cuts(range)) {
        if (cut > range.low && cut < range.high) {
            cuts.push_back(cut);
        }
    }
    std::sort(cuts.begin(), cuts.end());
    const auto coincide = [&](double a, double b) { return b - a <= 1e-14 * range.width(); };
    cuts.erase(std::unique(cuts.begin(), cuts.end(), coincide), cuts.end());
    return cuts;
}

}  // namespace

std::optional<Quadrature> build_quadrature(const Problem& problem, const Distribution& distribution,
                                           const Basis& basis) {
    const std::vector<double> cuts = first_cuts(distribution, basis);
    Builder builder(problem, distribution);
    if (cuts.size() > most_panels || !builder.cover(cuts)) {
        return std::nullopt;
    }
    builder.refuse_poles();
    return builder.rule();
}

}  // namespace bvsweep
