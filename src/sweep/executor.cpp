#include "bvsweep/sweep/executor.hpp"

#include <algorithm>

#include "bvsweep/core/clock.hpp"

namespace bvsweep {
namespace {

double bytes_of(const CellSums& sums) {
    return static_cast<double>(sizeof(std::int64_t) * sums.layout().words());
}

}  // namespace

Executor::Executor(const Schedule& schedule, Learners& learners, State& state, KeptFits& kept)
    : schedule_(schedule),
      learners_(learners),
      state_(state),
      kept_(kept),
      current_(state.body.size()),
      most_bytes_(32e6) {
    for (const CellSums& sums : state.body) {
        most_bytes_ += bytes_of(sums) / 2;
    }
}

FitReceiver Executor::receiver_for(Pending& pending) {
    if (schedule_.is_kept(pending.blocks.begin)) {
        return {.take = [](std::size_t /*cell*/, const BlockSummary& /*block*/) {},
                .keep = [&pending](const KeptFit& fit) { record_fit(fit, pending.kept); }};
    }
    const auto take = [this, &pending](std::size_t cell, const BlockSummary& block) {
        if (current_[cell] == nullptr) {
            pending.cells.push_back({cell});
            current_[cell] = &pending.cells.back();
        }
        Held& held = *current_[cell];
        if (block.first_trial < state_.blocking.sample_trials) {
            own_sums(pending, held).add(block);  // which needs the coordinates
        } else {
            held.logged = pending.log.append(block, held.logged);
        }
    };
    return {.take = take, .warn = [&pending](const Warning& warning) {
                add_warnings(pending.warnings, {warning});
            }};
}

CellSums& Executor::own_sums(Pending& pending, Held& held) const {
    if (!held.sums) {
        held.sums = std::make_unique<CellSums>(state_.body[held.cell].layout());
        pending.bytes_of_sums += bytes_of(*held.sums);
    }
    return *held.sums;
}

template <class SumsFor>
void Executor::empty_log(Pending& pending, SumsFor sums_for) {
    for (std::size_t i = 0; i < pending.cells.size(); ++i) {
        if (i + 1 < pending.cells.size() && pending.cells[i + 1].logged != nullptr) {
            sums_for(pending.cells[i + 1]).prefetch(pending.cells[i + 1].logged->block);
        }
        for (Held& held = pending.cells[i]; held.logged != nullptr;
             held.logged = held.logged->earlier) {
            sums_for(held).add(held.logged->block);
        }
    }
    pending.log.clear();
}

std::size_t Executor::execute(const Assignment& assignment, double seconds, const Poll& poll) {
    const Stopwatch watch;
    Pending pending{assignment.blocks};
    const FitReceiver receiver = receiver_for(pending);
    const auto end_assignment = [&] {
        for (const Held& held : pending.cells) {
            current_[held.cell] = nullptr;
        }
    };
    std::size_t steps = 0;
    try {
        for (; steps < assignment.steps() && (steps == 0 || watch.seconds() < seconds); ++steps) {
            const bool is_block = assignment.blocks.size() > 1;
            if (is_block && steps % blocks_in_log == 0) {
                empty_log(pending,
                          [&](Held& held) -> CellSums& { return own_sums(pending, held); });
            }
            const std::size_t position = assignment.blocks.begin + (is_block ? steps : 0);
            const std::size_t first = assignment.tiles.begin + (is_block ? 0 : steps);
            for (std::size_t tile = first; tile < (is_block ? assignment.tiles.end : first + 1);
                 ++tile) {
                poll();
                learners_.fit(schedule_.unit(position, tile), receiver, poll);
            }
        }
    } catch (...) {
        end_assignment();
        throw;
    }
    end_assignment();
    pending.blocks = assignment.cut(steps).first.blocks;
    held_.push_back(std::move(pending));
    return steps;
}

void Executor::commit(std::size_t blocks) {
    if (blocks == committed_) {
        return;
    }
    const auto is_due = [blocks](const Pending& pending) { return pending.blocks.end <= blocks; };
    for (Pending& pending : held_) {
        if (is_due(pending)) {
            const bool is_short =
                schedule_.unit(pending.blocks.begin, 0).trials < state_.blocking.block_trials;
            std::vector<CellSums>& sums = is_short ? state_.remainder : state_.body;
            for (Held& held : pending.cells) {
                if (held.sums) {
                    sums[held.cell].take(*held.sums);
                }
            }
            empty_log(pending, [&](const Held& held) -> CellSums& { return sums[held.cell]; });
            add_warnings(is_short ? state_.remainder_warnings : state_.body_warnings,
                         pending.warnings);
            kept_.take(pending.kept);
        }
    }
    std::erase_if(held_, is_due);
    schedule_.record({committed_, blocks}, state_.coverage, kept_.trials);
    committed_ = blocks;
}

std::size_t Executor::blocks_awaited() const {
    double bytes = 0;
    std::size_t earliest = schedule_.size();
    for (const Pending& pending : held_) {
        bytes += pending.bytes_of_sums + as_double(pending.log.bytes());
        earliest = std::min(earliest, pending.blocks.end);
    }
    return bytes > most_bytes_ ? earliest : 0;
}

}  // namespace bvsweep
