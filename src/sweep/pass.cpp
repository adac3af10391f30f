#include "bvsweep/sweep/pass.hpp"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

namespace bvsweep {
namespace {

class Pass {
public:
    Pass(const World& world, Dispatcher* dispatcher, Hand& hand, const PassHooks& hooks)
        : world_(world),
          dispatcher_(dispatcher),
          hand_(hand),
          hooks_(hooks),
          notes_(world, Note::channel),
          orders_(world, Order::channel) {}

    PassEnding run() {
        ask();
        while (true) {
            wait_until([&] { return has_ended_ || (next_deal_ && !is_stopping_); });
            if (has_ended_) {
                break;
            }
            play(*std::exchange(next_deal_, std::nullopt));
        }
        tell({Note::Kind::leaving});
        wait_until([&] { return dispatcher_ == nullptr || dispatcher_->have_all_left(); });
        return agree_on_ending();
    }

private:
    void play(const Order& order) {
        const Deal& deal = order.deal;
        if (deal.is_quick && world_.size() > 1) {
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
            const std::size_t steps = hand_.play(deal, order.patience, poll);
            tell({.kind = Note::Kind::finished,
                  .deal = deal,
                  .steps = steps,
                  .seconds = watch.seconds()});
            if (next_deal_ && watch.seconds() > order.patience) {  // it has waited too long
                tell({.kind = Note::Kind::finished, .deal = next_deal_->deal});
                next_deal_.reset();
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
        if (!has_asked_ && !next_deal_) {
            has_asked_ = true;
            tell({.kind = Note::Kind::asking, .blocks_awaited = hand_.blocks_awaited()});
        }
    }

    void stop() {
        if (!std::exchange(is_stopping_, true) && !has_ended_) {
            tell({Note::Kind::stopping});
        }
    }

    void tell(Note note) {
        note.rank = world_.rank();
        notes_.send(0, note);
    }

    void attend() {
        if (hooks_.should_stop()) {
            stop();
        }
        if (dispatcher_ != nullptr) {
            dispatcher_->serve(notes_, orders_);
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
        hand_.settle(order.finished_blocks);
        if (order.kind == Order::Kind::deal) {
            next_deal_ = order;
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
        hand_.settle(finished);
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
    Hand& hand_;
    const PassHooks& hooks_;
    Mailbox notes_;
    Mailbox orders_;
    std::optional<Order> next_deal_;
    bool has_asked_ = false;
    bool is_stopping_ = false;
    bool has_ended_ = false;
    std::exception_ptr failed_fit_;
    std::exception_ptr failed_checkpoint_;
};

}  // namespace

PassEnding run_pass(const World& world, Dispatcher* dispatcher, Hand& hand,
                    const PassHooks& hooks) {
    return Pass(world, dispatcher, hand, hooks).run();
}

}  // namespace bvsweep
