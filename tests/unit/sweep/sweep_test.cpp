#include <algorithm>

#include "bvsweep/state/coverage.hpp"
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
            CHECK(tile.wide == (study.features(k) >= study.samples[tile.n]));
            for (std::size_t lambda = tile.lambdas.begin; lambda < tile.lambdas.end; ++lambda) {
                ++visits[study.grid.index({0, tile.n, 0, k, lambda})];
            }
        }
    }
    CHECK(visits == std::vector(visits.size(), 1));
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
