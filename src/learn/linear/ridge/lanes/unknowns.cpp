#include "bvsweep/learn/linear/ridge/lanes/unknowns.hpp"

#include "bvsweep/learn/dense/scaler.hpp"

namespace bvsweep::BVSWEEP_PATH {

void Unknowns::prepare(const Job& job, Intercept intercept, const DesignMoments& columns) {
    intercept_ = intercept;
    standardized_ = job.study.standardize;
    first_column_ = intercept == Intercept::penalized ? 0 : 1;
    columns_ = &columns;
    scalings_.assign(count(job.features()), Lanes(1.0));
    centres_.resize(scalings_.size());
    squared_sizes_.resize(scalings_.size());

    const auto samples = static_cast<double>(job.samples());
    for (std::size_t j = 0; j < scalings_.size(); ++j) {
        const std::size_t column = first_column_ + j;
        const Lanes spread = columns.squares[column];
        const double floor = column == 0 ? 0 : job.tile.basis->rounding_floor(column - 1);
        Lanes size = xsimd::max(spread + samples * columns.means[column] * columns.means[column],
                                Lanes(samples * floor * floor));
        if (standardized_) {
            scalings_[j] =
                xsimd::select(varies(spread, size), xsimd::sqrt(samples / spread), Lanes(1.0));
        }
        if (intercept == Intercept::free) {
            // Centring turns a constant column into exact zeros.
            size = xsimd::select(spread > Lanes(0.0), size, Lanes(0.0));
        }
        centres_[j] = columns.means[column] * scalings_[j];
        squared_sizes_[j] = size * scalings_[j] * scalings_[j];
    }
}

}  // namespace bvsweep::BVSWEEP_PATH
