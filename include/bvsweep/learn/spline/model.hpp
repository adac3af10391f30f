#pragma once

#include <memory>

#include "bvsweep/learn/model.hpp"

namespace bvsweep {

struct Study;

/// The cubic smoothing spline of one input. Its one diagnostic is `df`. `study` outlives it.
std::unique_ptr<Model> make_spline_model(const Study& study);

}  // namespace bvsweep
