#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "bvsweep/parallel/world.hpp"

namespace bvsweep {

/// Sends `own` to rank 0, which calls `room` for a place to put each other rank's bytes, in the
/// order of the ranks. Collective.
void gather_bytes(const World& world, std::span<const std::byte> own,
                  const std::function<std::span<std::byte>(std::size_t bytes)>& room);

/// On rank 0, the values of every rank; on the others, nothing. Collective.
template <class Plain>
std::vector<std::vector<Plain>> gather_on_root(const World& world, std::vector<Plain> own) {
    std::vector<std::vector<Plain>> parts(world.is_root() ? 1 : 0);
    gather_bytes(world, std::as_bytes(std::span(own)), [&](std::size_t bytes) {
        return std::as_writable_bytes(std::span(parts.emplace_back(bytes / sizeof(Plain))));
    });
    if (world.is_root()) {
        parts.front() = std::move(own);
    }
    return parts;
}

}  // namespace bvsweep
