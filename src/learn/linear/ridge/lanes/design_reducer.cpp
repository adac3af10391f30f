#include "bvsweep/learn/linear/ridge/lanes/design_reducer.hpp"

#include <cmath>

namespace bvsweep::BVSWEEP_PATH {

// With few rows for each column there is little to save, and the design is often ill-conditioned.
DesignReducer::DesignReducer(const Job& job, DesignReader& reader)
    : job_(job), reader_(reader), tries_cholesky_(job.samples() >= 4 * (job.features() + 1)) {}

void DesignReducer::reduce(std::size_t batch, ReducedDesign& design) {
    tries_cholesky_ = tries_cholesky_ && reduce_by_cholesky(batch, design);
    if (!tries_cholesky_) {
        reduce_by_householder(batch, design);
    }
    undo_shift(design);
}

// Each column is taken relative to the mean of its first rows, which keeps the digits of data far
// from zero and makes a constant column exactly zero. A long column is spared that if its mean is
// smaller than its spread.
void DesignReducer::choose_origin(const NewRows& rows) {
    const auto count = static_cast<double>(rows.count);
    const bool is_long = job_.samples() >= 8 * rows.count;
    shifted_.clear();
    for (std::size_t column = 1; column < origin_.size(); ++column) {
        const Lanes* const entries = rows.entries + column * rows.stride;
        const Lanes mean = entries[0] + sum_from_first(entries, rows.count) * (1 / count);
        if (!is_long ||
            !xsimd::all(2 * count * mean * mean < sum_of_squares(entries, rows.count))) {
            origin_[column] = mean;
            shifted_.push_back(column);
        }
    }
}

// `take` leaves the residuals in the sides.
template <class Take>
void DesignReducer::read_shifted(std::size_t batch, ReducedDesign& design, Take take) {
    const std::size_t size = job_.features() + 1;
    origin_.assign(size + job_.sides(), Lanes(0.0));
    design.residuals.assign(job_.sides(), Lanes(0.0));
    reader_.read(job_, batch, [&](std::size_t first, const NewRows& rows) {
        if (first == 0) {
            choose_origin(rows);
        }
        for (const std::size_t column : shifted_) {
            Lanes* const entries = rows.entries + column * rows.stride;
            const Lanes shift = origin_[column];
            const std::size_t count = rows.count;
            _Pragma("GCC unroll 4") for (std::size_t row = 0; row < count; ++row) {
                entries[row] -= shift;
            }
        }
        take(rows);
        for (std::size_t side = 0; side < job_.sides(); ++side) {
            design.residuals[side] +=
                sum_of_squares(rows.entries + (size + side) * rows.stride, rows.count);
        }
    });
}

void DesignReducer::reduce_by_householder(std::size_t batch, ReducedDesign& design) {
    design.factor.assign_diagonal(job_.features() + 1, job_.sides(), 0);
    read_shifted(batch, design, [&](const NewRows& rows) { absorb(design.factor, rows); });
}

// Rounding in the Gram matrix is magnified by the squared condition number, or by trace/λ if that
// is less. The residuals are differences, so a fit that is all but exact needs Householder too.
bool DesignReducer::reduce_by_cholesky(std::size_t batch, ReducedDesign& design) {
    const std::size_t size = job_.features() + 1;
    gram_.assign_diagonal(size, job_.sides(), 0);
    read_shifted(batch, design, [&](const NewRows& rows) { add_outer_products(gram_, rows); });
    LaneVector inverses;
    factor_shifted(gram_, 0, design.factor, inverses);

    for (std::size_t side = 0; side < job_.sides(); ++side) {
        const Lanes total = design.residuals[side];
        for (std::size_t j = 0; j < size; ++j) {
            const Lanes reached = design.factor.row(j)[size + side];
            design.residuals[side] = minus_product(reached, reached, design.residuals[side]);
        }
        if (!xsimd::all(design.residuals[side] > xsimd::max(1e-4 * total, Lanes(1e-200)))) {
            return false;  // also after a pivot that was not positive
        }
    }

    LaneVector squares(size);
    Lanes trace(0.0);
    for (std::size_t j = 0; j < size; ++j) {
        trace += squares[j] = gram_.row(j)[j];
        if (!xsimd::all(squares[j] > Lanes(1e-200))) {
            return false;
        }
    }
    LaneVector conditions;
    estimate_conditions(design.factor, inverses, squares, 0, conditions);
    const double growth = 1 + std::sqrt(static_cast<double>(job_.samples())) / 4;  // of long sums
    return xsimd::all(growth * conditions.back() <= Lanes(1e6)) ||
           (!job_.study.standardize &&
            job_.first_safe_lambda(growth * trace) == job_.tile.lambdas.begin);
}

// The shift only subtracted multiples of the constant column, so it changed just the first row.
void DesignReducer::undo_shift(ReducedDesign& design) const {
    const std::size_t size = design.factor.size();
    DesignMoments& columns = design.columns;
    Lanes* const first_row = design.factor.row(0);
    const Lanes root = first_row[0];
    columns.means.resize(origin_.size());
    for (std::size_t column = 0; column < origin_.size(); ++column) {
        columns.means[column] = origin_[column] + first_row[column] / root;
        first_row[column] = xsimd::fma(origin_[column], root, first_row[column]);
    }
    columns.squares.assign(size, Lanes(0.0));
    for (std::size_t j = 1; j < size; ++j) {
        const Lanes* const row = design.factor.row(j);
        for (std::size_t column = j; column < size; ++column) {
            columns.squares[column] = xsimd::fma(row[column], row[column], columns.squares[column]);
        }
    }
}

}  // namespace bvsweep::BVSWEEP_PATH
