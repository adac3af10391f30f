#pragma once

#include "bvsweep/core/array_math.hpp"

namespace bvsweep::BVSWEEP_PATH {

/// For this path's `ArrayMath`.
LaneDraws lane_draws();

}  // namespace bvsweep::BVSWEEP_PATH
