#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "bvsweep/stats/groups.hpp"
#include "bvsweep/study/study.hpp"

namespace bvsweep {

/// Blocks `first`, `first + stride`, … that are still to be done.
struct BlockRun {
    std::size_t first = 0;
    std::size_t stride = 1;
    std::size_t count = 0;
    std::size_t trials = 0;  ///< in each; fewer than a whole block for the remainder
};

/// Which trials a set of sums holds. Block b belongs to shard b mod M, so that a shard can be
/// extended, and each shard does its blocks in order.
struct Coverage {
    static constexpr std::int64_t absent = -1;

    std::size_t block_trials = 8;
    std::vector<std::int64_t> shard_blocks{0};  ///< how many each shard has done
    std::size_t remainder_end = 0;  ///< the trial count whose short last block is held, or 0

    static Coverage start(Shard shard, std::size_t block_trials);

    [[nodiscard]] std::size_t blocks() const;
    [[nodiscard]] std::size_t remainder_trials() const { return remainder_end % block_trials; }
    [[nodiscard]] std::size_t trials() const {
        return blocks() * block_trials + remainder_trials();
    }

    /// How many of them each group holds; see `group_count`.
    [[nodiscard]] Groups group_trials() const;

    /// How many of the first `goal` trials belong to the shards that are present.
    [[nodiscard]] std::size_t share_of(std::size_t goal) const;
    [[nodiscard]] bool exceeds(std::size_t goal) const;
    [[nodiscard]] bool is_finished(std::size_t shard, std::size_t goal) const;

    /// What the shards that are present lack of the first `goal` trials; the remainder comes last.
    [[nodiscard]] std::optional<BlockRun> next(std::size_t goal) const;
    void record(const BlockRun& done);

    /// Becomes a single shard, if all are present and finished.
    void join_if_finished(std::size_t goal);

private:
    [[nodiscard]] std::size_t blocks_due(std::size_t shard, std::size_t goal) const;
    [[nodiscard]] bool owns_remainder(std::size_t shard, std::size_t goal) const;
};

}  // namespace bvsweep
