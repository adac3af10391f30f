#include <algorithm>
#include <cmath>
#include <numeric>

#include "bvsweep/state/packing.hpp"
#include "bvsweep/stats/moments.hpp"
#include "bvsweep/stats/tail.hpp"
#include "catch.hpp"
#include "studies.hpp"

using namespace bvsweep;

namespace {

constexpr SumSet usual_sums{Sum::train_loss,  Sum::error,           Sum::points,
                            Sum::coordinates, Sum::error_by_trials, Sum::distances};

const CellLayout& layout() {
    static const auto shared = CellLayout::of({usual_sums});
    return *shared;
}

/// Adds a block in which a fit's one coordinate, and its error, are `values`.
void add_block(CellSums& sums, std::size_t index, std::span<const double> values) {
    const double mean =
        std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
    BlockSummary block;
    block.error.mean = block.train_loss = mean;
    for (const double value : values) {
        block.error.squares += std::pow(value - mean, 2);
        block.error.fourths += std::pow(value - mean, 4);
    }
    block.first_trial = index * layout().shape.blocking.block_trials;
    block.errors = block.distances = values;
    block.mean = {&mean, 1};
    block.spread = block.error;
    block.coordinates = values.data();
    block.batch_stride = 1;
    sums.add(block);
}

std::pair<std::vector<std::int32_t>, std::vector<std::int64_t>> bits_of(const CellSums& sums) {
    std::pair<std::vector<std::int32_t>, std::vector<std::int64_t>> bits;
    sums.append_frame(bits.first);
    sums.append_words(bits.second);
    return bits;
}

}  // namespace

TEST_CASE("any split of the blocks, in any order, merges to the same bits") {
    const int seed = GENERATE(range(0, 40));
    std::mt19937_64 engine = seeded(seed);
    std::uniform_real_distribution<double> decade(-4.0 * seed, 4.0 * seed + 1);
    std::vector<std::vector<double>> blocks(
        30, std::vector<double>(layout().shape.blocking.block_trials));
    CellSums straight(layout());
    for (std::size_t index = 0; index < blocks.size(); ++index) {
        std::generate(blocks[index].begin(), blocks[index].end(),
                      [&] { return std::pow(10, decade(engine)); });
        add_block(straight, index, blocks[index]);
    }
    std::vector<std::size_t> order(blocks.size());
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), engine);
    std::vector<CellSums> parts(12, CellSums(layout()));  // some stay empty
    for (const std::size_t index : order) {
        add_block(parts[engine() % parts.size()], index, blocks[index]);
    }
    for (; parts.size() > 1; parts.pop_back()) {
        parts[engine() % (parts.size() - 1)].take(parts.back());
    }
    CHECK(bits_of(parts.front()) == bits_of(straight));

    CellSums restored(layout());
    restored.assign(bits_of(straight).first, bits_of(straight).second);
    CHECK(bits_of(restored) == bits_of(straight));

    std::vector<std::int64_t> packed;
    pack(straight, packed);
    CellSums unpacked(layout());
    unpack(first_packed(packed), unpacked);
    CHECK(bits_of(unpacked) == bits_of(straight));
    packed.pop_back();
    CHECK_THROWS(first_packed(packed));
    CHECK_THROWS(unpack(packed, unpacked));
}

TEST_CASE("the variance keeps the part between blocks, however far the mean is from zero") {
    const double offset = GENERATE(0.0, 1e8, 1e12);
    std::vector<double> values(43);
    std::iota(values.begin(), values.end(), offset);
    CellSums body(layout());
    CellSums remainder(layout());
    for (std::size_t index = 0; index < 5; ++index) {
        add_block(body, index, std::span(values).subspan(8 * index, 8));
    }
    add_block(remainder, 5, std::span(values).last(3));
    const Moments moments = gather_moments({body, 5, remainder, 3}, layout().coordinates);
    CHECK_THAT(moments.mean[0], WithinRel(offset + 21, 1e-15));
    CHECK_THAT(moments.variance(), WithinRel((43.0 * 43 - 1) / 12, 1e-12));
    CHECK_THAT(mean_error(moments), WithinRel(std::sqrt(44.0 / 12), 1e-12));
}

TEST_CASE("a term that overflows makes the sum infinite") {
    CellSums sums(layout());
    add_block(sums, 0, std::vector(8, 1.0));
    add_block(sums, 1, std::vector(8, HUGE_VAL));
    const CellSums none(layout());
    const Moments moments = gather_moments({sums, 2, none, 0}, layout().error.moments);
    CHECK(std::isinf(moments.mean[0]));
    CHECK(std::isinf(moments.variance()));
}

TEST_CASE("the histogram gives the quantiles and the shape of a Pareto distribution") {
    const double shape = GENERATE(0.1, 0.6, 2.5);
    std::vector<double> values(100'000);
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] =
            std::pow((static_cast<double>(i) + 0.5) / static_cast<double>(values.size()), -shape);
    }
    Histogram histogram;
    histogram.add(values);
    for (const double probability : {0.05, 0.5, 0.95}) {
        CHECK_THAT(histogram.quantile(probability),
                   WithinRel(std::pow(1 - probability, -shape), 0.016));
    }
    CHECK_THAT(estimate_tail(histogram).shape, WithinAbs(shape, 0.01));
}

TEST_CASE("points that are added side by side get the sums of a lone scalar") {
    constexpr std::size_t points = 19;
    std::mt19937_64 engine = seeded(GENERATE(range(0, 5)));
    const auto draw = [&] {
        const double size = std::exp2(std::uniform_real_distribution(-60.0, 60.0)(engine));
        return engine() % 40 == 0 ? HUGE_VAL : size;
    };
    const auto with_points = CellLayout::of({.sums = usual_sums, .points = points});
    CellSums together(*with_points);
    std::vector alone(points, CellSums(layout()));
    const std::vector<double> zeros(8);
    for (std::size_t index = 1; index < 9; ++index) {
        BlockSummary block;
        block.first_trial = 8 * index;
        block.errors = block.distances = zeros;
        block.mean = std::span(zeros).first(1);
        std::vector<PointSummary> summaries(points);
        for (std::size_t point = 0; point < points; ++point) {
            block.error = summaries[point].error = {-draw(), draw(), draw()};
            alone[point].add(block);
        }
        block.points = summaries;
        together.add(block);
    }
    for (std::size_t point = 0; point < points; ++point) {
        for (const auto row : {&MomentRows::mean, &MomentRows::mean_squares, &MomentRows::squares,
                               &MomentRows::fourths}) {
            const DoubleDouble found = together.sum(with_points->points[point].error.*row);
            const DoubleDouble expected = alone[point].sum(layout().error.moments.*row);
            REQUIRE(found.high == expected.high);
            REQUIRE(found.low == expected.low);
        }
    }
}
