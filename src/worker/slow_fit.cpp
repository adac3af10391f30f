#include "bvsweep/worker/slow_fit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "bvsweep/parallel/launcher.hpp"

namespace bvsweep {

void SlowFitWatch::poll(const Poll& inner) {
    try {
        inner();
    } catch (const Interrupted&) {
        if (watch_.seconds() > std::max(2.0, 3 * longest_seconds_)) {
            tell("was stopped after");
        }
        throw;
    }
    constexpr double with_no_like = 600;
    const double patience =
        longest_seconds_ > 0 ? std::max(10.0, 20 * longest_seconds_) : with_no_like;
    if (!has_told_ && watch_.seconds() > patience) {
        has_told_ = true;
        tell("is still running after");
    }
}

void SlowFitWatch::finish() {
    longest_seconds_ = std::max(longest_seconds_, watch_.seconds());
}

void SlowFitWatch::tell(std::string_view event) const {
    const std::string like =
        longest_seconds_ > 0
            ? fmt::format(", where its like took at most {:.2g} s", longest_seconds_)
            : "";
    const std::string line = fmt::format(
        "bvsweep: warning: the fit of {} on rank {} {} {:.0f} s{}. Later trials cannot be saved "
        "without it.\n",
        name_(), launch_from_environment().value_or(Launch{}).rank, event, watch_.seconds(), like);
    static_cast<void>(std::fputs(line.c_str(), stderr));
}

}  // namespace bvsweep
