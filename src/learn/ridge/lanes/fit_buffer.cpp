#include "bvsweep/learn/ridge/lanes/fit_buffer.hpp"

#include <algorithm>

namespace bvsweep::BVSWEEP_PATH {

void FitBuffer::open(const Job& job, std::size_t intercept, IndexRange ks, IndexRange lambdas) {
    intercept_ = intercept;
    ks_ = ks;
    lambdas_ = lambdas;
    batches_ = job.batches();
    const std::size_t terms = job.study.features(ks.end - 1) + 1;
    stride_ = (Fit::header + terms) | 1U;  // odd, or the batches would compete for cache sets
    const std::size_t records = job.sides() * ks.size() * lambdas.size() * batches_;
    records_.resize(std::max(records_.size(), records * stride_));
    coordinates_.resize(std::max(coordinates_.size(), batches_ * terms));
    mean_.resize(std::max(mean_.size(), terms));
    errors_.resize(batches_);
    distances_.resize(batches_);
    predictions_.resize(block_rows * batches_);
    points_.resize(job.study.points.size());

    share_ = 1 / static_cast<double>(job.unit.trials);
    present_.assign(batches_, Lanes(1.0));
    std::fill(doubles(present_.data()) + job.unit.trials,
              doubles(present_.data()) + batches_ * lane_count, 0.0);
}

void FitBuffer::deliver(const Job& job) {
    for (std::size_t side = 0; side < job.sides(); ++side) {
        for (std::size_t k = ks_.begin; k < ks_.end; ++k) {
            for (std::size_t lambda = lambdas_.begin; lambda < lambdas_.end; ++lambda) {
                const Fit first = at(k, lambda, side, 0);
                const std::size_t cell = job.grid.index({intercept_, job.tile.n, side, k, lambda});
                job.receiver.expect(cell);
                CellFits fits{cell, summarise(job, k, first), doubles(first.coefficients()),
                              stride_ * lane_count};
                job.receiver.take(fits);
            }
        }
        job.poll();
    }
}

/// Measured from the first value, so that equal values have exactly their own mean.
inline double FitBuffer::mean_of(const Lanes* values, std::size_t stride) const {
    const double first = *doubles(values);
    Lanes sum(0.0);
    for (std::size_t batch = 0; batch + 1 < batches_; ++batch) {
        sum += values[batch * stride] - first;
    }
    sum = xsimd::fma(present_.back(), values[(batches_ - 1) * stride] - first, sum);
    return first + sum_of_lanes(sum) * share_;
}

inline BlockMoments FitBuffer::moments_of(const Lanes* values) const {
    const double mean = mean_of(values, 1);
    Lanes squares(0.0);
    Lanes fourths(0.0);
    for (std::size_t batch = 0; batch < batches_; ++batch) {
        const Lanes distance = (values[batch] - mean) * present_[batch];
        const Lanes square = distance * distance;
        squares += square;
        fourths = xsimd::fma(square, square, fourths);
    }
    return {mean, sum_of_lanes(squares), sum_of_lanes(fourths)};
}

[[gnu::flatten, gnu::noinline]] void FitBuffer::project(const Projection& projection,
                                                        std::size_t terms,
                                                        const Lanes* coefficients) {
    if (projection.independent) {
        const double* const first_row = projection.factor.data();
        const double* const diagonal = first_row + projection.terms();
        for (std::size_t batch = 0; batch < batches_; ++batch) {
            const Lanes* const w = coefficients + batch * stride_;
            Lanes* const u = &coordinates_[batch * terms];
            Lanes mean = w[0];
            for (std::size_t j = 1; j < terms; ++j) {
                mean = xsimd::fma(Lanes(first_row[j]), w[j], mean);
                u[j] = diagonal[j] * w[j];
            }
            u[0] = mean;
            projection.add_couplings(w, terms, u);
        }
        return;
    }
    const std::size_t stride = stride_;
    in_pieces<block_columns>(0, batches_, [&](std::size_t batch, auto width) {
        const Lanes* const w = coefficients + batch * stride;
        Lanes* const u = &coordinates_[batch * terms];
        in_pieces<block_rows>(0, terms, [&](std::size_t top, auto height) {
            std::array<const double*, height> rows{};
            auto sums = make_block<height, width>(zero_entry);
            BVSWEEP_UNROLL
            for (std::size_t r = 0; r < height.value; ++r) {
                rows[r] = projection.row(top + r);
                BVSWEEP_UNROLL
                for (std::size_t i = r; i < height.value; ++i) {
                    BVSWEEP_UNROLL
                    for (std::size_t c = 0; c < width.value; ++c) {
                        sums[r][c] = xsimd::fma(Lanes(rows[r][top + i]), w[c * stride + top + i],
                                                sums[r][c]);
                    }
                }
            }
            const std::size_t rest = top + height;
            accumulate<Sign::plus>(
                sums, terms - rest, [&](auto i, auto r) { return Lanes(rows[r][rest + i]); },
                [&](auto i, auto c) { return w[c * stride + rest + i]; });
            BVSWEEP_UNROLL
            for (std::size_t r = 0; r < height.value; ++r) {
                BVSWEEP_UNROLL
                for (std::size_t c = 0; c < width.value; ++c) {
                    u[c * terms + top + r] = sums[r][c];
                }
            }
        });
    });
}

void FitBuffer::summarise_points(const Job& job, std::size_t terms, const Lanes* coefficients) {
    const std::size_t count = points_.size();
    const double* const features = job.tile.point_features->data();
    in_pieces<block_rows>(0, count, [&](std::size_t point, auto height) {
        in_pieces<block_columns>(0, batches_, [&](std::size_t batch, auto width) {
            const Lanes* const w = coefficients + batch * stride_;
            auto sums =
                make_block<height, width>([&](auto /*r*/, auto c) { return w[c * stride_]; });
            accumulate<Sign::plus>(
                sums, terms - 1,
                [&](auto i, auto r) { return Lanes(features[i * count + point + r]); },
                [&](auto i, auto c) { return w[c * stride_ + 1 + i]; });
            BVSWEEP_UNROLL
            for (std::size_t r = 0; r < height.value; ++r) {
                BVSWEEP_UNROLL
                for (std::size_t c = 0; c < width.value; ++c) {
                    predictions_[r * batches_ + batch + c] = sums[r][c];
                }
            }
        });
        BVSWEEP_UNROLL
        for (std::size_t r = 0; r < height.value; ++r) {
            Lanes* const values = &predictions_[r * batches_];
            points_[point + r].prediction = moments_of(values);
            for (std::size_t batch = 0; batch < batches_; ++batch) {
                const Lanes error = values[batch] - measure_.point_truths[point + r];
                values[batch] = error * error;
            }
            points_[point + r].error = moments_of(values);
        }
    });
}

[[gnu::flatten]] BlockSummary FitBuffer::summarise(const Job& job, std::size_t k, Fit first) {
    const Projection& projection = measure_.projection(job.tile.n, k);
    const std::size_t terms = job.study.features(k) + 1;
    project(projection, terms, first.coefficients());
    for (std::size_t j = 0; j < terms; ++j) {
        mean_[j] = mean_of(&coordinates_[j], terms);
    }

    Lanes squares(0.0);
    Lanes fourths(0.0);
    Lanes residuals(0.0);
    Lanes flagged(0.0);
    in_pieces<block_columns>(0, batches_, [&](std::size_t batch, auto width) {
        const Lanes* const u = &coordinates_[batch * terms];
        auto norms = make_block<2, width>(zero_entry);  // from the mean, and from the truth
        for (std::size_t j = 0; j < terms; ++j) {
            BVSWEEP_UNROLL
            for (std::size_t c = 0; c < width.value; ++c) {
                const Lanes distance = u[c * terms + j] - mean_[j];
                const Lanes error = u[c * terms + j] - projection.target[j];
                norms[0][c] = xsimd::fma(distance, distance, norms[0][c]);
                norms[1][c] = xsimd::fma(error, error, norms[1][c]);
            }
        }
        BVSWEEP_UNROLL
        for (std::size_t c = 0; c < width.value; ++c) {
            const Lanes present = present_[batch + c];
            const Fit fit{first.record + (batch + c) * stride_};
            const Lanes square = present * norms[0][c];
            distances_[batch + c] = square;
            errors_[batch + c] = norms[1][c] + projection.unexplained[terms];
            squares += square;
            fourths = xsimd::fma(square, square, fourths);
            residuals = xsimd::fma(present, fit.residual_squares(), residuals);
            flagged = xsimd::fma(present, fit.ill_conditioned(), flagged);
        }
    });
    summarise_points(job, terms, first.coefficients());
    BlockSummary block;
    block.first_trial = job.unit.first_trial;
    block.errors = {doubles(errors_.data()), job.unit.trials};
    block.error = moments_of(errors_.data());
    block.mean = {mean_.data(), terms};
    block.spread = {0, sum_of_lanes(squares), sum_of_lanes(fourths)};
    block.distances = {doubles(distances_.data()), job.unit.trials};
    block.train_loss = sum_of_lanes(residuals) * share_ / static_cast<double>(job.samples());
    block.failed_fits = static_cast<std::size_t>(sum_of_lanes(flagged));
    block.points = points_;
    block.coordinates = doubles(coordinates_.data());
    block.lanes = lane_count;
    block.batch_stride = terms * lane_count;
    return block;
}

}  // namespace bvsweep::BVSWEEP_PATH
