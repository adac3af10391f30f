#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "bvsweep/core/clock.hpp"
#include "bvsweep/core/errors.hpp"

namespace bvsweep {

/// Names a fit that may hang: once it has taken far longer than its like, or when a stop ends it.
/// Its own rank prints that at once, since the others may be waiting for this very fit.
class SlowFitWatch {
public:
    /// `longest_seconds` is of the like fits that have ended, and 0 if none has.
    SlowFitWatch(double& longest_seconds, std::function<std::string()> name)
        : longest_seconds_(longest_seconds), name_(std::move(name)) {}

    /// Calls `inner`, and lets its exception pass.
    void poll(const Poll& inner);
    void finish();

private:
    void tell(std::string_view event) const;

    double& longest_seconds_;
    std::function<std::string()> name_;
    Stopwatch watch_;
    bool has_told_ = false;
};

}  // namespace bvsweep
