#include "bvsweep/learn/linear/ridge/lanes/tall_system.hpp"

#include <algorithm>

namespace bvsweep::BVSWEEP_PATH {

// Without its first row and column, R belongs to the centred design: that is the free intercept.
// With no intercept, the first row is one more row of data.
void TallSystem::prepare(const Job& job, Intercept intercept) {
    unknowns.prepare(job, intercept, design.columns);
    const std::size_t skipped = unknowns.first_column();
    const std::size_t size = design.factor.size() - skipped;
    factor.resize(size, job.sides());
    for (std::size_t j = 0; j < size; ++j) {
        const Lanes* const row = design.factor.row(j + skipped);
        std::copy(row + skipped + j, row + design.factor.width(), factor.row(j) + j);
    }
    row_.assign(factor.width(), Lanes(0.0));
    if (intercept == Intercept::none) {
        std::copy_n(design.factor.row(0) + 1, factor.width(), row_.begin());
        absorb(factor, {row_.data(), 1, 1});
    }

    trace = Lanes(0.0);
    for (std::size_t j = 0; j < size; ++j) {
        Lanes* const row = factor.row(j);
        for (std::size_t k = j; job.study.standardize && k < size; ++k) {
            row[k] *= unknowns.scalings()[k];
        }
        trace += sum_of_squares(row + j, size - j);
    }
    unreachable_.resize(job.sides() * (size + 1));
    for (std::size_t side = 0; side < job.sides(); ++side) {
        Lanes* const sums = &unreachable_[side * (size + 1)];
        sums[size] = xsimd::fma(row_[size + side], row_[size + side], design.residuals[side]);
        for (std::size_t j = size; j-- > 0;) {
            sums[j] =
                xsimd::fma(factor.row(j)[size + side], factor.row(j)[size + side], sums[j + 1]);
        }
    }
}

[[gnu::noinline]] Lanes TallSystem::residual_squares(const Lanes* w, std::size_t count,
                                                     std::size_t side) const {
    Lanes sum = unreachable(side, count);
    for (std::size_t j = 0; j < count; ++j) {
        const Lanes* const row = factor.row(j);
        Lanes residual = row[factor.size() + side];
        for (std::size_t k = j; k < count; ++k) {
            residual = minus_product(row[k], w[k], residual);
        }
        sum = xsimd::fma(residual, residual, sum);
    }
    return sum;
}

}  // namespace bvsweep::BVSWEEP_PATH
