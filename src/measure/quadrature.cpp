#include "bvsweep/measure/quadrature.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace bvsweep {
namespace {

constexpr std::size_t most_panels = 25'000;

Measured sum_of(const std::vector<Panel>& panels) {
    Measured sums;
    for (const Panel& panel : panels) {
        sums.add(panel.integrals);
    }
    return sums;
}

bool matches(const Measured& found, const Measured& better, const Integrals& scale,
             double tolerance) {
    for (std::size_t j = 0; j < scale.size(); ++j) {
        const double allowed = tolerance * (scale[j] + std::abs(better.values[j])) +
                               found.errors[j] + std::abs(better.errors[j]);
        if (!(std::abs(found.values[j] - better.values[j]) <= allowed)) {
            return false;
        }
    }
    return true;
}

std::vector<double> first_cuts(const Distribution& distribution, const Basis& basis,
                               const Survey* survey) {
    Interval range = distribution.interval();
    double pieces = 16;
    if (distribution.kind == Distribution::Kind::normal) {
        // x^2K times the density peaks at √(2K) deviations.
        double reach = std::ceil(10 + 2 * std::sqrt(static_cast<double>(basis.growth())));
        reach = std::clamp(reach, survey == nullptr ? 0 : survey->reach(), Integrand::farthest);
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

Quadrature rule_of(const std::vector<Panel>& panels) {
    Quadrature rule;
    for (const Panel& panel : panels) {
        for (std::size_t i = 0; i < Panel::order; ++i) {
            if (panel.weights[i] > 0) {
                rule.nodes.push_back(panel.nodes[i]);
                rule.weights.push_back(panel.weights[i]);
            }
        }
    }
    return rule;
}

}  // namespace

std::optional<Quadrature> QuadratureMaker::make(const Basis& basis) {
    Cover found = cover(basis, nullptr);
    const bool tries_again = found.was_surprised && problem_.study().simulation.test_size == 0;
    if (found.panels.empty() && !tries_again) {
        return std::nullopt;
    }
    if (!survey_) {
        survey_.emplace(integrand_, poll_);
    }
    const Measured& total = survey_->total();
    if (!survey_->diverges() &&
        (found.panels.empty() || !matches(sum_of(found.panels), total, total.scale(), 1e-8))) {
        found = cover(basis, &*survey_);
    }
    return found.panels.empty() ? std::nullopt : std::optional(rule_of(found.panels));
}

void QuadratureMaker::check(const Basis& basis) {
    cover(basis, nullptr);
}

QuadratureMaker::Cover QuadratureMaker::cover(const Basis& basis, const Survey* survey) {
    const std::vector<double> cuts = first_cuts(integrand_.distribution(), basis, survey);
    if (cuts.size() > most_panels) {
        return {};
    }
    std::vector<Panel> open;
    for (std::size_t i = cuts.size() - 1; i > 0; --i) {
        open.push_back(integrand_.integrate({cuts[i - 1], cuts[i]}));
    }
    const Integrals scale = (survey == nullptr ? sum_of(open) : survey->total()).scale();
    std::vector<Panel> panels;
    while (!open.empty()) {
        poll_();
        if (panels.size() == most_panels) {
            Measured seen = sum_of(panels);
            seen.add(sum_of(open));
            return {{}, seen.values[1] > 100 * scale[1] || seen.values[2] > 100 * scale[2]};
        }
        const Panel whole = open.back();
        open.pop_back();
        const Panel left = integrand_.integrate({whole.span.low, whole.span.middle()});
        const Panel right = integrand_.integrate({whole.span.middle(), whole.span.high});
        Measured halves = left.integrals;
        halves.add(right.integrals);
        const bool settled =
            matches(whole.integrals, {halves.values}, scale, 1e-13) &&
            (survey == nullptr || matches(whole.integrals, survey->over(whole.span), scale, 1e-11));
        if (settled || is_sliver(whole.span, cuts.back() - cuts.front())) {
            panels.push_back(whole);
        } else {
            open.insert(open.end(), {right, left});
        }
    }
    refuse_poles(panels);
    return {panels};
}

// Bisection chases a pole down to a sliver that still holds a share of the whole integral.
void QuadratureMaker::refuse_poles(const std::vector<Panel>& panels) const {
    const Integrals sums = sum_of(panels).values;
    const double full_width = panels.back().span.high - panels.front().span.low;
    for (const Panel& panel : panels) {
        for (const std::size_t j : {1U, 2U}) {
            if (is_sliver(panel.span, full_width) && panel.span.width() < 1e-4 * full_width &&
                panel.integrals.values[j] > 1e-3 * sums[j]) {
                const double x = panel.span.middle();
                problem_.study().settings.refuse(
                    j == 1 ? "truth" : "noise-scale",
                    fmt::format("it is not finite near x = {:.6g}",
                                std::abs(x) < 1e-12 * full_width ? 0 : x));
            }
        }
    }
}

}  // namespace bvsweep
