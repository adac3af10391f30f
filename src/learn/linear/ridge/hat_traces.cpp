#include "bvsweep/learn/linear/ridge/hat_traces.hpp"

#include <algorithm>
#include <cmath>

#include "bvsweep/learn/dense/algebra.hpp"
#include "bvsweep/learn/dense/tridiagonal.hpp"

namespace bvsweep {

void trace_ridge_hats(const PlainForm& form, std::size_t k, std::span<const double> penalties,
                      const VectorPath& path, const Poll& poll, double* out) {
    Pacer pacer(poll);
    const MatrixView design = form.matrix().all().columns(0, form.unknowns(k));
    TridiagonalForm gram(path);  // AᵀA or A Aᵀ, which have the same nonzero eigenvalues
    if (design.count <= design.rows) {
        BVSWEEP_OF_PATH(path, add_cross)(design, design, gram.open(design.count));
    } else {
        BVSWEEP_OF_PATH(path, multiply)
        (design, {design.values, design.stride, 1}, gram.open(design.rows));
    }
    gram.reduce(pacer);

    // Eigenvalues below this are lost in rounding. They are 0 if the others stand clear of them,
    // and are as many as the basis promises.
    const double doubt = std::max(1e-12 * gram.trace(0), 1e-290);
    const double counted = gram.shift(0, doubt);
    const double promised = as_double(form.least_rank(k));
    const double rank = std::max(std::round(counted), promised);
    const bool is_clear = std::abs(counted - rank) < 0.01;
    const bool is_full = promised == as_double(std::min(design.count, form.free_rows()));
    for (const double penalty : penalties) {
        double trace = NAN;
        if (penalty >= doubt) {
            trace = gram.shift(0, penalty);
        } else if (is_clear || (penalty == 0 && is_full)) {
            trace = rank;
        }
        *out++ = trace + (form.is_centred() ? 1 : 0);
    }
}

}  // namespace bvsweep
