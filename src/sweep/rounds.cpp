#include "bvsweep/sweep/rounds.hpp"

#include <array>
#include <chrono>
#include <exception>
#include <thread>

#include "bvsweep/core/clock.hpp"
#include "bvsweep/parallel/heartbeat.hpp"
#include "bvsweep/sweep/schedule.hpp"

namespace bvsweep {

FitReceiver adding_to(std::vector<CellSums>& sums) {
    return {[&sums](std::size_t cell, const BlockSummary& block) { sums[cell].add(block); },
            [&sums](std::size_t cell) { sums[cell].prefetch(); }};
}

Rounds::Rounds(const World& world, const Study& study, const State& state, Learner& learner,
               Hooks hooks)
    : world_(world),
      plan_(learner.plan()),
      learner_(learner),
      block_trials_(state.blocking.block_trials),
      hooks_(std::move(hooks)),
      pending_(state.empty_sums(study)) {}

bool Rounds::advance(BlockRun run, double seconds, State& state) {
    // In integers, so that neighbours agree exactly on where their shares meet.
    constexpr double speed_unit = 1e3;
    constexpr double time_unit = 1e-6;
    const std::int64_t speed = 1 + static_cast<std::int64_t>(speed_ / speed_unit);
    const std::int64_t before = world_.sum_of_lower_ranks(speed);
    const auto from_root = [&](double time) {
        return world_.is_root() ? static_cast<std::int64_t>(time / time_unit) : 0;
    };
    std::array sums{speed, from_root(seconds_so_far_), from_root(seconds)};
    world_.sum_everywhere(sums);
    const auto total = static_cast<double>(sums[0]);

    const double block_cost = plan_.trial_cost() * static_cast<double>(block_trials_);
    run.count = blocks_in_round(
        {world_.size(), plan_.tile_costs.size(), total * speed_unit / block_cost,
         static_cast<double>(sums[1]) * time_unit, static_cast<double>(sums[2]) * time_unit},
        run.count);
    const Interval share{static_cast<double>(before) / total,
                         static_cast<double>(before + speed) / total};
    const Stopwatch watch;
    const Ending ending = work(run, units_in_share(plan_.tile_costs, run.count, share));
    seconds_so_far_ += watch.seconds();

    std::vector<CellSums>& sums_so_far = run.trials < block_trials_ ? state.tail : state.body;
    for (std::size_t cell = 0; cell < pending_.size(); ++cell) {
        if (ending == Ending::abandoned) {
            pending_[cell].clear();
        } else {
            sums_so_far[cell].take(pending_[cell]);
        }
    }
    if (ending != Ending::abandoned) {
        state.coverage.record(run);
    }
    return ending == Ending::finished;
}

Rounds::Ending Rounds::work(const BlockRun& run, IndexRange units) {
    constexpr double seconds_between_beats = 0.005;
    const Stopwatch watch;
    Heartbeat heartbeat;
    Beat own{.busy = 1};
    Beat all{.busy = 1};
    const auto is_over = [&] { return all.busy == 0 || all.stopping > 0 || all.failed > 0; };
    const auto beat = [&] {
        own.stopping = hooks_.should_stop() ? 1 : 0;
        all = heartbeat.exchange(own).value_or(all);
        hooks_.on_progress(all.work_done / plan_.trial_cost());
    };

    double next_beat = 0;
    const Poll poll = [&] {
        if (const double now = watch.seconds(); now >= next_beat) {
            next_beat = now + seconds_between_beats;
            beat();
            if (is_over()) {
                throw Interrupted();
            }
        }
    };
    const FitReceiver receiver = adding_to(pending_);
    std::exception_ptr failure;
    try {
        for (std::size_t unit = units.begin; unit < units.end; ++unit) {
            const std::size_t tile = unit % plan_.tile_costs.size();
            const std::size_t block = run.first + unit / plan_.tile_costs.size() * run.stride;
            learner_.fit({tile, block * block_trials_, run.trials}, receiver, poll);
            own.work_done += plan_.tile_costs[tile] * static_cast<double>(run.trials);
        }
        if (own.work_done > 0) {
            const double measured = own.work_done / watch.seconds();
            speed_ = seconds_so_far_ > 0 ? (speed_ + measured) / 2 : measured;
        }
        own.busy = 0;
    } catch (const Interrupted&) {
        // The ranks have agreed that the round is over.
    } catch (const std::exception&) {
        failure = std::current_exception();
        own.failed = 1;
    }

    for (const Stopwatch waiting; !is_over(); beat()) {
        if (waiting.seconds() > 2e-3) {  // leave the core to a rank that shares it
            std::this_thread::sleep_for(std::chrono::microseconds(100));
        }
    }
    world_.together([&] {
        if (failure) {
            std::rethrow_exception(failure);
        }
    });
    if (all.busy > 0) {
        return Ending::abandoned;
    }
    return all.stopping > 0 ? Ending::finished_and_stopping : Ending::finished;
}

}  // namespace bvsweep
