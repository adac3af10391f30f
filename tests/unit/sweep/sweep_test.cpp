#include <algorithm>

#include "bvsweep/state/coverage.hpp"
#include "bvsweep/sweep/schedule.hpp"
#include "catch.hpp"
#include "studies.hpp"

using namespace bvsweep;

TEST_CASE("the tiles cover each cell once") {
    const Study study =
        study_from(GENERATE("samples = 5,20,400\nK = 0:150\nlambda = log:1e-3:10:40",
                            "samples = 10,300\nbasis = gaussian\nK = 5,50,200",
                            "samples = 200\nK = 150:600:50\nlambda = 0,log:1:9:30"));
    std::vector<int> visits(study.grid.size());
    for (const Tile& tile : cut_into_tiles(study, 1)) {
        for (std::size_t k = tile.ks.begin; k < tile.ks.end; ++k) {
            CHECK(tile.wide == (study.features(k) >= study.grid.samples[tile.n]));
            for (std::size_t lambda = tile.lambdas.begin; lambda < tile.lambdas.end; ++lambda) {
                ++visits[study.grid.index({0, tile.n, 0, k, lambda})];
            }
        }
    }
    CHECK(visits == std::vector(visits.size(), 1));
}

TEST_CASE("the shares of a round take every unit once, each near its share of the cost") {
    std::mt19937_64 engine = seeded(GENERATE(range(0, 50)));
    std::uniform_real_distribution<double> fraction(0, 1);
    std::vector<double> tiles(1 + engine() % 9);
    double block_cost = 0;
    for (double& cost : tiles) {
        block_cost += cost = fraction(engine);
    }
    const std::size_t blocks = 1 + engine() % 20;
    std::vector<double> edges(engine() % 70);
    std::generate(edges.begin(), edges.end(), [&] { return fraction(engine); });
    edges.insert(edges.end(), {0, 1});
    std::sort(edges.begin(), edges.end());
    std::size_t next = 0;
    for (std::size_t rank = 0; rank + 1 < edges.size(); ++rank) {
        const Interval share{edges[rank], edges[rank + 1]};
        const IndexRange units = units_in_share(tiles, blocks, share);
        REQUIRE(units.begin == next);
        double cost = 0;
        for (; next < units.end; ++next) {
            cost += tiles[next % tiles.size()];
        }
        CHECK_THAT(cost, WithinAbs(share.width() * static_cast<double>(blocks) * block_cost, 1));
    }
    CHECK(next == blocks * tiles.size());
}

TEST_CASE("shards together do each trial once") {
    const auto goal = GENERATE(as<std::size_t>(), 1, 8, 30, 64, 1001);
    const auto shards = GENERATE(as<std::size_t>(), 1, 3, 200);
    const auto block = GENERATE(as<std::size_t>(), 2, 8, 128);
    std::vector<int> visits(goal);
    for (std::size_t shard = 0; shard < shards; ++shard) {
        Coverage coverage = Coverage::start({shard, shards}, block);
        Groups groups{};
        while (auto run = coverage.next(goal)) {
            run->count = 1;
            for (std::size_t trial = 0; trial < run->trials; ++trial) {
                ++visits.at(run->first * block + trial);
                ++groups.at((run->first * block + trial) % group_count);
            }
            coverage.record(*run);
        }
        CHECK(coverage.is_finished(shard, goal));
        CHECK(coverage.trials() == coverage.share_of(goal));
        CHECK(coverage.group_trials() == groups);
    }
    CHECK(visits == std::vector(goal, 1));
}
