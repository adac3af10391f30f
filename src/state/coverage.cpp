#include "bvsweep/state/coverage.hpp"

#include <algorithm>

namespace bvsweep {

Coverage Coverage::start(Shard shard, std::size_t block_trials) {
    Coverage coverage{block_trials, std::vector(shard.count, absent)};
    coverage.shard_blocks[shard.index] = 0;
    return coverage;
}

std::size_t Coverage::blocks() const {
    std::int64_t total = 0;
    for (const std::int64_t done : shard_blocks) {
        total += std::max<std::int64_t>(done, 0);
    }
    return static_cast<std::size_t>(total);
}

Groups Coverage::group_trials() const {
    Groups counts{};
    const auto add = [&](std::size_t block, std::size_t trials, std::size_t times) {
        for (std::size_t trial = 0; trial < trials; ++trial) {
            counts[(block * block_trials + trial) % group_count] += static_cast<double>(times);
        }
    };
    // A shard's blocks fall on the same groups again after this many.
    const std::size_t period = divide_up(group_count, block_trials);
    for (std::size_t shard = 0; shard < shard_blocks.size(); ++shard) {
        const auto done = static_cast<std::size_t>(std::max<std::int64_t>(shard_blocks[shard], 0));
        for (std::size_t i = 0; i < std::min(period, done); ++i) {
            add(shard + i * shard_blocks.size(), block_trials, divide_up(done - i, period));
        }
    }
    add(remainder_end / block_trials, remainder_trials(), 1);
    return counts;
}

std::size_t Coverage::blocks_due(std::size_t shard, std::size_t goal) const {
    return (goal / block_trials + shard_blocks.size() - 1 - shard) / shard_blocks.size();
}

bool Coverage::owns_remainder(std::size_t shard, std::size_t goal) const {
    return goal % block_trials != 0 && goal / block_trials % shard_blocks.size() == shard;
}

std::size_t Coverage::share_of(std::size_t goal) const {
    std::size_t share = 0;
    for (std::size_t shard = 0; shard < shard_blocks.size(); ++shard) {
        if (shard_blocks[shard] != absent) {
            share += blocks_due(shard, goal) * block_trials +
                     (owns_remainder(shard, goal) ? goal % block_trials : 0);
        }
    }
    return share;
}

bool Coverage::exceeds(std::size_t goal) const {
    for (std::size_t shard = 0; shard < shard_blocks.size(); ++shard) {
        if (shard_blocks[shard] > static_cast<std::int64_t>(blocks_due(shard, goal))) {
            return true;
        }
    }
    return remainder_end > goal;
}

bool Coverage::is_finished(std::size_t shard, std::size_t goal) const {
    return shard_blocks[shard] == static_cast<std::int64_t>(blocks_due(shard, goal)) &&
           (!owns_remainder(shard, goal) || remainder_end == goal);
}

std::optional<BlockRun> Coverage::next(std::size_t goal) const {
    const std::size_t shards = shard_blocks.size();
    for (std::size_t shard = 0; shard < shards; ++shard) {
        const auto done = static_cast<std::size_t>(shard_blocks[shard]);
        if (shard_blocks[shard] != absent && done < blocks_due(shard, goal)) {
            return BlockRun{shard + done * shards, shards, blocks_due(shard, goal) - done,
                            block_trials};
        }
    }
    const std::size_t last = goal / block_trials;
    if (shard_blocks[last % shards] != absent && !is_finished(last % shards, goal) &&
        !exceeds(goal)) {
        return BlockRun{last, shards, 1, goal % block_trials};
    }
    return std::nullopt;
}

void Coverage::record(const BlockRun& done) {
    if (done.trials < block_trials) {
        remainder_end = done.first * block_trials + done.trials;
    } else {
        shard_blocks[done.first % shard_blocks.size()] += static_cast<std::int64_t>(done.count);
    }
}

void Coverage::join_if_finished(std::size_t goal) {
    for (std::size_t shard = 0; shard < shard_blocks.size(); ++shard) {
        if (!is_finished(shard, goal)) {
            return;
        }
    }
    shard_blocks = {static_cast<std::int64_t>(blocks())};
}

}  // namespace bvsweep
