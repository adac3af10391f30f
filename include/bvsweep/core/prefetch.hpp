#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace bvsweep {

inline void prefetch_line(const void* address) {
    __builtin_prefetch(address, 1);
    asm volatile("");  // or GCC finds that the caller does nothing, and drops it
}

/// Asks the processor to load the first `count` values, or all if there are fewer.
template <class Value>
void prefetch_front(const std::vector<Value>& values, std::size_t count) {
    constexpr std::size_t cache_line = 64;
    for (std::size_t i = 0; i < std::min(count, values.size()); i += cache_line / sizeof(Value)) {
        prefetch_line(&values[i]);
    }
}

}  // namespace bvsweep
