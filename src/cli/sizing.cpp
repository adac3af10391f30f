#include "bvsweep/cli/sizing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bvsweep/core/clock.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/parallel/memory_limit.hpp"
#include "bvsweep/results/precision.hpp"

namespace bvsweep {
namespace {

/// In the units of `Plan::tile_costs` a second; the nominal speed if not one unit ends within a
/// second.
double measure_speed(const Study& study, const State& state, Learner& learner) {
    const Plan& plan = learner.plan();
    const Stopwatch watch;
    std::vector<CellSums> sums = state.empty_sums(study);
    const FitReceiver receiver = {
        [&](std::size_t cell, const BlockSummary& block) { sums[cell].add(block); }};
    const auto poll = [&] {
        if (watch.seconds() > 1) {
            throw Interrupted();
        }
    };
    const std::size_t trials = plan.blocking.block_trials;
    double work = 0;
    double speed = 1e9;
    try {
        for (std::size_t unit = 0; watch.seconds() < 0.2; ++unit) {
            const std::size_t tile = unit % plan.tile_costs.size();
            learner.fit({tile, unit / plan.tile_costs.size() * trials, trials}, receiver, poll);
            work += plan.tile_costs[tile] * static_cast<double>(trials);
            speed = work / watch.seconds();
        }
    } catch (const Interrupted&) {
        // The units that did end have given their speed.
    }
    return speed;
}

}  // namespace

void require_memory(const MemoryEstimate& memory, std::size_t ranks_on_node) {
    const auto [available, holder] = memory_limit(ranks_on_node);
    if (memory.per_rank * static_cast<double>(ranks_on_node) > available) {
        throw InputError(fmt::format(
            "the study needs about {} of memory a rank, and {} has {} for {}; ask for "
            "less of --complexity, --lambda, --at or --keep-fits, or put fewer ranks on a node",
            format_bytes(memory.per_rank), holder, format_bytes(available),
            counted(ranks_on_node, "rank")));
    }
}

std::string format_sizing(const Problem& problem, const State& state, Learner& learner,
                          std::size_t ranks, double setup_seconds) {
    const Plan& plan = learner.plan();
    const Study& study = problem.study();
    const MemoryEstimate memory = estimate_memory(problem, plan);
    const std::size_t block = plan.blocking.block_trials;
    const std::size_t goal =
        study.precision > 0 ? std::min(study.trials, next_precision_check(0, block)) : study.trials;
    const std::size_t trials = state.coverage.share_of(goal);
    const std::size_t units = divide_up(trials, block) * plan.tile_costs.size();
    const double seconds =
        plan.trial_cost() * static_cast<double>(trials) / measure_speed(study, state, learner);
    const auto busy_ranks = static_cast<double>(std::clamp<std::size_t>(units, 1, ranks));
    const std::string_view least = study.precision > 0 ? "at least " : "";
    return fmt::format(
        "Size: {} and {}{}, in {} ({} a block, {})\nTest average: {}\n"
        "Memory: about {} a rank\nSums: about {} to reduce and save\n"
        "Time: {}about {} on {}, or {} of core time, after {} of set-up\n",
        counted(study.grid.size(), "cell"), least, counted(trials, "trial"), counted(units, "unit"),
        counted(block, "trial"), counted(plan.tile_costs.size(), "tile"), state.measure.describe(),
        format_bytes(memory.per_rank), format_bytes(memory.sums), least,
        format_duration(seconds / busy_ranks), counted(ranks, "rank"), format_duration(seconds),
        format_duration(setup_seconds));
}

}  // namespace bvsweep
