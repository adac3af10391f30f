#include "bvsweep/learn/dense/tridiagonal.hpp"

#include <algorithm>
#include <numeric>

#include "bvsweep/learn/dense/algebra.hpp"

namespace bvsweep {

MatrixRef TridiagonalForm::open(std::size_t size) {
    matrix_.assign(size, divide_up(size, line_size) * line_size);
    for (std::vector<double>* values : {&diagonal_, &below_, &pivots_, &multipliers_}) {
        values->assign(size, 0);
    }
    return matrix_.all().columns(0, size);
}

void TridiagonalForm::reduce(Pacer& pacer) {
    for (std::size_t j = 0; j < diagonal_.size(); ++j) {
        for (std::size_t i = j / line_size * line_size; i < j; ++i) {
            matrix_[j][i] = matrix_[i][j];
        }
    }
    reflectors_ = BVSWEEP_OF_PATH(path_, tridiagonalise)(matrix_.all(), diagonal_.data(),
                                                         below_.data(), pacer);
}

void TridiagonalForm::reflect(std::size_t step, MatrixRef rows, Pacer& pacer) {
    const MatrixRef rest = rows.columns(step + 1, rows.count - step - 1);
    const double* const reflector = matrix_[step] + step + 1;
    products_.assign(rows.rows, 1);
    BVSWEEP_OF_PATH(path_, multiply)(rest, {reflector, 1, 0}, products_.all());
    BVSWEEP_OF_PATH(path_, subtract_product)(products_.all(), {reflector, 0, 1}, rest);
    pacer.advance(rest.count * (rows.rows + 8) / 2);
}

void TridiagonalForm::to_basis(MatrixRef rows, Pacer& pacer) {
    for (std::size_t step = 0; step < reflectors_; ++step) {
        reflect(step, rows, pacer);
    }
}

void TridiagonalForm::from_basis(MatrixRef rows, Pacer& pacer) {
    for (std::size_t step = reflectors_; step-- > 0;) {
        reflect(step, rows, pacer);
    }
}

double TridiagonalForm::trace(std::size_t first) const {
    return std::accumulate(diagonal_.data() + first, diagonal_.data() + diagonal_.size(), 0.0);
}

// The trace of the inverse is the derivative of ln det in λ, so each pivot's derivative is kept.
double TridiagonalForm::shift(std::size_t first, double penalty) {
    first_ = first;
    double hat = 0;
    double slope = 0;
    for (std::size_t i = first; i < diagonal_.size(); ++i) {
        const double multiplier = multipliers_[i] = i > first ? below_[i] / pivots_[i - 1] : 0;
        pivots_[i] = std::max(diagonal_[i] - multiplier * below_[i] + penalty, penalty / 2);
        slope = 1 + multiplier * multiplier * slope;
        hat += 1 - penalty * slope / pivots_[i];
    }
    return hat;
}

void TridiagonalForm::solve(std::span<double> x) const {
    std::ranges::fill(x.first(first_), 0);
    for (std::size_t i = first_ + 1; i < x.size(); ++i) {
        x[i] -= multipliers_[i] * x[i - 1];
    }
    for (std::size_t i = x.size(); i-- > first_;) {
        x[i] = x[i] / pivots_[i] - (i + 1 < x.size() ? multipliers_[i + 1] * x[i + 1] : 0);
    }
}

}  // namespace bvsweep
