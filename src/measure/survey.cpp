#include "bvsweep/measure/survey.hpp"

#include <algorithm>

namespace bvsweep {
namespace {

/// A normal input's cuts crowd where its draws do.
std::vector<double> survey_cuts(const Integrand& integrand) {
    constexpr double pieces = 4099;  // a prime, so that no lean rule has the same cuts
    const Distribution& distribution = integrand.distribution();
    if (!integrand.is_normal()) {
        return even_cuts(distribution.interval(), pieces);
    }
    const double end = std::asinh(Integrand::farthest);
    std::vector<double> cuts = even_cuts({-end, end}, pieces);
    for (double& cut : cuts) {
        cut = distribution.first + distribution.second * std::sinh(cut);
    }
    return cuts;
}

bool is_smooth(const Probe& probe, const Integrals& scale) {
    const auto& [values, errors] = probe.integrals;
    for (std::size_t j = 0; j < scale.size(); ++j) {
        // Extrapolation magnifies rounding sevenfold at each end.
        if (probe.misfits[j] > 1e-12 * (scale[j] + std::abs(values[j])) + 16 * errors[j]) {
            return false;
        }
    }
    return true;
}

}  // namespace

Survey::Survey(Integrand& integrand, const Poll& poll) : integrand_(integrand), sums_(1) {
    constexpr std::size_t most_pieces = 40'000;
    std::vector<double> cuts = survey_cuts(integrand);
    cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
    std::vector<Probe> open;
    Measured first_total;
    for (std::size_t i = cuts.size() - 1; i > 0; --i) {
        poll();
        open.push_back(integrand.probe({cuts[i - 1], cuts[i]}));
        first_total.add(open.back().integrals);
    }
    edges_ = {cuts.front()};
    while (!open.empty()) {
        Probe probe = open.back();
        open.pop_back();
        const Interval span = probe.span;
        if (probe.is_finite && edges_.size() < most_pieces &&
            !is_smooth(probe, first_total.scale()) &&
            !is_sliver(span, cuts.back() - cuts.front())) {
            poll();
            open.push_back(integrand.probe({span.middle(), span.high}));
            open.push_back(integrand.probe({span.low, span.middle()}));
            continue;
        }
        if (probe.is_finite) {
            finite_ = {std::min(finite_.low, span.low), span.high};
        }
        probe.integrals.add({{}, probe.misfits});
        probe.integrals.add(sums_.back());
        edges_.push_back(span.high);
        sums_.push_back(probe.integrals);
    }
}

Measured Survey::below(double x) const {
    x = std::clamp(x, edges_.front(), edges_.back());
    const auto edge = std::upper_bound(edges_.begin(), edges_.end(), x) - 1;
    Measured sum = sums_[static_cast<std::size_t>(edge - edges_.begin())];
    if (x > *edge) {
        const Probe rest = integrand_.probe({*edge, x});
        sum.add(rest.integrals);
    }
    return sum;
}

Measured Survey::over(Interval span) const {
    Measured sum = below(span.high);
    sum.add(below(span.low), -1);
    return sum;
}

bool Survey::holds_share(Interval span, double share) const {
    const Measured part = over(span);
    return part.values[1] > share * total().values[1] + part.errors[1] ||
           part.values[2] > share * total().values[2] + part.errors[2];
}

double Survey::reach() const {
    const double mean = integrand_.distribution().first;
    const double deviation = integrand_.distribution().second;
    int reach = 1;
    while (reach < Integrand::farthest &&
           (holds_share({edges_.front(), mean - reach * deviation}, 1e-13) ||
            holds_share({mean + reach * deviation, edges_.back()}, 1e-13))) {
        ++reach;
    }
    return reach;
}

bool Survey::diverges() const {
    const double deviation = integrand_.distribution().second;
    // A formula that ends among the draws, as sqrt(x) can, is refused elsewhere.
    const auto is_heavy = [&](double end, Interval last_deviation) {
        return integrand_.distance(end) > 8 && holds_share(last_deviation, 1e-6);
    };
    return is_heavy(finite_.low, {finite_.low, finite_.low + deviation}) ||
           is_heavy(finite_.high, {finite_.high - deviation, finite_.high});
}

}  // namespace bvsweep
