#include "bvsweep/sweep/pass.hpp"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

namespace bvsweep {
namespace {

class Pass {
public:
    Pass(const World& world, Dispatcher* dispatcher, Executor& executor, const PassHooks& hooks)
        : world_(world),
          dispatcher_(dispatcher),
          executor_(executor),
          hooks_(hooks),
          reports_(world, Report::channel),
          orders_(world, Order::channel) {}

    PassEnding run() {
        ask();
        while (true) {
            wait_until([&] { return has_ended_ || (next_assignment_ && !is_stopping_); });
            if (has_ended_) {
                break;
            }
            execute(*std::exchange(next_assignment_, std::nullopt));
        }
        tell({Report::Kind::leaving});
        wait_until([&] { return dispatcher_ == nullptr || dispatcher_->have_all_left(); });
        return agree_on_ending();
    }

private:
    void execute(const Order& order) {
        const Assignment& assignment = order.assignment;
        if (assignment.is_quick && world_.size() > 1) {
            ask();
        }
        // Others wait for rank 0's answers, so it looks more often.
        const double seconds_between_looks = world_.is_root() && world_.size() > 1 ? 1e-3 : 5e-3;
        const Stopwatch watch;
        double next_look = 0;
        const Poll poll = [&] {
            if (watch.seconds() >= next_look) {
                attend();
                next_look = watch.seconds() + seconds_between_looks;
                if (has_ended_ || is_stopping_) {
                    throw Interrupted();
                }
            }
        };
        try {
            const std::size_t steps = executor_.execute(assignment, order.patience, poll);
            tell({.kind = Report::Kind::finished,
                  .assignment = assignment,
                  .steps = steps,
                  .seconds = watch.seconds()});
            if (next_assignment_ && watch.seconds() > order.patience) {  // it has waited too long
                tell({.kind = Report::Kind::finished, .assignment = next_assignment_->assignment});
                next_assignment_.reset();
            }
            ask();
        } catch (const Interrupted&) {
            stop();
        } catch (const std::exception&) {
            failed_fit_ = std::current_exception();
            stop();
        }
    }

    void ask() {
        if (!has_asked_ && !next_assignment_) {
            has_asked_ = true;
            tell({.kind = Report::Kind::asking, .blocks_awaited = executor_.blocks_awaited()});
        }
    }

    void stop() {
        if (!std::exchange(is_stopping_, true) && !has_ended_) {
            tell({Report::Kind::stopping});
        }
    }

    void tell(Report report) {
        report.rank = world_.rank();
        reports_.send(0, report);
    }

    void attend() {
        if (hooks_.should_stop()) {
            stop();
        }
        if (dispatcher_ != nullptr) {
            dispatcher_->serve(reports_, orders_);
        }
        while (!has_ended_) {
            const std::optional<Order> order = orders_.receive<Order>();
            if (!order) {
                return;
            }
            obey(*order);
        }
    }

    void obey(const Order& order) {
        executor_.commit(order.finished_blocks);
        if (order.kind == Order::Kind::assignment) {
            next_assignment_ = order;
            has_asked_ = false;
        } else if (order.kind == Order::Kind::end) {
            has_ended_ = true;
        } else {
            try {
                hooks_.checkpoint();
            } catch (const SharedFailure&) {  // which the fit under way must not take for its own
                failed_checkpoint_ = std::current_exception();
                stop();
            }
        }
    }

    template <class Condition>
    void wait_until(Condition holds) {
        const Stopwatch waiting;
        for (attend(); !holds(); attend()) {
            // The core goes to any process that shares it, such as the rank's Python worker.
            const double longest = world_.is_root() ? 1e-3 : 1e-2;
            std::this_thread::sleep_for(
                std::chrono::duration<double>(std::min(waiting.seconds() / 8, longest)));
        }
    }

    PassEnding agree_on_ending() {
        PassEnding ending;
        std::size_t finished = 0;
        if (dispatcher_ != nullptr) {
            finished = dispatcher_->finished_blocks();
            ending.was_stopped = dispatcher_->was_stopped();
        }
        world_.share_value(finished);
        world_.share_value(ending.was_stopped);
        executor_.commit(finished);
        if (failed_checkpoint_) {
            std::rethrow_exception(failed_checkpoint_);
        }
        try {
            world_.together([&] {
                if (failed_fit_) {
                    std::rethrow_exception(failed_fit_);
                }
            });
        } catch (const SharedFailure&) {
            ending.failure = std::current_exception();
        }
        return ending;
    }

    const World& world_;
    Dispatcher* dispatcher_;
    Executor& executor_;
    const PassHooks& hooks_;
    Mailbox reports_;
    Mailbox orders_;
    std::optional<Order> next_assignment_;
    bool has_asked_ = false;
    bool is_stopping_ = false;
    bool has_ended_ = false;
    std::exception_ptr failed_fit_;
    std::exception_ptr failed_checkpoint_;
};

}  // namespace

PassEnding run_pass(const World& world, Dispatcher* dispatcher, Executor& executor,
                    const PassHooks& hooks) {
    return Pass(world, dispatcher, executor, hooks).run();
}

}  // namespace bvsweep
