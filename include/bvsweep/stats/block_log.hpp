#pragma once

#include <cstddef>
#include <memory>
#include <memory_resource>
#include <span>

#include "bvsweep/stats/block_summary.hpp"

namespace bvsweep {

/// Copies of block summaries, without their coordinates, that wait to be added to sums.
///
/// A grid's sums are too large to stay in cache. So it is quicker to write a few blocks down as
/// they come, and then to add them cell by cell.
class BlockLog {
public:
    struct Entry {
        BlockSummary block;
        const Entry* earlier;  ///< of the same cell, if any
    };

    /// The entry is valid until `clear`.
    const Entry* append(const BlockSummary& block, const Entry* earlier);
    void clear();

    [[nodiscard]] std::size_t bytes() const { return bytes_; }

private:
    template <class Value>
    std::span<Value> copy(std::span<const Value> values);

    std::unique_ptr<std::pmr::monotonic_buffer_resource> memory_ =
        std::make_unique<std::pmr::monotonic_buffer_resource>();
    std::size_t bytes_ = 0;
};

}  // namespace bvsweep
