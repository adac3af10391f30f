#pragma once

#include <cstddef>
#include <functional>
#include <list>

#include "bvsweep/core/clock.hpp"
#include "bvsweep/parallel/mailbox.hpp"
#include "bvsweep/sweep/scheduler.hpp"

namespace bvsweep {

/// From any rank to rank 0.
struct Report {
    static constexpr int channel = 1;
    enum class Kind { asking, finished, stopping, leaving };

    Kind kind = Kind::asking;
    std::size_t rank = 0;
    std::size_t blocks_awaited = 0;  ///< when asking; see `Executor`
    Assignment assignment = {};      ///< the finished one
    std::size_t steps = 0;           ///< that were done; the rest is handed back
    double seconds = 0;              ///< that they took
};

/// From rank 0 to any rank. A rank answers `end` by leaving, and gets nothing after it.
struct Order {
    static constexpr int channel = 2;
    enum class Kind { assignment, checkpoint, end };

    Kind kind = Kind::assignment;
    std::size_t finished_blocks = 0;
    Assignment assignment = {};
    /// After so many seconds the rank hands back the rest of the assignment. No later block can be
    /// saved before it, so it must not stay with a rank that gets little of its core.
    double patience = 0;
};

/// Rank 0's work beside its own fits: it answers reports with orders. A signal can reach a rank
/// twice or not at all, so the ranks stop only on an order.
class Dispatcher {
public:
    struct Hooks {
        std::function<double()> assignment_seconds;
        std::function<bool()> is_checkpoint_due;
        /// Gets the trials that a stop would add to the sums, and the part done of the next block.
        std::function<void(std::size_t whole_trials, double further_trials)> on_progress;
    };

    Dispatcher(const World& world, const Schedule& schedule, std::vector<TileTime>& times,
               Hooks hooks);

    /// Never waits.
    void serve(Mailbox& reports, Mailbox& orders);

    [[nodiscard]] bool have_all_left() const { return left_ == ranks_; }
    [[nodiscard]] bool was_stopped() const { return was_stopped_; }
    [[nodiscard]] std::size_t finished_blocks() const { return scheduler_.finished_blocks(); }

private:
    void read(const Report& report);
    void report_progress() const;
    void answer(Mailbox& orders);
    void order_all(Mailbox& orders, Order::Kind kind) const;

    const Schedule& schedule_;
    std::size_t ranks_;
    std::size_t blocks_;
    Scheduler scheduler_;
    Hooks hooks_;
    Stopwatch watch_;
    std::list<Report> asking_;
    std::size_t left_ = 0;
    std::size_t saved_blocks_ = 0;
    double next_progress_ = 0;
    bool was_stopped_ = false;
    bool has_ended_ = false;
};

}  // namespace bvsweep
