#include "bvsweep/sweep/time_estimate.hpp"

#include <algorithm>
#include <numeric>

#include "bvsweep/core/clock.hpp"
#include "bvsweep/results/surfaces.hpp"
#include "bvsweep/state/packing.hpp"

namespace bvsweep {
namespace {

constexpr double most_seconds = 5;
constexpr double least_seconds = 0.2;

/// 0 to `count` − 1, in an order of which any beginning is spread over all.
std::vector<std::size_t> scattered(std::size_t count) {
    std::vector<std::size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [](std::size_t i) { return i * 0x9E3779B97F4A7C15U; });
    return order;
}

/// The seconds that each tile has taken, over how many units. One that was cut short counts too.
struct Timings {
    std::vector<double> seconds;
    std::vector<double> units;
    std::size_t whole_units = 0;

    [[nodiscard]] double of(std::size_t tile) const {
        return seconds[tile] / std::max(units[tile], 1.0);
    }
};

/// Times `first` for every tile, and then the blocks after it until `seconds` have passed.
Timings time_units(Learners& learners, Unit first, double seconds, std::vector<CellSums>& sums,
                   const Poll& poll) {
    const std::vector<std::size_t> tiles = scattered(learners.plan().tile_costs.size());
    Timings timings{std::vector<double>(tiles.size()), std::vector<double>(tiles.size())};
    const FitReceiver receiver{
        [&](std::size_t cell, const BlockSummary& block) { sums[cell].add(block); }};
    struct OutOfTime : Interrupted {};
    const Stopwatch watch;
    const Poll poll_in_time = [&] {
        poll();
        if (watch.seconds() > most_seconds) {
            throw OutOfTime();
        }
    };
    for (std::size_t& unit = timings.whole_units; unit < tiles.size() || watch.seconds() < seconds;
         ++unit) {
        const std::size_t tile = tiles[unit % tiles.size()];
        const double start = watch.seconds();
        try {
            poll_in_time();
            learners.fit(
                {tile, first.first_trial + unit / tiles.size() * first.trials, first.trials},
                receiver, poll_in_time);
        } catch (const OutOfTime&) {
            timings.seconds[tile] += watch.seconds() - start;
            break;
        }
        timings.seconds[tile] += watch.seconds() - start;
        ++timings.units[tile];
    }
    return timings;
}

/// Derives and packs some of the cells that have been fitted, as a save does with all.
void time_saving(const Study& study, const State& state, TimeEstimate& estimate) {
    constexpr std::size_t most_cells = 1000;
    const Grid& fitted = study.fitted_grid;
    std::vector<std::size_t> cells;
    std::vector<std::int64_t> packed;
    const std::vector<std::size_t> order = scattered(study.grid.size());
    const Stopwatch watch;
    for (const std::size_t cell : order) {
        const std::size_t number = fitted.index(study.grid.cell(cell));
        const CellSums& sums = (state.coverage.blocks() > 0 ? state.body : state.remainder)[number];
        if (cells.size() < most_cells && sums.errors().total() > 0) {
            cells.push_back(cell);
            pack(sums, packed);
        }
    }
    if (!cells.empty()) {
        const double packing = watch.seconds();
        derive_surfaces(study, state, {cells.back()});
        const double making_room = watch.seconds() - packing;  // which is for all cells at once
        derive_surfaces(study, state, cells);
        const double scale = as_double(study.grid.size()) / as_double(cells.size());
        estimate.deriving =
            making_room + scale * std::max(packing, watch.seconds() - 2 * making_room);
        estimate.packed_bytes = scale * as_double(sizeof(std::int64_t) * packed.size());
    }
}

}  // namespace

TimeEstimate estimate_time(const Study& study, Learners& learners, std::size_t goal, State& state,
                           const Poll& poll) {
    const std::vector<double>& costs = learners.plan().tile_costs;
    const std::size_t block = state.blocking.block_trials;
    const std::size_t kept = study.shard.index > 0 ? 0 : std::min(study.kept_fits, study.trials);
    const double blocks =
        as_double(divide_up(state.coverage.share_of(goal), block) + divide_up(kept, block));
    const Unit unit{.trials = std::min(block, goal)};
    state.coverage = Coverage::start({}, block);
    state.coverage.record({0, 1, 1, unit.trials});

    // The first blocks have more to do, and find the caches cold.
    const Timings first =
        time_units(learners, unit, 0, unit.trials < block ? state.remainder : state.body, poll);
    TimeEstimate estimate{.timed_tiles = first.whole_units};
    time_saving(study, state, estimate);
    const std::size_t first_blocks = divide_up(group_count, block);
    const bool times_later =
        blocks > 2 * as_double(first_blocks) &&
        std::reduce(first.seconds.begin(), first.seconds.end()) < most_seconds / 2;
    const Timings later = times_later ? time_units(learners, {0, first_blocks * block, block},
                                                   least_seconds, state.body, poll)
                                      : first;
    double timed_cost = 0;
    for (std::size_t tile = 0; tile < costs.size(); ++tile) {
        const double usual = later.units[tile] > 0 ? later.of(tile) : first.of(tile);
        const double early = std::min(blocks, as_double(divide_up(tested_trials, block)));
        estimate.least_fitting += early * first.of(tile) + (blocks - early) * usual;
        estimate.longest_unit = std::max(estimate.longest_unit, usual);
        timed_cost += first.seconds[tile] > 0 ? costs[tile] : 0;
    }
    estimate.fitting = estimate.least_fitting * learners.plan().trial_cost() / timed_cost;
    return estimate;
}

}  // namespace bvsweep
