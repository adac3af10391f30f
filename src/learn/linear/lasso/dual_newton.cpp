#include "bvsweep/learn/linear/lasso/dual_newton.hpp"

#include <algorithm>
#include <cmath>

#include "bvsweep/core/vectorised.hpp"
#include "bvsweep/learn/dense/algebra.hpp"

namespace bvsweep {
namespace {

enum DualVector : std::uint8_t { dual_residuals, primal_residuals, newton_step, dual_vectors };

/// Σ e S(c + length × e).
BVSWEEP_VECTORISED double thresholded_slope(std::span<const double> c, const double* e,
                                            double length, double bound) {
    return sum_of_terms(c.size(), [&](std::size_t j) {
        return e[j] * soft_threshold(c[j] + length * e[j], bound);
    });
}

}  // namespace

void DualNewton::start(std::size_t count) {
    const std::size_t rows = design_.form().rows();
    gram_.assign(rows, rows);
    vectors_.assign(rows, dual_vectors);
    std::copy_n(design_.form().targets(), rows, vectors_[dual_residuals]);
    correlations_.assign(design_.correlations().data(), design_.correlations().data() + count);
    slopes_.resize(count);
    was_member_.assign(count, 0);
    trace_ = bound_ = 0;
    has_failed_ = false;
    for (const double correlation : correlations_) {
        bound_ = std::max(bound_, std::abs(correlation));
    }
}

std::optional<double> DualNewton::solve(Penalty penalty, std::span<double> unknowns, Pacer& pacer) {
    constexpr double longest_stride = 4;  // from further off, Newton's method takes more steps
    const std::size_t rows = design_.form().rows();
    do {
        const double bound = std::max(penalty.bound, bound_ / longest_stride);
        // Scaled with the bound, the last residuals make the same weights zero.
        const double scale = bound < bound_ ? bound / bound_ : 1;
        std::for_each_n(vectors_[dual_residuals], rows, [scale](double& r) { r *= scale; });
        std::ranges::for_each(correlations_, [scale](double& c) { c *= scale; });
        bound_ = std::min(bound_, bound);
        has_failed_ =
            has_failed_ || !minimise({bound, penalty.ridge * bound / penalty.bound}, pacer);
    } while (!has_failed_ && bound_ > penalty.bound);
    if (has_failed_) {
        return std::nullopt;
    }
    std::ranges::fill(unknowns, 0);
    for (std::size_t i = 0; i < members_.size(); ++i) {
        unknowns[members_[i]] = weights_[i];
    }
    const double* const residuals = vectors_[primal_residuals];
    return std::inner_product(residuals, residuals + rows, residuals, 0.0);
}

// No correlation misses its condition by more than ‖column‖ times the gap between r and y − A w.
bool DualNewton::minimise(Penalty penalty, Pacer& pacer) {
    constexpr int most_steps = 60;
    const PlainForm& form = design_.form();
    const std::size_t rows = form.rows();
    double* const dual = vectors_[dual_residuals];
    double* const primal = vectors_[primal_residuals];
    double* const step = vectors_[newton_step];
    for (int taken = 0; taken < most_steps; ++taken) {
        members_.clear();
        columns_.clear();
        weights_.clear();
        for (std::size_t j = 0; j < correlations_.size(); ++j) {
            if (std::abs(correlations_[j]) > penalty.bound) {
                members_.push_back(j);
                columns_.push_back(form.matrix()[j]);
                weights_.push_back(soft_threshold(correlations_[j], penalty.bound) / penalty.ridge);
            }
        }
        design_.kernels().combine({columns_, rows}, weights_.data(), primal);
        double gap = 0;
        for (std::size_t i = 0; i < rows; ++i) {
            primal[i] = form.targets()[i] - primal[i];
            step[i] = penalty.ridge * (primal[i] - dual[i]);
            gap += (primal[i] - dual[i]) * (primal[i] - dual[i]);
        }
        if (std::sqrt(gap) <= 1e-11 * design_.target_length()) {
            return true;
        }
        update_gram(pacer);
        if (!is_safe_penalty(trace_, penalty.ridge)) {
            return false;
        }
        factor_ = gram_;
        for (std::size_t i = 0; i < rows; ++i) {
            factor_[i][i] += penalty.ridge;
        }
        BVSWEEP_OF_PATH(path_, factor_cholesky)(factor_.all(), pacer);
        BVSWEEP_OF_PATH(path_, solve_cholesky)(factor_.all(), step);
        design_.kernels().dots(design_.columns(slopes_.size()), step, slopes_.data());
        pacer.advance(rows * slopes_.size() / 4);
        const auto advance = [length = step_length(penalty)](double value, double slope) {
            return value + length * slope;
        };
        std::transform(dual, dual + rows, step, dual, advance);
        std::ranges::transform(correlations_, slopes_, correlations_.begin(), advance);
    }
    return false;
}

void DualNewton::update_gram(Pacer& pacer) {
    const PlainForm& form = design_.form();
    const std::size_t rows = form.rows();
    std::vector<char> is_member(was_member_.size());
    for (const std::size_t j : members_) {
        is_member[j] = 1;
    }
    std::vector<std::size_t> changes;
    for (std::size_t j = 0; j < is_member.size(); ++j) {
        changes.insert(changes.end(), is_member[j] != was_member_[j] ? 1 : 0, j);
    }
    changed_.assign(rows, changes.size());
    signed_.assign(rows, changes.size());
    for (std::size_t at = 0; const std::size_t j : changes) {
        const double sign = is_member[j] != 0 ? -1 : 1;
        trace_ -= sign * (form.squares(j) + hidden_rounding * form.squared_size(j));
        std::copy_n(form.matrix()[j], rows, changed_[at]);
        std::transform(form.matrix()[j], form.matrix()[j] + rows, signed_[at++],
                       [sign](double entry) { return sign * entry; });
    }
    BVSWEEP_OF_PATH(path_, subtract_outer)(signed_.all(), changed_.all(), gram_.all(), pacer);
    was_member_ = std::move(is_member);
}

/// The whole step, unless the objective is least well before its end.
double DualNewton::step_length(Penalty penalty) const {
    double at_start = 0;
    double squares = 0;
    for (std::size_t i = 0; i < design_.form().rows(); ++i) {
        const double step = vectors_[newton_step][i];
        at_start += (vectors_[dual_residuals][i] - design_.form().targets()[i]) * step;
        squares += step * step;
    }
    const auto slope = [&](double length) {
        return at_start + length * squares +
               thresholded_slope(correlations_, slopes_.data(), length, penalty.bound) /
                   penalty.ridge;
    };
    // Near enough to the least, since the next step corrects this one.
    const double flat = 0.1 * std::abs(slope(0));
    if (slope(1) <= flat) {
        return 1;
    }
    double length = 0.5;
    for (int halvings = 2; halvings < 40; ++halvings) {
        const double here = slope(length);
        if (std::abs(here) <= flat) {
            break;
        }
        length -= std::copysign(std::ldexp(1.0, -halvings), here);
    }
    return length;
}

}  // namespace bvsweep
