#include "bvsweep/learn/linear/ridge/lanes/triangle.hpp"

namespace bvsweep::BVSWEEP_PATH {
namespace {

/// Forward substitution with Uᵀ. `solve_one(j, rest)` turns what is left of entry j into unknown j.
template <class SolveOne>
void substitute_forward(const Triangle& factor, Lanes* x, SolveOne solve_one) {
    const std::size_t size = factor.size();
    in_pieces<4>(0, size, [&]<std::size_t Height>(std::size_t top, Count<Height>) {
        std::array<Lanes, Height> unknowns;
        std::array<const Lanes*, Height> rows{};
        BVSWEEP_UNROLL
        for (std::size_t r = 0; r < Height; ++r) {
            rows[r] = factor.row(top + r);
            Lanes rest = x[top + r];
            BVSWEEP_UNROLL
            for (std::size_t above = 0; above < r; ++above) {
                rest = minus_product(rows[above][top + r], unknowns[above], rest);
            }
            x[top + r] = unknowns[r] = solve_one(top + r, rest);
        }
        for (std::size_t k = top + Height; k < size; ++k) {
            Lanes rest = x[k];
            BVSWEEP_UNROLL
            for (std::size_t r = 0; r < Height; ++r) {
                rest = minus_product(rows[r][k], unknowns[r], rest);
            }
            x[k] = rest;
        }
    });
}

}  // namespace

void invert_diagonal(const Triangle& factor, LaneVector& inverses) {
    inverses.resize(factor.size());
    for (std::size_t j = 0; j < factor.size(); ++j) {
        inverses[j] = inverse_or_zero(factor.row(j)[j]);
    }
}

void solve_transposed(const Triangle& factor, const LaneVector& inverses, Lanes* x) {
    substitute_forward(factor, x, [&](std::size_t j, Lanes rest) { return rest * inverses[j]; });
}

// LINPACK's idea: solve Uᵀx = ±scales, choosing each sign to make x grow. Its leading entries
// belong to the leading block, so one solve serves every K.
void estimate_conditions(const Triangle& factor, const LaneVector& inverses,
                         const LaneVector& squared_scales, double lambda, LaneVector& conditions) {
    conditions.assign(factor.size() + 1, Lanes(0.0));
    substitute_forward(factor, conditions.data() + 1, [&](std::size_t j, Lanes rest) {
        const Lanes side = xsimd::copysign(xsimd::sqrt(squared_scales[j] + lambda), rest);
        return xsimd::select(inverses[j] > Lanes(0.0), (rest + side) * inverses[j],
                             Lanes(HUGE_VAL));
    });
    for (std::size_t j = 1; j < conditions.size(); ++j) {
        conditions[j] = xsimd::fma(conditions[j], conditions[j], conditions[j - 1]);
    }
}

}  // namespace bvsweep::BVSWEEP_PATH
