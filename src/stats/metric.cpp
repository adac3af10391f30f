#include "bvsweep/stats/metric.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "bvsweep/core/vectorised.hpp"

namespace bvsweep {
namespace {

/// Stands for the logarithm of 0, below that of any double.
constexpr double log_of_zero = -1000;

/// out[i] = `start`, and then `step(out[i], a[c][i], b[c][i])` for each output c in turn.
template <class Step>
void fold_outputs(Outputs a, Outputs b, double start, double* out, Step step) {
    std::fill_n(out, a.points, start);
    for (std::size_t c = 0; c < a.outputs; ++c) {
        const double* const left = a[c];
        const double* const right = b[c];
        for (std::size_t i = 0; i < a.points; ++i) {
            out[i] = step(out[i], left[i], right[i]);
        }
    }
}

void greatest(Outputs values, double* out) {
    fold_outputs(values, values, -HUGE_VAL, out,
                 [](double most, double value, double) { return std::max(most, value); });
}

BVSWEEP_VECTORISED void add_squares(Outputs a, Outputs b, double factor, double* out) {
    fold_outputs(a, b, 0, out,
                 [=](double sum, double x, double y) { return sum + factor * (x - y) * (x - y); });
}

/// start − factor × a·b.
void less_product(Outputs a, Outputs b, double start, double factor, double* out) {
    fold_outputs(a, b, start, out,
                 [=](double sum, double x, double y) { return sum - factor * x * y; });
}

/// The likeliest classes share one vote. Equal shares may differ by the rounding of their sums.
BVSWEEP_VECTORISED void votes(Outputs fit, double /*smoothing*/, const ArrayMath& /*math*/,
                              double* out) {
    constexpr double tie = 1e-10;
    if (fit.outputs == 2) {  // the same, in one pass
        for (std::size_t i = 0; i < fit.points; ++i) {
            const double lead = fit[1][i] - fit[0][i];
            const double second = (lead > tie ? 0.5 : 0.0) + (lead >= -tie ? 0.5 : 0.0);
            out[i] = 1 - second;
            out[fit.points + i] = second;
        }
        return;
    }
    constexpr std::size_t stretch = 256;
    std::array<double, stretch> most;
    std::array<double, stretch> tied;
    for (std::size_t first = 0; first < fit.points; first += stretch) {
        const Outputs part = fit.part(first, std::min(stretch, fit.points - first));
        greatest(part, most.data());
        fold_outputs(part, {most.data(), part.points, part.outputs, 0}, 0, tied.data(),
                     [](double count, double own, double best) {
                         return count + (own >= best - tie ? 1.0 : 0.0);
                     });
        for (std::size_t c = 0; c < fit.outputs; ++c) {
            const double* const own = part[c];
            for (std::size_t i = 0; i < part.points; ++i) {
                out[c * fit.points + first + i] = (own[i] >= most[i] - tie ? 1.0 : 0.0) / tied[i];
            }
        }
    }
}

BVSWEEP_VECTORISED void misses(Outputs truth, Outputs vote, double* out) {
    less_product(truth, vote, 1, 1, out);
}

void one_less_greatest(Outputs shares, double* out) {
    greatest(shares, out);
    std::transform(out, out + shares.points, out, [](double most) { return 1 - most; });
}

void half_gini(Outputs truth, double* out) {
    less_product(truth, truth, 0.5, 0.5, out);
}

void half_squares(Outputs a, Outputs b, double* out) {
    add_squares(a, b, 0.5, out);
}

void entropy(Outputs truth, double* out) {
    fold_outputs(truth, truth, 0, out,
                 [](double sum, double p, double) { return p > 0 ? sum - p * std::log(p) : sum; });
}

BVSWEEP_VECTORISED void logarithms(Outputs fit, double smoothing, const ArrayMath& math,
                                   double* out) {
    const double even = smoothing / static_cast<double>(fit.outputs);
    for (std::size_t c = 0; c < fit.outputs; ++c, out += fit.points) {
        const double* const own = fit[c];
        for (std::size_t i = 0; i < fit.points; ++i) {
            out[i] = std::max((1 - smoothing) * own[i] + even, 1e-305);
        }
        math.log(out, out, fit.points);
        for (std::size_t i = 0; smoothing == 0 && i < fit.points; ++i) {
            out[i] = own[i] > 0 ? out[i] : log_of_zero;
        }
    }
}

BVSWEEP_VECTORISED void cross_entropy(Outputs truth, Outputs logs, double* out) {
    fold_outputs(truth, logs, 0, out, [](double sum, double p, double log) {
        return sum - p * log + (p > 0 && log == log_of_zero ? HUGE_VAL : 0.0);
    });
}

BVSWEEP_VECTORISED void brier_score(Outputs truth, Outputs fit, double* out) {
    fold_outputs(truth, fit, 0.5, out,
                 [](double sum, double p, double q) { return sum + q * (q / 2 - p); });
}

/// What the main prediction loses beyond the best one.
void main_prediction_bias(Outputs truth, Outputs mean, double* out) {
    std::vector<double> main(mean.points * (mean.outputs + 1));
    votes(mean, 0, scalar_math(), main.data());
    misses(truth, {main.data(), mean.points, mean.outputs}, out);
    double* const noise = &main[mean.points * mean.outputs];
    one_less_greatest(truth, noise);
    std::transform(out, out + mean.points, noise, out, std::minus<>());
}

/// KL(p ‖ g), where g is the fits' geometric mean, scaled to sum to 1.
void divergence(Outputs truth, Outputs mean, double* out) {
    greatest(mean, out);
    for (std::size_t i = 0; i < truth.points; ++i) {
        double total = 0;
        double sum = 0;
        for (std::size_t c = 0; c < truth.outputs; ++c) {
            const double log = mean[c][i] - out[i];
            total += std::exp(log);
            sum += truth[c][i] > 0 ? truth[c][i] * (std::log(truth[c][i]) - log) : 0;
        }
        out[i] = sum + std::log(total);
    }
}

// In the order of `MetricKind`. The squared loss of a simulation is split by moments instead.
constexpr std::array<Metric, metric_names.size()> all_metrics{{
    {.loss = [](Outputs truth, Outputs fit, double* out) { add_squares(truth, fit, 1, out); },
     .gap = half_squares},
    {.coordinates = votes,
     .loss = misses,
     .noise = one_less_greatest,
     .bias = main_prediction_bias,
     .has_votes = true},
    {.loss = brier_score,
     .noise = half_gini,
     .bias = half_squares,
     .gap = [](Outputs a, Outputs b, double* out) { add_squares(a, b, 0.25, out); }},
    // A shared vote counts as one that is drawn at random, so the gap is no plain distance.
    {.coordinates = votes,
     .loss = misses,
     .noise = half_gini,
     .bias = half_squares,
     .gap = [](Outputs a, Outputs b, double* out) { less_product(a, b, 0.5, 0.5, out); },
     .has_votes = true},
    {.coordinates = logarithms,
     .loss = cross_entropy,
     .noise = entropy,
     .bias = divergence,
     .range = 1024},
}};

}  // namespace

const Metric& metric_of(MetricKind kind) {
    return all_metrics.at(static_cast<std::size_t>(kind));
}

void disagreement(Outputs mean_votes, double* out) {
    one_less_greatest(mean_votes, out);
}

}  // namespace bvsweep
