#include "bvsweep/sweep/dealer.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "catch.hpp"

using namespace bvsweep;

namespace {

struct Simulated {
    double seconds = 0;
    double busy_seconds = 0;  ///< of all ranks
    std::size_t deals = 0;
};

/// Plays an agenda on a clock of its own, with each trial of a tile taking its `seconds`, although
/// the plan claims a second for all. Checks each unit against the blocks said to be finished.
Simulated simulate(const Agenda& agenda, const std::vector<double>& seconds, std::size_t ranks) {
    std::vector<TileTime> times(seconds.size(), {1});
    Dealer dealer(agenda, times, ranks);
    std::multimap<double, std::pair<Deal, double>> running;
    std::vector<std::size_t> units_done(agenda.size());
    Simulated run;
    for (std::size_t finished = 0; finished < agenda.size();) {
        while (running.size() < ranks) {
            const std::optional<Deal> deal = dealer.deal(0.25, run.seconds);
            if (!deal) {
                break;
            }
            const double length = std::accumulate(&seconds[deal->tiles.begin],
                                                  seconds.data() + deal->tiles.end, 0.0) *
                                  static_cast<double>(agenda.trials_before(deal->blocks.end) -
                                                      agenda.trials_before(deal->blocks.begin));
            running.insert({run.seconds + length, {*deal, length}});
            run.busy_seconds += length;
            ++run.deals;
        }
        REQUIRE(!running.empty());
        const auto ended = running.extract(running.begin());
        const auto& [deal, length] = ended.mapped();
        run.seconds = ended.key();
        dealer.finish(deal, length);
        for (std::size_t block = deal.blocks.begin; block < deal.blocks.end; ++block) {
            units_done[block] += deal.tiles.size();
        }
        for (; finished < dealer.finished_blocks(); ++finished) {
            REQUIRE(units_done[finished] == seconds.size());
        }
    }
    CHECK(running.empty());
    CHECK_THAT(dealer.finished_share(), WithinAbs(1, 1e-9));
    return run;
}

}  // namespace

TEST_CASE("every unit is dealt once, and a block counts as finished only when it is") {
    std::mt19937_64 engine = seeded(GENERATE(range(0, 40)));
    std::uniform_real_distribution<double> exponent(-5, static_cast<double>(engine() % 7) - 4);
    std::vector<double> seconds(1 + engine() % 20);
    std::ranges::generate(seconds, [&] { return std::pow(10, exponent(engine)); });
    const Agenda agenda(Coverage::start({0, 1 + engine() % 3}, 8), 1 + engine() % 900,
                        {0, engine() % 20});
    simulate(agenda, seconds, 1 + engine() % 70);
}

TEST_CASE("a few dozen trials of a few dozen uneven cells keep 64 ranks busy") {
    std::vector<double> seconds(36);
    for (std::size_t tile = 0; tile < seconds.size(); ++tile) {
        seconds[tile] = std::pow(100, static_cast<double>(tile) / 35);
    }
    const Simulated run = simulate(Agenda(Coverage::start({}, 2), 48, {}), seconds, 64);
    CHECK(run.busy_seconds / (64 * run.seconds) > 0.9);
}

TEST_CASE("quick fits are dealt many at a time") {
    const Simulated run =
        simulate(Agenda(Coverage::start({}, 64), 10'000'000, {}), {1e-5, 3e-5}, 8);
    CHECK(run.busy_seconds / (8 * run.seconds) > 0.99);
    CHECK(run.busy_seconds / static_cast<double>(run.deals) > 0.1);
}
