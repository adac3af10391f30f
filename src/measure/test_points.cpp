#include "bvsweep/measure/test_points.hpp"

#include <algorithm>

#include "bvsweep/problem/covariance.hpp"
#include "bvsweep/problem/random.hpp"

namespace bvsweep {
namespace {

TestChunk evenly_weighted(std::size_t count, std::size_t dimension, std::size_t total) {
    return {std::vector<double>(count * dimension), std::vector<double>(count),
            std::vector<double>(count), std::vector(count, 1 / static_cast<double>(total))};
}

void evaluate_formulas(const Problem& problem, TestChunk& chunk) {
    std::vector<double> scratch;
    const Problem::Points points{chunk.inputs.data(), chunk.weights.size(), scalar_math(), scratch};
    problem.truth(points, chunk.targets.data());
    problem.require_finite("truth", points, chunk.targets.data());
    problem.noise_scale(points, chunk.noise_scales.data());
    problem.require_finite("noise-scale", points, chunk.noise_scales.data());
}

}  // namespace

TestPoints weighted_points(const Problem& problem, Quadrature rule) {
    const std::size_t size = rule.nodes.size();
    return {size, [&problem, size, rule = std::move(rule)](IndexRange range) {
                TestChunk chunk = evenly_weighted(range.size(), 1, size);
                std::copy_n(rule.nodes.data() + range.begin, range.size(), chunk.inputs.data());
                std::copy_n(rule.weights.data() + range.begin, range.size(), chunk.weights.data());
                evaluate_formulas(problem, chunk);
                return chunk;
            }};
}

TestPoints drawn_points(const Problem& problem, const Distribution& distribution,
                        std::size_t size) {
    return {size, [&problem, distribution, size](IndexRange range) {
                TestChunk chunk = evenly_weighted(range.size(), problem.dimension(), size);
                Random random(problem.study().seed, scalar_math());
                const Draws draws{
                    .purpose = Purpose::test_points, .first = range.begin, .count = range.size()};
                draw_inputs(problem, distribution, size, draws, random, chunk.inputs.data());
                evaluate_formulas(problem, chunk);
                return chunk;
            }};
}

TestPoints table_points(const Problem& problem) {
    const TableRows& table = problem.table();
    return {table.test().size(), [&table](IndexRange range) {
                TestChunk chunk =
                    evenly_weighted(range.size(), table.features, table.test().size());
                for (std::size_t i = 0; i < range.size(); ++i) {
                    const double* const row = table.row(table.test()[range.begin + i]);
                    for (std::size_t d = 0; d < table.features; ++d) {
                        chunk.inputs[d * range.size() + i] = row[d];
                    }
                    chunk.targets[i] = row[table.features];
                }
                return chunk;
            }};
}

}  // namespace bvsweep
