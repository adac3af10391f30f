#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>
#include <xsimd/xsimd.hpp>

namespace bvsweep::BVSWEEP_PATH {

/// One key of each of several lists, which are sorted side by side and without a branch.
using SortKeys = xsimd::batch<std::int32_t>;

/// Puts each lane's `wanted` smallest of the first `count` keys at the front, in order. The rest is
/// lost. `keys` grows as needed, and the largest integer stands in for keys that are lacking.
void sort_smallest(std::vector<SortKeys>& keys, std::size_t count, std::size_t wanted);

}  // namespace bvsweep::BVSWEEP_PATH
