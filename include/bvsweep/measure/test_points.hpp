#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <vector>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/measure/quadrature.hpp"
#include "bvsweep/problem/problem.hpp"

namespace bvsweep {

/// A stretch of weighted points, with what a fit is compared to at each.
struct TestChunk {
    std::vector<double> inputs;  ///< `[input * count + i]`
    std::vector<double> targets;
    std::vector<double> noise_scales;
    std::vector<double> weights;
};

/// Points produced on demand, since millions of them in many inputs would not fit in memory.
struct TestPoints {
    std::size_t size = 0;
    std::function<TestChunk(IndexRange)> chunk;  ///< the range begins at a multiple of 4
};

/// Calls `take(chunk, range)` for all the points, in order.
template <class Take>
void for_each_chunk(const TestPoints& points, const Poll& poll, Take take) {
    constexpr std::size_t chunk_size = 512;
    for (std::size_t first = 0; first < points.size; first += chunk_size) {
        poll();
        const IndexRange range{first, std::min(points.size, first + chunk_size)};
        take(points.chunk(range), range);
    }
}

/// Each keeps a reference to `problem`, and refuses a formula that is not finite at a point.
TestPoints weighted_points(const Problem& problem, Quadrature rule);
TestPoints drawn_points(const Problem& problem, const Distribution& distribution, std::size_t size);
TestPoints table_points(const Problem& problem);

}  // namespace bvsweep
