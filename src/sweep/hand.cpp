#include "bvsweep/sweep/hand.hpp"

#include <algorithm>

#include "bvsweep/core/clock.hpp"

namespace bvsweep {
namespace {

double bytes_of(const CellSums& sums) {
    return static_cast<double>(sizeof(std::int64_t) * sums.layout().words());
}

}  // namespace

Hand::Hand(const Agenda& agenda, Learners& learners, State& state, KeptFits& kept)
    : agenda_(agenda),
      learners_(learners),
      state_(state),
      kept_(kept),
      in_play_(state.body.size()),
      most_bytes_(32e6) {
    for (const CellSums& sums : state.body) {
        most_bytes_ += bytes_of(sums) / 2;
    }
}

FitReceiver Hand::receiver_for(Played& played) {
    if (agenda_.is_kept(played.blocks.begin)) {
        return {.take = [](std::size_t /*cell*/, const BlockSummary& /*block*/) {},
                .keep = [&played](const KeptFit& fit) { record_fit(fit, played.kept); }};
    }
    const auto take = [this, &played](std::size_t cell, const BlockSummary& block) {
        if (in_play_[cell] == nullptr) {
            played.cells.push_back({cell});
            in_play_[cell] = &played.cells.back();
        }
        Held& held = *in_play_[cell];
        if (block.first_trial < state_.blocking.sample_trials) {
            own_sums(played, held).add(block);  // which needs the coordinates
        } else {
            held.logged = played.log.append(block, held.logged);
        }
    };
    return {.take = take, .warn = [&played](const Warning& warning) {
                add_warnings(played.warnings, {warning});
            }};
}

CellSums& Hand::own_sums(Played& played, Held& held) const {
    if (!held.sums) {
        held.sums = std::make_unique<CellSums>(state_.body[held.cell].layout());
        played.bytes_of_sums += bytes_of(*held.sums);
    }
    return *held.sums;
}

template <class SumsFor>
void Hand::empty_log(Played& played, SumsFor sums_for) {
    for (std::size_t i = 0; i < played.cells.size(); ++i) {
        if (i + 1 < played.cells.size() && played.cells[i + 1].logged != nullptr) {
            sums_for(played.cells[i + 1]).prefetch(played.cells[i + 1].logged->block);
        }
        for (Held& held = played.cells[i]; held.logged != nullptr;
             held.logged = held.logged->earlier) {
            sums_for(held).add(held.logged->block);
        }
    }
    played.log.clear();
}

std::size_t Hand::play(const Deal& deal, double seconds, const Poll& poll) {
    const Stopwatch watch;
    Played played{deal.blocks};
    const FitReceiver receiver = receiver_for(played);
    const auto leave_play = [&] {
        for (const Held& held : played.cells) {
            in_play_[held.cell] = nullptr;
        }
    };
    std::size_t steps = 0;
    try {
        for (; steps < deal.steps() && (steps == 0 || watch.seconds() < seconds); ++steps) {
            const bool is_block = deal.blocks.size() > 1;
            if (is_block && steps % blocks_in_log == 0) {
                empty_log(played, [&](Held& held) -> CellSums& { return own_sums(played, held); });
            }
            const std::size_t position = deal.blocks.begin + (is_block ? steps : 0);
            const std::size_t first = deal.tiles.begin + (is_block ? 0 : steps);
            for (std::size_t tile = first; tile < (is_block ? deal.tiles.end : first + 1); ++tile) {
                poll();
                learners_.fit(agenda_.unit(position, tile), receiver, poll);
            }
        }
    } catch (...) {
        leave_play();
        throw;
    }
    leave_play();
    played.blocks = deal.cut(steps).first.blocks;
    held_.push_back(std::move(played));
    return steps;
}

void Hand::settle(std::size_t blocks) {
    if (blocks == settled_) {
        return;
    }
    const auto is_due = [blocks](const Played& played) { return played.blocks.end <= blocks; };
    for (Played& played : held_) {
        if (is_due(played)) {
            const bool is_short =
                agenda_.unit(played.blocks.begin, 0).trials < state_.blocking.block_trials;
            std::vector<CellSums>& sums = is_short ? state_.tail : state_.body;
            for (Held& held : played.cells) {
                if (held.sums) {
                    sums[held.cell].take(*held.sums);
                }
            }
            empty_log(played, [&](const Held& held) -> CellSums& { return sums[held.cell]; });
            add_warnings(is_short ? state_.tail_warnings : state_.body_warnings, played.warnings);
            kept_.take(played.kept);
        }
    }
    std::erase_if(held_, is_due);
    agenda_.record({settled_, blocks}, state_.coverage, kept_.trials);
    settled_ = blocks;
}

std::size_t Hand::blocks_awaited() const {
    double bytes = 0;
    std::size_t earliest = agenda_.size();
    for (const Played& played : held_) {
        bytes += played.bytes_of_sums + as_double(played.log.bytes());
        earliest = std::min(earliest, played.blocks.end);
    }
    return bytes > most_bytes_ ? earliest : 0;
}

}  // namespace bvsweep
