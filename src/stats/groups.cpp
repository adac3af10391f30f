#include "bvsweep/stats/groups.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace bvsweep {

Groups group_deviations(const Groups& sums, const Groups& sizes, double population) {
    const double count = std::accumulate(sizes.begin(), sizes.end(), 0.0);
    const double mean = std::accumulate(sums.begin(), sums.end(), 0.0) / count;
    // E Σ (sum − size × mean)² is this many times the variance of one value.
    const double freedom =
        count - std::inner_product(sizes.begin(), sizes.end(), sizes.begin(), 0.0) / count;
    const double scale = freedom > 0 ? 1 / std::sqrt(freedom * population)
                                     : std::numeric_limits<double>::quiet_NaN();
    Groups deviations{};
    for (std::size_t group = 0; group < group_count; ++group) {
        deviations[group] = (sums[group] - sizes[group] * mean) * scale;
    }
    return deviations;
}

double paired_error(const Groups& a, const Groups& b) {
    double squares = 0;
    for (std::size_t group = 0; group < group_count; ++group) {
        squares += (a[group] - b[group]) * (a[group] - b[group]);
    }
    return std::sqrt(squares);
}

}  // namespace bvsweep
