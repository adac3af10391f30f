#pragma once

#include <exception>
#include <functional>

#include "bvsweep/sweep/dispatcher.hpp"
#include "bvsweep/sweep/executor.hpp"

namespace bvsweep {

struct PassHooks {
    std::function<bool()> should_stop;
    /// Collective. It may be called in the middle of a fit, which then goes on.
    std::function<void()> checkpoint;
};

struct PassEnding {
    bool was_stopped = false;    ///< perhaps only as the last block ended
    std::exception_ptr failure;  ///< of a fit on any rank, as `World::together` throws it
};

/// Works through a schedule until it is done, or a rank wants to stop or fails. Each rank asks rank
/// 0, which alone has a `dispatcher`, for one assignment after another. Nothing is asked of a rank
/// that is inside a fit but that it polls. In the end `executor` has committed all that can be.
/// Collective.
PassEnding run_pass(const World& world, Dispatcher* dispatcher, Executor& executor,
                    const PassHooks& hooks);

}  // namespace bvsweep
