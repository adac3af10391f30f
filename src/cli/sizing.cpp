#include "bvsweep/cli/sizing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bvsweep/core/text.hpp"
#include "bvsweep/parallel/memory_limit.hpp"
#include "bvsweep/results/precision.hpp"
#include "bvsweep/sweep/time_estimate.hpp"

namespace bvsweep {

void require_memory(const MemoryEstimate& memory, std::size_t ranks_on_node) {
    const auto [available, holder] = memory_limit(ranks_on_node);
    if (memory.per_rank * static_cast<double>(ranks_on_node) > available) {
        throw InputError(
            fmt::format("the study needs about {} of memory a rank, and {} has {} for {}; ask for "
                        "less of --samples, --complexity, --lambda, --at or --keep-fits, or put "
                        "fewer ranks on a node",
                        format_bytes(memory.per_rank), holder, format_bytes(available),
                        counted(ranks_on_node, "rank")));
    }
}

std::string format_sizing(const Study& study, const Problem& problem, State& state,
                          Learners& learners, std::size_t ranks, double setup_seconds,
                          const Poll& poll) {
    const Plan& plan = learners.plan();
    const MemoryEstimate memory = estimate_memory(study, problem, plan);
    const std::size_t block = plan.blocking.block_trials;
    const std::size_t goal =
        study.precision > 0 ? std::min(study.trials, next_precision_check(0, block)) : study.trials;
    const std::size_t trials = state.coverage.share_of(goal);
    const std::size_t units = divide_up(trials, block) * plan.tile_costs.size();
    const TimeEstimate time = estimate_time(study, learners, goal, state, poll);

    constexpr double bytes_written_a_second = 200e6;   // with their checksums; no file is tried
    constexpr double seconds_of_an_empty_file = 0.05;  // its layout, and the wait for the disk
    const double writing =
        seconds_of_an_empty_file + (time.packed_bytes + memory.results) / bytes_written_a_second;
    const auto busy_ranks = static_cast<double>(std::clamp<std::size_t>(units, 1, ranks));
    const auto on_ranks = [&](double fitting) {
        return format_duration(std::max(fitting / busy_ranks, time.longest_unit) +
                               time.deriving / busy_ranks + writing);
    };
    const std::string_view least = study.precision > 0 ? "at least " : "";
    const bool is_timed = time.timed_tiles == plan.tile_costs.size();
    std::string text = fmt::format(
        "Size: {} and {}{}, in {} ({} a block, {})\nTest average: {}\n"
        "Memory: about {} a rank\nSums: about {} to reduce and save\n"
        "Time: {} {} on {} with saving, or {} of core time, after {} of set-up\n",
        counted(study.grid.size(), "cell"), least, counted(trials, "trial"), counted(units, "unit"),
        counted(block, "trial"), counted(plan.tile_costs.size(), "tile"),
        describe_measures(state.measures), format_bytes(memory.per_rank), format_bytes(memory.sums),
        is_timed && least.empty() ? "about" : "at least", on_ranks(time.least_fitting),
        counted(ranks, "rank"), format_duration(time.least_fitting + time.deriving + writing),
        format_duration(setup_seconds));
    if (!is_timed) {
        text += fmt::format("      Only {} of {} ended within the time for measuring.",
                            time.timed_tiles, counted(plan.tile_costs.size(), "tile"));
        text += time.timed_tiles == 0
                    ? "\n"
                    : fmt::format(" If the rest are alike, it takes {}.\n", on_ranks(time.fitting));
    }
    return text;
}

}  // namespace bvsweep
