#pragma once

#include <cstddef>

#include "bvsweep/core/errors.hpp"

namespace bvsweep {

/// Calls a `Poll` about once a millisecond, from loops whose turns are too short to call it in
/// each.
class Pacer {
public:
    explicit Pacer(const Poll& poll) : poll_(&poll) {}

    /// Notes work of `steps` steps, each of about a nanosecond.
    void advance(std::size_t steps) {
        steps_ += steps;
        if (steps_ >= 1'000'000) {
            steps_ = 0;
            (*poll_)();
        }
    }

private:
    const Poll* poll_;
    std::size_t steps_ = 0;
};

}  // namespace bvsweep
