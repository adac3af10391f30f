#pragma once

#include <cmath>
#include <limits>
#include <span>

#include "bvsweep/basis/basis.hpp"
#include "bvsweep/study/study.hpp"

// What rounding does to a linear fit. Every solver of ridge and the lasso judges by these.

namespace bvsweep {

/// What is left of a dependent column, among `columns`, is below this share of its size.
inline double rounding_share(std::size_t columns, std::size_t samples) {
    return std::numeric_limits<double>::epsilon() *
           (100 + as_double(columns) + 4 * std::sqrt(as_double(samples)));
}

/// A column that hardly varies about a large mean carries rounding errors that its centred squares
/// do not show. So this share of its squared size is added to them wherever accuracy is judged.
constexpr double hidden_rounding = 1e-12;

/// Whether normal equations of this trace keep eight digits, since their condition number is at
/// most trace/λ + 1. `Number` may be a vector.
template <class Number>
auto is_safe_penalty(Number trace, double penalty) {
    return trace + Number(1e-200) <= Number(5e7 * penalty);
}

/// The rank that a design has at least, without rounding, once a free intercept is eliminated.
/// `places` are the distinct values of a single input, rising.
inline std::size_t least_rank(const Study& study, const Basis& basis, Intercept intercept,
                              std::size_t samples, std::size_t features,
                              std::span<const double> places) {
    const std::size_t rank = basis.least_rank(
        {samples, features, intercept != Intercept::none, study.has_random_inputs(), places});
    return rank - (intercept == Intercept::free && rank > 0 ? 1 : 0);
}

}  // namespace bvsweep
