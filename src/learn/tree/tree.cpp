#include "bvsweep/learn/tree/tree.hpp"

#include <algorithm>
#include <array>

namespace bvsweep {

void Tree::find_leaves(const Inputs& points, std::uint32_t* leaves, Pacer& pacer) const {
    // Each step of a descent waits for the last, so several points go down together.
    constexpr std::size_t together = 8;
    // Looking for an early end costs a mispredicted branch, which only a tall tree repays.
    constexpr std::size_t steps_between_looks = 12;
    const Fork* const all = forks.data();
    const std::size_t count = points.count;
    const auto step = [&](std::uint32_t node, const double* point) {
        const Fork& fork = all[node];
        return fork.left + static_cast<std::uint32_t>(point[fork.input * count] > fork.threshold);
    };
    const std::size_t whole = count / together * together;
    for (std::size_t first = 0; first < whole; first += together) {
        std::array<std::uint32_t, together> at{};
        std::size_t depth = 0;
        for (std::size_t look = steps_between_looks; depth < height; look += 4) {
            for (const std::size_t end = std::min(look, height); depth < end; ++depth) {
                for (std::size_t i = 0; i < together; ++i) {
                    at[i] = step(at[i], points.values + first + i);
                }
            }
            std::uint32_t descending = 0;
            for (std::size_t i = 0; depth < height && i < together; ++i) {
                descending |= all[at[i]].left ^ at[i];
            }
            if (descending == 0) {
                break;
            }
        }
        std::copy(at.begin(), at.end(), leaves + first);
        pacer.advance(together * depth);
    }
    for (std::size_t point = whole; point < count; ++point) {
        std::uint32_t node = 0;
        while (!is_leaf(node)) {
            node = step(node, points.values + point);
        }
        leaves[point] = node;
    }
}

}  // namespace bvsweep
