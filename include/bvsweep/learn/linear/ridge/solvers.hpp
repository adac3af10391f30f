#pragma once

#include <memory>
#include <vector>

#include "bvsweep/learn/linear/plain_form.hpp"
#include "bvsweep/learn/linear/ridge/pivoted.hpp"
#include "bvsweep/vector/path.hpp"

namespace bvsweep {

enum class Score { none, loo, gcv };

/// The fits that one call of the model asks for. Solvers leave each cell's unknowns in `out`.
struct RidgeTask {
    const PlainForm& form;
    CellBox cells;
    const std::vector<double>& penalties;  ///< for each λ of `cells`
    Score score;
    const FitOutput& out;
    const Poll& poll;

    [[nodiscard]] std::size_t cell(std::size_t k, std::size_t penalty) const {
        return cells.index(k, cells.lambdas.begin + penalty);
    }
};

/// (RSS/n) / (1 − tr H/n)², for the hat matrix H. `slack` is n − tr H.
inline double gcv_score(std::size_t samples, double residual_squares, double slack) {
    return static_cast<double>(samples) * residual_squares / (slack * slack);
}

/// Whether normal equations of this trace keep eight digits or so. Either λ bounds their condition
/// number, or else `condition`, an upper estimate of it, must be small.
inline bool are_accurate(double trace, double penalty, double condition) {
    return is_safe_penalty(trace, penalty) || condition <= 1e7;
}

/// A column's squared length, for an estimate of the condition number.
inline double guarded_squares(const PlainForm& form, std::size_t column) {
    return form.squares(column) + hidden_rounding * form.squared_size(column);
}

/// Solves normal equations by Cholesky's method, one cell to a lane.
class NormalEquations {
public:
    virtual ~NormalEquations() = default;

    /// Fits the cells at these positions of the K axis, and sets `failed` in those whose fit or
    /// score may have lost too many digits.
    virtual void solve(const RidgeTask& task, IndexRange ks) = 0;
};

/// For fewer unknowns than free rows.
BVSWEEP_ON_EVERY_PATH(std::unique_ptr<NormalEquations> make_primal_equations())
/// For the other cells.
BVSWEEP_ON_EVERY_PATH(std::unique_ptr<NormalEquations> make_dual_equations())

/// Fits again, with pivoting, the failed cells at position `k` of the K axis. Only those that are
/// ill-conditioned stay failed.
void refit_failed_cells(const RidgeTask& task, std::size_t k, SolvePivoted solver);

}  // namespace bvsweep
