#pragma once

#include <cstddef>
#include <vector>

#include "bvsweep/learn/learner.hpp"
#include "bvsweep/state/coverage.hpp"

namespace bvsweep {

/// The blocks that a run has to do next, each at a position from 0 on: first those whose fits are
/// to be kept, then those that the sums lack. Every rank makes the same schedule.
class Schedule {
public:
    /// `kept` are the trials whose fits are wanted, and `goal` counts those that the sums want.
    Schedule(Coverage coverage, std::size_t goal, IndexRange kept);

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] Unit unit(std::size_t position, std::size_t tile) const;
    [[nodiscard]] bool is_kept(std::size_t position) const { return stretch(position).is_kept; }
    /// How many blocks from `position` on are of its kind and size.
    [[nodiscard]] std::size_t alike(std::size_t position) const;
    /// How many trials the blocks before `position` have.
    [[nodiscard]] std::size_t trials_before(std::size_t position) const;
    /// The same, without the blocks that are fitted only to be kept.
    [[nodiscard]] std::size_t summed_before(std::size_t position) const;

    /// Notes that the blocks at `positions` are done, in `coverage` or in the count of kept trials.
    void record(IndexRange positions, Coverage& coverage, std::size_t& kept_trials) const;

private:
    struct Stretch {
        BlockRun run;
        bool is_kept;
        std::size_t position;
        std::size_t trials_before;
    };

    void append(const BlockRun& run, bool is_kept);
    [[nodiscard]] const Stretch& stretch(std::size_t position) const;

    std::size_t block_trials_;
    std::vector<Stretch> stretches_;
    std::size_t size_ = 0;
    std::size_t kept_blocks_ = 0;
};

}  // namespace bvsweep
