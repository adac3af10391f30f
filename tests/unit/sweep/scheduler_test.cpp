#include "bvsweep/sweep/scheduler.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <tuple>

#include "catch.hpp"

using namespace bvsweep;

namespace {

struct Simulated {
    double seconds = 0;
    double busy_seconds = 0;  ///< of all ranks
    std::size_t assignments = 0;
};

/// Plays a schedule on a clock of its own, with each trial of a tile taking its `seconds`, although
/// the plan claims a second for all. Checks each unit against the blocks said to be finished.
/// `steps_done` says how much of an assignment its rank does, before it hands back the rest.
Simulated simulate(
    const Schedule& schedule, const std::vector<double>& seconds, std::size_t ranks,
    const std::function<std::size_t(const Assignment&)>& steps_done = &Assignment::steps) {
    std::vector<TileTime> times(seconds.size(), {1});
    Scheduler scheduler(schedule, times, ranks);
    std::multimap<double, std::tuple<Assignment, std::size_t, double>> running;
    std::vector<std::size_t> units_done(schedule.size());
    Simulated run;
    for (std::size_t finished = 0; finished < schedule.size();) {
        while (running.size() < ranks) {
            const std::optional<Assignment> assignment = scheduler.assign(0.25, run.seconds);
            if (!assignment) {
                break;
            }
            const std::size_t steps = steps_done(*assignment);
            const Assignment done = assignment->cut(steps).first;
            const double length =
                std::accumulate(&seconds[done.tiles.begin], seconds.data() + done.tiles.end, 0.0) *
                static_cast<double>(schedule.trials_before(done.blocks.end) -
                                    schedule.trials_before(done.blocks.begin));
            running.insert({run.seconds + length, {*assignment, steps, length}});
            run.busy_seconds += length;
            ++run.assignments;
        }
        REQUIRE(!running.empty());
        const auto ended = running.extract(running.begin());
        const auto& [assignment, steps, length] = ended.mapped();
        run.seconds = ended.key();
        scheduler.finish(assignment, steps, length);
        const Assignment done = assignment.cut(steps).first;
        for (std::size_t block = done.blocks.begin; block < done.blocks.end; ++block) {
            units_done[block] += done.tiles.size();
        }
        for (; finished < scheduler.finished_blocks(); ++finished) {
            REQUIRE(units_done[finished] == seconds.size());
        }
        if (finished < schedule.size() && units_done[finished] == 0) {
            REQUIRE(scheduler.share_of_next_block() == 0);
        }
    }
    CHECK(running.empty());
    return run;
}

}  // namespace

TEST_CASE("every unit is assigned once, and a block counts as finished only when it is") {
    std::mt19937_64 engine = seeded(GENERATE(range(0, 40)));
    std::uniform_real_distribution<double> exponent(-5, static_cast<double>(engine() % 7) - 4);
    std::vector<double> seconds(1 + engine() % 20);
    std::ranges::generate(seconds, [&] { return std::pow(10, exponent(engine)); });
    const Schedule schedule(Coverage::start({0, 1 + engine() % 3}, 8), 1 + engine() % 900,
                            {0, engine() % 20});
    simulate(schedule, seconds, 1 + engine() % 70);
    simulate(schedule, seconds, 1 + engine() % 70,
             [&](const Assignment& assignment) { return engine() % (assignment.steps() + 1); });
}

TEST_CASE("only the first unfinished block counts as work under way") {
    const Schedule schedule(Coverage::start({}, 2), 6, {});
    std::vector<TileTime> times(4, {1, true});
    Scheduler scheduler(schedule, times, 2);
    const Assignment endless = scheduler.assign(0.25, 0).value();
    while (const std::optional<Assignment> assignment = scheduler.assign(0.25, 0)) {
        scheduler.finish(*assignment, 1, 2);
    }
    CHECK(scheduler.finished_blocks() == 0);
    CHECK(scheduler.share_of_next_block() == 0.75);
    scheduler.finish(endless, 1, 2);
    CHECK(scheduler.finished_blocks() == 3);
}

TEST_CASE("a few dozen trials of a few dozen uneven cells keep 64 ranks busy") {
    std::vector<double> seconds(36);
    for (std::size_t tile = 0; tile < seconds.size(); ++tile) {
        seconds[tile] = std::pow(100, static_cast<double>(tile) / 35);
    }
    const Simulated run = simulate(Schedule(Coverage::start({}, 2), 48, {}), seconds, 64);
    CHECK(run.busy_seconds / (64 * run.seconds) > 0.9);
}

TEST_CASE("quick fits are assigned many at a time") {
    const Simulated run =
        simulate(Schedule(Coverage::start({}, 64), 10'000'000, {}), {1e-5, 3e-5}, 8);
    CHECK(run.busy_seconds / (8 * run.seconds) > 0.99);
    CHECK(run.busy_seconds / static_cast<double>(run.assignments) > 0.1);
}
