#include "bvsweep/sweep/dispatcher.hpp"

namespace bvsweep {

Dispatcher::Dispatcher(const World& world, const Schedule& schedule, std::vector<TileTime>& times,
                       Hooks hooks)
    : schedule_(schedule),
      ranks_(world.size()),
      blocks_(schedule.size()),
      scheduler_(schedule, times, ranks_),
      hooks_(std::move(hooks)) {}

void Dispatcher::serve(Mailbox& reports, Mailbox& orders) {
    while (const std::optional<Report> report = reports.receive<Report>()) {
        read(*report);
    }
    if (has_ended_) {
        return;
    }
    if (was_stopped_ || finished_blocks() == blocks_) {
        has_ended_ = true;
        order_all(orders, Order::Kind::end);
        return;
    }
    answer(orders);
    if (finished_blocks() > saved_blocks_ && hooks_.is_checkpoint_due()) {
        saved_blocks_ = finished_blocks();
        order_all(orders, Order::Kind::checkpoint);
    }
    if (const double now = watch_.seconds(); now >= next_progress_) {
        next_progress_ = now + 0.1;
        report_progress();
    }
}

void Dispatcher::report_progress() const {
    const std::size_t whole = schedule_.summed_before(finished_blocks());
    const std::size_t next = schedule_.summed_before(finished_blocks() + 1) - whole;
    hooks_.on_progress(whole, scheduler_.share_of_next_block() * as_double(next));
}

void Dispatcher::read(const Report& report) {
    switch (report.kind) {
        case Report::Kind::asking: asking_.push_back(report); break;
        case Report::Kind::finished:
            scheduler_.finish(report.assignment, report.steps, report.seconds);
            break;
        case Report::Kind::stopping: was_stopped_ = true; break;
        case Report::Kind::leaving: ++left_; break;
    }
}

void Dispatcher::answer(Mailbox& orders) {
    for (auto report = asking_.begin();
         report != asking_.end() && scheduler_.assigned_blocks() < blocks_;) {
        // A rank that is short of memory still helps with the block that all are waiting for.
        const std::size_t finished = finished_blocks();
        if (report->blocks_awaited > finished && scheduler_.assigned_blocks() > finished) {
            ++report;
            continue;
        }
        const double seconds = hooks_.assignment_seconds();
        if (const std::optional<Assignment> assignment =
                scheduler_.assign(seconds, watch_.seconds())) {
            orders.send(report->rank,
                        Order{Order::Kind::assignment, finished, *assignment, 2 * seconds});
        }
        report = asking_.erase(report);
    }
}

void Dispatcher::order_all(Mailbox& orders, Order::Kind kind) const {
    for (std::size_t rank = 0; rank < ranks_; ++rank) {
        orders.send(rank, Order{kind, finished_blocks()});
    }
}

}  // namespace bvsweep
