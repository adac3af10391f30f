#include "bvsweep/sweep/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bvsweep/parallel/reduce.hpp"
#include "bvsweep/results/precision.hpp"
#include "bvsweep/sweep/rounds.hpp"

namespace bvsweep {
namespace {

class Sweep {
public:
    Sweep(const World& world, const Study& study, Learner& learner, const SweepControl& control,
          State& state)
        : world_(world),
          study_(study),
          control_(control),
          state_(state),
          rounds_(world, study, state, learner,
                  {[this] { return control_.should_stop(); },
                   [this](double trials) { report(trials); }}) {}

    bool run() {
        const Coverage& coverage = state_.coverage;
        for (std::size_t least = coverage.trials();; least = coverage.trials() + 1) {
            const std::size_t goal =
                study_.precision > 0
                    ? std::min(study_.trials, next_precision_check(least, coverage.block_trials))
                    : study_.trials;
            progress_.trials_expected =
                std::max(progress_.trials_expected, static_cast<double>(coverage.share_of(goal)));
            const bool reached = work_until(goal);
            reduce();
            if (reached && (goal == study_.trials || is_precise())) {
                return true;
            }
            if (!reached || stopping_) {
                return false;
            }
        }
    }

private:
    bool work_until(std::size_t goal) {
        while (const std::optional<BlockRun> run = state_.coverage.next(goal)) {
            if (stopping_) {
                return false;
            }
            checkpoint_if_due();
            const double time_left = control_.time_limit - control_.started.seconds();
            const double seconds = std::min({10.0, control_.checkpoint_every / 2, time_left / 2});
            stopping_ = !rounds_.advance(*run, seconds, state_);
        }
        return true;
    }

    void checkpoint_if_due() {
        bool due = since_checkpoint_.seconds() >= control_.checkpoint_every &&
                   state_.coverage.trials() > saved_trials_;
        world_.share_value(due);
        if (due) {
            reduce();
            world_.on_root(control_.save);
            since_checkpoint_ = {};
            saved_trials_ = state_.coverage.trials();
        }
    }

    void reduce() {
        if (state_.coverage.blocks() > 0) {
            reduce_to_root(world_, state_.body);
        }
        if (state_.coverage.tail_trials() > 0) {
            reduce_to_root(world_, state_.tail);
        }
    }

    bool is_precise() {
        bool precise = false;
        world_.on_root([&] {
            const PrecisionCheck check = check_precision(study_, state_);
            precise = check.worst_error <= study_.precision;
            progress_.trials_expected =
                std::min(check.trials_needed, static_cast<double>(study_.trials));
            progress_.note = fmt::format("worst {:.3g} at {}", check.worst_error,
                                         describe(study_, study_.grid.cell(check.worst_cell)));
        });
        world_.share_value(precise);
        return precise;
    }

    void report(double trials_in_round) {
        if (world_.is_root()) {
            progress_.trials_done = static_cast<double>(state_.coverage.trials()) + trials_in_round;
            control_.report(progress_);
        }
    }

    const World& world_;
    const Study& study_;
    const SweepControl& control_;
    State& state_;
    Rounds rounds_;
    Progress progress_;
    Stopwatch since_checkpoint_;
    std::size_t saved_trials_ = state_.coverage.trials();
    bool stopping_ = false;
};

}  // namespace

bool run_sweep(const World& world, const Study& study, Learner& learner,
               const SweepControl& control, State& state) {
    const bool finished = Sweep(world, study, learner, control, state).run();
    state.coverage.join_if_finished(study.trials);
    return finished;
}

}  // namespace bvsweep
