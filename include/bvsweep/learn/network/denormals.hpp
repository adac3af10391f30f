#pragma once

#include <cstdint>

#include "bvsweep/core/errors.hpp"

namespace bvsweep {

/// While one lives, this thread takes denormal numbers for zero. Decayed weights pass through
/// them on their way to zero, and many processors are a hundred times slower there.
class FlushedDenormals {
public:
    FlushedDenormals();
    ~FlushedDenormals();
    FlushedDenormals(const FlushedDenormals&) = delete;
    FlushedDenormals& operator=(const FlushedDenormals&) = delete;

    /// Calls `poll` in the mode that the rest of the program expects.
    void call_outside(const Poll& poll) const;

private:
    std::uint64_t outer_mode_;
};

}  // namespace bvsweep
