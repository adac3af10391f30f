#include "bvsweep/sweep/dispatcher.hpp"

namespace bvsweep {

Dispatcher::Dispatcher(const World& world, const Agenda& agenda, std::vector<TileTime>& times,
                       Hooks hooks)
    : agenda_(agenda),
      ranks_(world.size()),
      blocks_(agenda.size()),
      dealer_(agenda, times, ranks_),
      hooks_(std::move(hooks)) {}

void Dispatcher::serve(Mailbox& notes, Mailbox& orders) {
    while (const std::optional<Note> note = notes.receive<Note>()) {
        read(*note);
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
    const std::size_t whole = agenda_.summed_before(finished_blocks());
    const std::size_t next = agenda_.summed_before(finished_blocks() + 1) - whole;
    hooks_.on_progress(whole, dealer_.share_of_next_block() * as_double(next));
}

void Dispatcher::read(const Note& note) {
    switch (note.kind) {
        case Note::Kind::asking: asking_.push_back(note); break;
        case Note::Kind::finished: dealer_.finish(note.deal, note.steps, note.seconds); break;
        case Note::Kind::stopping: was_stopped_ = true; break;
        case Note::Kind::leaving: ++left_; break;
    }
}

void Dispatcher::answer(Mailbox& orders) {
    for (auto note = asking_.begin(); note != asking_.end() && dealer_.dealt_blocks() < blocks_;) {
        // A rank that is short of memory still helps with the block that all are waiting for.
        const std::size_t finished = finished_blocks();
        if (note->blocks_awaited > finished && dealer_.dealt_blocks() > finished) {
            ++note;
            continue;
        }
        const double seconds = hooks_.deal_seconds();
        if (const std::optional<Deal> deal = dealer_.deal(seconds, watch_.seconds())) {
            orders.send(note->rank, Order{Order::Kind::deal, finished, *deal, 2 * seconds});
        }
        note = asking_.erase(note);
    }
}

void Dispatcher::order_all(Mailbox& orders, Order::Kind kind) const {
    for (std::size_t rank = 0; rank < ranks_; ++rank) {
        orders.send(rank, Order{kind, finished_blocks()});
    }
}

}  // namespace bvsweep
