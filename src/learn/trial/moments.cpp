#include "bvsweep/learn/trial/moments.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "bvsweep/core/vectorised.hpp"

namespace bvsweep {

BlockMoments moments_of(std::span<const double> values) {
    BlockMoments moments;
    mean_of_rows(values.data(), values.size(), {&moments.mean, 1});
    for (const double value : values) {
        const double square = (value - moments.mean) * (value - moments.mean);
        moments.squares += square;
        moments.fourths += square * square;
    }
    return moments;
}

BlockMoments spread_of(std::span<const double> distances) {
    return {0, std::accumulate(distances.begin(), distances.end(), 0.0),
            std::inner_product(distances.begin(), distances.end(), distances.begin(), 0.0)};
}

BVSWEEP_VECTORISED double squared_distance(std::span<const double> a, const double* b) {
    return sum_of_terms(a.size(), [&](std::size_t i) { return (a[i] - b[i]) * (a[i] - b[i]); });
}

BVSWEEP_VECTORISED double weighted_sum(std::span<const double> values, const double* weights) {
    return sum_of_terms(values.size(), [&](std::size_t i) { return values[i] * weights[i]; });
}

BVSWEEP_VECTORISED void mean_of_rows(const double* rows, std::size_t count,
                                     std::span<double> mean) {
    std::fill(mean.begin(), mean.end(), 0.0);
    for (std::size_t row = 1; row < count; ++row) {
        for (std::size_t i = 0; i < mean.size(); ++i) {
            mean[i] += rows[row * mean.size() + i] - rows[i];
        }
    }
    const double share = 1 / static_cast<double>(count);
    for (std::size_t i = 0; i < mean.size(); ++i) {
        mean[i] = rows[i] + mean[i] * share;
    }
}

}  // namespace bvsweep
