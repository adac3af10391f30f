#include "bvsweep/learn/linear/ridge/spectrum.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "bvsweep/learn/dense/algebra.hpp"
#include "bvsweep/learn/dense/tridiagonal.hpp"

namespace bvsweep {

void RidgeSpectrum::reduce(std::size_t k) {
    k_ = k;
    design_ = form_.matrix().all().columns(0, form_.unknowns(k));
    const MatrixRef gram = gram_.open(std::min(design_.rows, design_.count));
    if (is_wide()) {
        BVSWEEP_OF_PATH(path_, subtract_outer)(design_, design_, gram, pacer_);
        std::transform(gram[0], gram[gram.count], gram[0], std::negate());
    } else {
        if (products_.all().count == 0) {
            const std::size_t most = std::min(design_.rows, form_.unknowns());
            products_.assign(most, most);
            BVSWEEP_OF_PATH(path_, add_gram)
            (form_.matrix().all().columns(0, most), products_.all(), pacer_);
        }
        for (std::size_t j = 0; j < design_.count; ++j) {
            std::copy(products_[j] + j, products_[j] + design_.count, gram[j] + j);
        }
    }
    gram_.reduce(pacer_);
}

void RidgeSpectrum::solve(const RidgeTask& task) {
    const std::size_t size = std::min(design_.rows, design_.count);
    const std::size_t count = task.penalties.size();
    std::vector<double> side(form_.targets(), form_.targets() + (is_wide() ? size : 0));
    if (!is_wide()) {
        side.resize(size);
        BVSWEEP_OF_PATH(path_, add_cross)
        (design_, form_.matrix().all().columns(form_.unknowns(), 1), {side.data(), size, 1, 0});
    }
    Columns solutions;  // a row for each λ
    solutions.assign(count, size);
    for (std::size_t i = 0; i < size; ++i) {
        solutions[i][0] = side[i];
    }
    gram_.to_basis(solutions.all(), pacer_);
    for (std::size_t i = 0; i < size; ++i) {
        side[i] = solutions[i][0];
    }
    double trace = 0;
    for (std::size_t j = 0; j < design_.count; ++j) {
        trace += guarded_squares(form_, j);
    }
    const double total = form_.squares(form_.unknowns());
    for (std::size_t at = 0; at < count; ++at) {
        const double penalty = task.penalties[at];
        const double unfitted =
            as_double(std::min(size, form_.free_rows())) - gram_.shift(0, penalty);
        std::vector<double> x = side;
        gram_.solve(x);
        for (std::size_t i = 0; i < size; ++i) {
            solutions[i][at] = x[i];
        }
        const double length = std::inner_product(x.begin(), x.end(), x.begin(), 0.0);
        const double squares = is_wide()
                                   ? penalty * penalty * length
                                   : total - penalty * length -
                                         std::inner_product(x.begin(), x.end(), side.begin(), 0.0);
        const bool has_cancelled = !is_wide() && !(squares >= 1e-8 * (total + trace * length));
        const double condition = trace * (std::abs(unfitted) + 1e-12) / penalty;
        task.out.residual_squares[task.cell(k_, at)] = squares;
        task.out.failed[task.cell(k_, at)] =
            are_accurate(trace, penalty, condition) && !has_cancelled ? 0 : 1;
    }
    gram_.from_basis(solutions.all(), pacer_);
    if (is_wide()) {
        const Columns duals = solutions;
        solutions.assign(count, design_.count);
        BVSWEEP_OF_PATH(path_, multiply)(duals.all(), Scalars::of(design_), solutions.all());
    }
    for (std::size_t at = 0; at < count; ++at) {
        double* const weights = form_.unknowns_in(task.out.of(task.cell(k_, at)));
        for (std::size_t j = 0; j < design_.count; ++j) {
            weights[j] = solutions[j][at];
        }
    }
}

void RidgeSpectrum::trace_hats(std::span<const double> penalties, double* out) {
    // Eigenvalues below this are lost in rounding. They are 0 if the others stand clear of them,
    // and are as many as the basis promises.
    const double doubt = std::max(1e-12 * gram_.trace(0), 1e-290);
    const double counted = gram_.shift(0, doubt);
    const double most = as_double(std::min(design_.count, form_.free_rows()));
    const double promised =
        std::abs(counted - most) < 0.01 ? most : as_double(form_.least_rank(k_));
    const double rank = std::max(std::round(counted), promised);
    const bool is_clear = std::abs(counted - rank) < 0.01;
    const bool is_full = promised == most;
    for (const double penalty : penalties) {
        double trace = NAN;
        if (penalty >= doubt) {
            trace = gram_.shift(0, penalty);
        } else if (is_clear || (penalty == 0 && is_full)) {
            trace = rank;
        }
        *out++ = trace + (form_.is_centred() ? 1 : 0);
    }
}

}  // namespace bvsweep
