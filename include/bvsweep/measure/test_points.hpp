#pragma once

#include <cstddef>
#include <functional>
#include <vector>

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

/// Each keeps a reference to `problem`, and refuses a formula that is not finite at a point.
TestPoints weighted_points(const Problem& problem, Quadrature rule);
TestPoints drawn_points(const Problem& problem, const Distribution& distribution, std::size_t size);
TestPoints table_points(const Problem& problem);

}  // namespace bvsweep
