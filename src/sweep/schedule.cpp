#include "bvsweep/sweep/schedule.hpp"

#include <algorithm>

namespace bvsweep {

Schedule::Schedule(Coverage coverage, std::size_t goal, IndexRange kept)
    : block_trials_(coverage.block_trials) {
    if (kept.begin < kept.end) {
        const IndexRange whole{kept.begin / block_trials_, kept.end / block_trials_};
        append({whole.begin, 1, whole.size(), block_trials_}, true);
        append({whole.end, 1, 1, kept.end % block_trials_}, true);
    }
    kept_blocks_ = size_;
    while (const std::optional<BlockRun> run = coverage.next(goal)) {
        append(*run, false);
        coverage.record(*run);
    }
}

void Schedule::append(const BlockRun& run, bool is_kept) {
    if (run.count > 0 && run.trials > 0) {
        stretches_.push_back({run, is_kept, size_, trials_before(size_)});
        size_ += run.count;
    }
}

const Schedule::Stretch& Schedule::stretch(std::size_t position) const {
    return *std::prev(std::ranges::upper_bound(stretches_, position, {}, &Stretch::position));
}

Unit Schedule::unit(std::size_t position, std::size_t tile) const {
    const Stretch& own = stretch(position);
    const std::size_t block = own.run.first + (position - own.position) * own.run.stride;
    return {tile, block * block_trials_, own.run.trials};
}

std::size_t Schedule::alike(std::size_t position) const {
    const Stretch& own = stretch(position);
    return own.position + own.run.count - position;
}

std::size_t Schedule::trials_before(std::size_t position) const {
    if (position == 0) {
        return 0;
    }
    const Stretch& own = stretch(position);
    return own.trials_before + (position - own.position) * own.run.trials;
}

std::size_t Schedule::summed_before(std::size_t position) const {
    return trials_before(position) - trials_before(std::min(position, kept_blocks_));
}

void Schedule::record(IndexRange positions, Coverage& coverage, std::size_t& kept_trials) const {
    for (std::size_t position = positions.begin; position < positions.end;) {
        const Unit first = unit(position, 0);
        const std::size_t count = std::min(alike(position), positions.end - position);
        if (is_kept(position)) {
            kept_trials = first.first_trial + count * first.trials;
        } else {
            coverage.record({first.first_trial / block_trials_, stretch(position).run.stride, count,
                             first.trials});
        }
        position += count;
    }
}

}  // namespace bvsweep
