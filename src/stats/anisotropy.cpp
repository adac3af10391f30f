#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "bvsweep/stats/moments.hpp"

namespace bvsweep {
namespace {

constexpr double unknown_share = std::numeric_limits<double>::quiet_NaN();

/// Some sampled trials, one after another. The entries are small integers, so their products add
/// up exactly in any order. A trial's scale comes in afterwards.
struct SampledTrials {
    std::vector<double> entries;
    std::vector<double> scales;
};

/// Of the matrix of the trials' inner products.
struct GramSums {
    double trace = 0;
    double diagonal_squares = 0;
    double other_squares = 0;
    double along = 0;  ///< the part of the trace that lies along one direction
};

GramSums gram_sums(const SampledTrials& sample, const std::vector<double>& direction) {
    const std::size_t width = direction.size();
    GramSums sums;
    for (std::size_t i = 0; i < sample.scales.size(); ++i) {
        const double* const own = &sample.entries[i * width];
        const auto times = [&](const double* other, double scale) {
            return std::transform_reduce(own, own + width, other, 0.0) * (sample.scales[i] * scale);
        };
        for (std::size_t j = 0; j < i; ++j) {
            const double product = times(&sample.entries[j * width], sample.scales[j]);
            sums.other_squares += 2 * product * product;
        }
        const double square = times(own, sample.scales[i]);
        const double along = times(direction.data(), 1);
        sums.trace += square;
        sums.diagonal_squares += square * square;
        sums.along += along * along;
    }
    return sums;
}

/// The shorter last block leaves zeros at its end.
SampledTrials sampled_block(const CellTotals& totals, IndexRange trials) {
    const std::size_t width = totals.layout().directions.width;
    SampledTrials sample{std::vector<double>(width * trials.size()), {}};
    double* value = sample.entries.data();
    for (std::size_t trial = trials.begin; trial < trials.end; ++trial) {
        for (std::size_t term = 0; term < width; ++term) {
            *value++ = totals.body.sample(trial, term) + totals.remainder.sample(trial, term);
        }
    }
    while (!sample.entries.empty() && sample.entries.back() == 0) {
        sample.entries.pop_back();
    }
    sample.scales.assign(divide_up(sample.entries.size(), width), 1);
    sample.entries.resize(sample.scales.size() * width);
    return sample;
}

/// Székely and Rizzo's U-centring gives tr C² without bias from centred trials, whatever their
/// distribution.
double concentration(const GramSums& gram, double count) {
    const double squared_trace = gram.trace * gram.trace;
    const double trace_of_square = (gram.other_squares - 2 * gram.diagonal_squares / (count - 2) +
                                    squared_trace / ((count - 1) * (count - 2))) /
                                   (count * (count - 3));
    const double square_of_trace =
        (squared_trace - gram.diagonal_squares) * count / ((count - 1) * (count - 1) * (count - 1));
    return trace_of_square / square_of_trace;
}

/// The difference within each block of two trials is one independent draw of mean zero.
Anisotropy of_pairs(const CellTotals& totals, const std::vector<double>& direction) {
    SampledTrials sample;
    for (std::size_t pair = 0; pair < totals.layout().shape.blocking.sample_trials / 2; ++pair) {
        if (const double scale = totals.body.sample_scale(pair); scale > 0) {
            sample.scales.push_back(scale);
            for (std::size_t term = 0; term < direction.size(); ++term) {
                sample.entries.push_back(totals.body.sample(2 * pair, term));
            }
        }
    }
    if (sample.scales.size() < 2) {
        return {unknown_share, unknown_share};
    }
    const double largest = std::ranges::max(sample.scales);
    for (double& scale : sample.scales) {
        scale /= largest;
    }
    const GramSums gram = gram_sums(sample, direction);
    return {gram.along / gram.trace,
            gram.other_squares / (gram.trace * gram.trace - gram.diagonal_squares)};
}

Anisotropy of_blocks(const CellTotals& totals, const std::vector<double>& direction) {
    const Blocking& blocking = totals.layout().shape.blocking;
    Anisotropy sum{0, 0};
    double weight = 0;
    const std::size_t step = std::min(blocking.block_trials, blocking.sample_trials);
    for (std::size_t first = 0; first < blocking.sample_trials; first += step) {
        const SampledTrials sample = sampled_block(totals, {first, first + step});
        if (const double count = as_double(sample.scales.size()); count >= 4) {
            const GramSums gram = gram_sums(sample, direction);
            sum.along_bias += (count - 1) * gram.along / gram.trace;
            sum.concentration += (count - 1) * concentration(gram, count);
            weight += count - 1;
        }
    }
    return weight == 0 ? Anisotropy{unknown_share, unknown_share}
                       : Anisotropy{sum.along_bias / weight, sum.concentration / weight};
}

/// Folded as the trials are, and of length 1 unless it is zero.
std::vector<double> direction_of(const std::vector<double>& bias, const DirectionWords& words) {
    std::vector<double> direction(words.width);
    for (std::size_t term = 0; term < bias.size(); ++term) {
        direction[term % words.width] += words.folding_sign(term) * bias[term];
    }
    double largest = 0;
    for (const double entry : direction) {
        largest = std::max(largest, std::abs(entry));
    }
    if (largest > 0) {
        double squares = 0;
        for (double& entry : direction) {
            entry /= largest;  // or its square might overflow
            squares += entry * entry;
        }
        for (const double length = std::sqrt(squares); double& entry : direction) {
            entry /= length;
        }
    }
    return direction;
}

}  // namespace

Anisotropy estimate_anisotropy(const CellTotals& totals, const std::vector<double>& bias) {
    const CellLayout& layout = totals.layout();
    if (layout.shape.terms == 1) {
        return {};
    }
    const std::size_t width = layout.directions.width;
    const std::vector<double> direction = direction_of(bias, layout.directions);
    Anisotropy found =
        layout.has_pairs() ? of_pairs(totals, direction) : of_blocks(totals, direction);
    if (std::isnan(found.along_bias)) {
        return {unknown_share, unknown_share};
    }
    // Folding adds about this much to every squared cosine.
    const double even = 1 / static_cast<double>(layout.shape.terms);
    if (const double added = 1 / static_cast<double>(width) - even; added > 0) {
        found = {std::max(found.along_bias - added, even), found.concentration - added};
    }
    found.concentration =
        std::isnan(found.concentration) ? 1 : std::clamp(found.concentration, even, 1.0);
    return found;
}

}  // namespace bvsweep
