#include "bvsweep/sweep/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bvsweep/results/precision.hpp"
#include "bvsweep/sweep/finishing.hpp"
#include "bvsweep/sweep/pass.hpp"

namespace bvsweep {
namespace {

class Sweep {
public:
    Sweep(const World& world, const Study& study, Learners& learners, const SweepControl& control,
          State& state, KeptFits& kept)
        : world_(world),
          study_(study),
          learners_(learners),
          control_(control),
          state_(state),
          kept_(kept),
          times_(guess_times(learners.plan())) {}

    SweepEnding run() {
        const Coverage& coverage = state_.coverage;
        for (std::size_t least = coverage.trials();; least = coverage.trials() + 1) {
            const std::size_t goal =
                study_.precision > 0
                    ? std::min(study_.trials, next_precision_check(least, coverage.block_trials))
                    : study_.trials;
            const PassEnding ending = work_until(goal);
            const bool reached = !coverage.next(goal) && kept_.missing().size() == 0;
            if (reached && (goal == study_.trials || is_precise())) {
                return {true, {}};
            }
            if (ending.was_stopped) {
                return {false, ending.failure};
            }
        }
    }

private:
    PassEnding work_until(std::size_t goal) {
        const auto before = static_cast<double>(state_.coverage.trials());
        const auto after = static_cast<double>(state_.coverage.share_of(goal));
        progress_.trials_expected = std::max(progress_.trials_expected, after);
        const auto report = [&](std::size_t whole_trials, double further_trials) {
            progress_.trials_done = before + as_double(whole_trials);
            progress_.trials_under_way = further_trials;
            control_.report(progress_);
        };
        const auto is_checkpoint_due = [this] {
            return since_checkpoint_.seconds() >= control_.checkpoint_every;
        };
        const auto checkpoint = [this] {
            control_.checkpoint();
            since_checkpoint_ = {};
        };

        const Schedule schedule(state_.coverage, goal, kept_.missing());
        std::optional<Dispatcher> dispatcher;
        if (world_.is_root()) {
            dispatcher.emplace(world_, schedule, times_,
                               Dispatcher::Hooks{[this] { return assignment_seconds(); },
                                                 is_checkpoint_due, report});
        }
        Executor executor(schedule, learners_, state_, kept_);
        return run_pass(world_, dispatcher ? &*dispatcher : nullptr, executor,
                        {[this] { return control_.should_stop(); }, checkpoint});
    }

    /// Assignments start short, while the times are guesses. With thousands of ranks they grow
    /// longer, so that rank 0 keeps up with the requests.
    [[nodiscard]] double assignment_seconds() const {
        const double usual = std::max(0.25, seconds_between_requests * as_double(world_.size()));
        const double time_left = control_.time_limit - control_.started.seconds();
        return std::max(0.02, std::min({usual, since_start_.seconds(),
                                        control_.checkpoint_every / 2, time_left / 4}));
    }

    bool is_precise() {
        move_to_owners(world_, study_, state_);  // which with --precision is rank 0 for all
        bool precise = false;
        world_.on_root([&] {
            const PrecisionCheck check = check_precision(study_, state_);
            precise = check.worst_error <= study_.precision;
            progress_.trials_expected =
                std::min(check.trials_needed, static_cast<double>(study_.trials));
            progress_.note =
                fmt::format("worst {:.3g} at {}", check.worst_error,
                            check.worst_cell.empty() ? "the tuned loss"
                                                     : describe(study_.grid, check.worst_cell[0]));
        });
        world_.share_value(precise);
        return precise;
    }

    const World& world_;
    const Study& study_;
    Learners& learners_;
    const SweepControl& control_;
    State& state_;
    KeptFits& kept_;
    std::vector<TileTime> times_;
    Progress progress_;
    Stopwatch since_start_;
    Stopwatch since_checkpoint_;
};

}  // namespace

SweepEnding run_sweep(const World& world, const Study& study, Learners& learners,
                      const SweepControl& control, State& state, KeptFits& kept) {
    SweepEnding ending = Sweep(world, study, learners, control, state, kept).run();
    state.coverage.join_if_finished(study.trials);
    return ending;
}

}  // namespace bvsweep
