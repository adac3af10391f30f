// Batcher's bitonic sort. A bitonic run rises and then falls, or is a rotation of such a run.
#include "bvsweep/learn/knn/lanes/sorting_network.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "bvsweep/vector/lanes.hpp"

namespace bvsweep::BVSWEEP_PATH {
namespace {

constexpr std::size_t shortest_run = 8;

[[gnu::always_inline]] inline void order_pair(SortKeys& first, SortKeys& second) {
    const SortKeys smaller = xsimd::min(first, second);
    second = xsimd::max(first, second);
    first = smaller;
}

/// Applies a fixed list of comparisons to eight keys, `step` apart, in registers.
template <std::size_t Count>
[[gnu::always_inline]] inline void compare_eight(
    SortKeys* keys, std::size_t step, const std::array<std::array<int, 2>, Count>& pairs) {
    std::array<SortKeys, shortest_run> held;
    BVSWEEP_UNROLL
    for (std::size_t i = 0; i < shortest_run; ++i) {
        held[i] = keys[i * step];
    }
#pragma GCC unroll 19
    for (std::size_t p = 0; p < Count; ++p) {
        order_pair(held[pairs[p][0]], held[pairs[p][1]]);
    }
    BVSWEEP_UNROLL
    for (std::size_t i = 0; i < shortest_run; ++i) {
        keys[i * step] = held[i];
    }
}

// clang-format off
constexpr std::array<std::array<int, 2>, 19> sorting_pairs{{
    {0, 1}, {2, 3}, {4, 5}, {6, 7},  {0, 2}, {1, 3}, {4, 6}, {5, 7},  {1, 2}, {5, 6},
    {0, 4}, {1, 5}, {2, 6}, {3, 7},  {2, 4}, {3, 5},  {1, 2}, {3, 4}, {5, 6}}};
constexpr std::array<std::array<int, 2>, 12> bitonic_pairs{{
    {0, 4}, {1, 5}, {2, 6}, {3, 7},  {0, 2}, {1, 3}, {4, 6}, {5, 7},
    {0, 1}, {2, 3}, {4, 5}, {6, 7}}};
// clang-format on

/// Sorts each of the bitonic runs of `run` keys among the first `size`.
void sort_bitonic(SortKeys* keys, std::size_t size, std::size_t run) {
    while (run > shortest_run) {
        // A pass makes shorter bitonic runs, each of which lies wholly below the next.
        const bool in_eighths = run >= shortest_run * shortest_run;
        const std::size_t step = in_eighths ? run / shortest_run : run / 2;
        for (SortKeys* first = keys; first < keys + size; first += run) {
            for (std::size_t i = 0; i < step; ++i) {
                if (in_eighths) {
                    compare_eight(first + i, step, bitonic_pairs);
                } else {
                    order_pair(first[i], first[i + step]);
                }
            }
        }
        run = step;
    }
    for (SortKeys* first = keys; first < keys + size; first += shortest_run) {
        compare_eight(first, 1, bitonic_pairs);
    }
}

/// `size` is a power of two.
void sort_run(SortKeys* keys, std::size_t size) {
    for (SortKeys* first = keys; first < keys + size; first += shortest_run) {
        compare_eight(first, 1, sorting_pairs);
    }
    for (std::size_t run = shortest_run; run < size; run *= 2) {
        for (SortKeys* first = keys; first < keys + size; first += 2 * run) {
            for (std::size_t i = 0; i < run; ++i) {
                order_pair(first[i], first[2 * run - 1 - i]);
            }
        }
        sort_bitonic(keys, size, run);
    }
}

}  // namespace

void sort_smallest(std::vector<SortKeys>& keys, std::size_t count, std::size_t wanted) {
    const std::size_t kept = std::bit_ceil(std::max(wanted, shortest_run));
    const std::size_t padded = (count + kept - 1) / kept * kept;
    keys.resize(std::max(keys.size(), padded));
    SortKeys* const best = keys.data();
    std::fill(best + count, best + padded, SortKeys(std::numeric_limits<std::int32_t>::max()));
    for (std::size_t first = 0; first < count; first += kept) {
        const std::size_t size = std::bit_ceil(std::clamp(count - first, shortest_run, kept));
        sort_run(best + first, size);
        if (first > 0) {
            // The smaller half of two sorted runs, as a bitonic run.
            for (std::size_t i = 0; i < size; ++i) {
                best[kept - 1 - i] = xsimd::min(best[kept - 1 - i], best[first + i]);
            }
            sort_bitonic(best, kept, kept);
        }
    }
}

}  // namespace bvsweep::BVSWEEP_PATH
