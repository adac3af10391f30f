#pragma once

#include "bvsweep/learn/linear/plain_form.hpp"
#include "bvsweep/vector/path.hpp"

namespace bvsweep {

/// Ridge's degrees of freedom at position `k` of the K axis, for each penalty. They are NaN where
/// the features are so nearly dependent that their Gram matrix cannot tell.
void trace_ridge_hats(const PlainForm& form, std::size_t k, std::span<const double> penalties,
                      const VectorPath& path, const Poll& poll, double* out);

}  // namespace bvsweep
