#pragma once

#include "bvsweep/learn/dense/columns.hpp"
#include "bvsweep/vector/path.hpp"

namespace bvsweep {

/// out[j][i] = exp(rate ‖point i − centre j‖²), for a negative rate. Points and centres have a
/// column for each input. The padding of `out` is left with finite numbers.
BVSWEEP_ON_EVERY_PATH(void gaussian_kernel(MatrixView points, MatrixView centres, double rate,
                                           MatrixRef out))

}  // namespace bvsweep
