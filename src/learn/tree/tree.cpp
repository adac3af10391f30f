#include "bvsweep/learn/tree/tree.hpp"

#include <algorithm>
#include <array>

#include "bvsweep/core/vectorised.hpp"

namespace bvsweep {
namespace {

/// Asks four points all seven questions of a tree of depth 3, which is quicker than descending.
/// Returns how many points it has done.
BVSWEEP_VECTORISED std::size_t add_shallow(const Tree& tree, const Inputs& points,
                                           const double* values, double* sums) {
    std::array<std::size_t, 15> nodes{};  // as a full tree, in which a leaf is its own children
    std::array<const double*, 7> columns{};
    std::array<double, 15> numbers{};  // thresholds, and then values
    for (std::size_t i = 0; i < columns.size(); ++i) {
        const Tree::Fork& fork = tree.forks[nodes[i]];
        columns[i] = points.column(fork.input);
        numbers[i] = fork.threshold;
        nodes[2 * i + 1] = fork.left;
        nodes[2 * i + 2] = fork.left + (tree.is_leaf(nodes[i]) ? 0 : 1);
    }
    for (std::size_t i = columns.size(); i < nodes.size(); ++i) {
        numbers[i] = values[nodes[i]];
    }
    const std::size_t whole = points.count / 4 * 4;
    for (std::size_t first = 0; first < whole; first += 4) {
        Four reached[15]{};  // NOLINT(*-avoid-c-arrays): a template would drop the alignment
        _Pragma("GCC unroll 15") for (int i = 14; i >= 0; --i) {
            reached[i] = numbers[i] - Four{};
            if (i < 7) {
                reached[i] = *reinterpret_cast<const Four*>(columns[i] + first) > reached[i]
                                 ? reached[2 * i + 2]
                                 : reached[2 * i + 1];
            }
        }
        *reinterpret_cast<Four*>(sums + first) += reached[0];
    }
    return whole;
}

}  // namespace

void Tree::add_values(const Inputs& points, const double* values, double* sums,
                      Pacer& pacer) const {
    if (height <= 3) {
        for (std::size_t point = add_shallow(*this, points, values, sums); point < points.count;
             ++point) {
            sums[point] += values[leaf_of(points, point)];
        }
    } else {
        std::vector<std::uint32_t> leaves(points.count);
        find_leaves(points, leaves.data(), pacer);
        for (std::size_t point = 0; point < points.count; ++point) {
            sums[point] += values[leaves[point]];
        }
    }
    pacer.advance(points.count);
}

std::uint32_t Tree::leaf_of(const Inputs& points, std::size_t point) const {
    std::uint32_t node = 0;
    while (!is_leaf(node)) {
        node = forks[node].left +
               (points.column(forks[node].input)[point] > forks[node].threshold ? 1 : 0);
    }
    return node;
}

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
        leaves[point] = leaf_of(points, point);
    }
}

}  // namespace bvsweep
