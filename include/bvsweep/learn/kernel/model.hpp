#pragma once

#include <memory>

#include "bvsweep/learn/model.hpp"

namespace bvsweep {

class Problem;
struct VectorPath;

/// Kernel ridge regression with the Gaussian kernel. Its one diagnostic is `df`. A `width` of 0
/// follows each training set. The other arguments outlive it.
std::unique_ptr<Model> make_kernel_model(const Problem& problem, double width,
                                         const VectorPath& path);

}  // namespace bvsweep
