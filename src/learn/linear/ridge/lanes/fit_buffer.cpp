#include "bvsweep/learn/linear/ridge/lanes/fit_buffer.hpp"

#include <algorithm>

namespace bvsweep::BVSWEEP_PATH {
namespace {

/// Batches that are projected side by side. A block has a power of two of them.
constexpr std::size_t batches_at_once = 4;

/// Some rows of u = R w, for several batches.
template <std::size_t Height, std::size_t Width>
void project_block(const std::array<const double*, Height>& rows, std::size_t top,
                   std::size_t terms, const Lanes* w, std::size_t stride, Lanes* u) {
    // Starting from products spares a register of zeros, which the block has no room for.
    auto sums = make_block<Height, Width>(
        [&](auto r, auto c) { return rows[r][top + r] * w[c * stride + top + r]; });
    for_each_index<Height * Height>([&](std::size_t at) {
        const std::size_t r = at % Height;
        const std::size_t i = at / Height;
        for_each_index<Width>([&](std::size_t c) {
            if (r < i) {
                sums[r][c] =
                    xsimd::fma(Lanes(rows[r][top + i]), w[c * stride + top + i], sums[r][c]);
            }
        });
    });
    const std::size_t rest = top + Height;
    accumulate<Sign::plus>(
        sums, terms - rest, [&](auto i, auto r) { return Lanes(rows[r][rest + i]); },
        [&](auto i, auto c) { return w[c * stride + rest + i]; });
    for_each_index<Height * Width>([&](std::size_t at) {
        u[at / Height * terms + top + at % Height] = sums[at % Height][at / Height];
    });
}

}  // namespace

void FitBuffer::open(const Job& job, std::size_t intercept, IndexRange ks, IndexRange lambdas) {
    intercept_ = intercept;
    ks_ = ks;
    lambdas_ = lambdas;
    block_.assign(job.unit.trials);
    const std::size_t batches = block_.batches();
    const std::size_t terms = job.study.features(ks.end - 1) + 1;
    stride_ = (Fit::header + terms) | 1U;  // odd, or the batches would compete for cache sets
    const std::size_t records = job.sides() * ks.size() * lambdas.size() * batches;
    records_.resize(std::max(records_.size(), records * stride_));
    coordinates_.resize(std::max(coordinates_.size(), batches * terms));
    mean_.resize(std::max(mean_.size(), terms));
    errors_.resize(batches);
    distances_.resize(batches);
}

[[gnu::noinline]] void FitBuffer::deliver(const Job& job) {
    for (std::size_t side = 0; side < job.sides(); ++side) {
        for (std::size_t k = ks_.begin; k < ks_.end; ++k) {
            for (std::size_t lambda = lambdas_.begin; lambda < lambdas_.end; ++lambda) {
                const Fit first = at(k, lambda, side, 0);
                const Cell cell{intercept_, job.tile.n, side, k, lambda};
                CellFits fits{job.study.fitted_grid.index(cell), summarise(job, cell, first),
                              doubles(first.coefficients()), stride_ * lane_count};
                job.receiver(fits);
            }
        }
        job.poll();
    }
}

[[gnu::flatten, gnu::noinline]] void FitBuffer::project(const Projection& projection,
                                                        std::size_t terms,
                                                        const Lanes* coefficients) {
    const std::size_t batches = block_.batches();
    const std::size_t stride = stride_;
    Lanes* const coordinates = coordinates_.data();
    if (projection.independent) {
        const double* const first_row = projection.factor.data();
        const double* const diagonal = first_row + projection.terms();
        for (std::size_t batch = 0; batch < batches; ++batch) {
            const Lanes* const w = coefficients + batch * stride;
            Lanes* const u = coordinates + batch * terms;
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
    const std::size_t stored = std::min(terms, projection.rows());
    in_pieces<batches_at_once>(0, batches, [&]<std::size_t Width>(std::size_t batch, Count<Width>) {
        in_pieces<block_rows>(0, stored, [&]<std::size_t Height>(std::size_t top, Count<Height>) {
            std::array<const double*, Height> rows{};
            for_each_index<Height>([&](std::size_t r) { rows[r] = projection.row(top + r); });
            project_block<Height, Width>(rows, top, terms, coefficients + batch * stride, stride,
                                         coordinates + batch * terms);
        });
    });
    for (std::size_t batch = 0; stored < terms && batch < batches; ++batch) {
        std::fill_n(coordinates + batch * terms + stored, terms - stored, Lanes(0.0));
    }
}

/// Each trial's squared distances: from the block's mean, and from the truth.
void FitBuffer::measure_distances(const Projection& projection, std::size_t terms) {
    const double* const mean = mean_.data();
    const double* const target = projection.target.data();
    const Lanes unexplained(projection.unexplained[terms]);
    const auto measure = [&]<std::size_t Width>(std::size_t batch, Count<Width>) {
        const Lanes* const u = &coordinates_[batch * terms];
        auto norms = make_block<2, Width>(zero_entry);
        for (std::size_t j = 0; j < terms; ++j) {
            for_each_index<Width>([&](std::size_t c) {
                const Lanes coordinate = held(u[c * terms + j]);
                const Lanes distance = coordinate - mean[j];
                const Lanes error = coordinate - target[j];
                norms[0][c] = xsimd::fma(distance, distance, norms[0][c]);
                norms[1][c] = xsimd::fma(error, error, norms[1][c]);
            });
        }
        for_each_index<Width>([&](std::size_t c) {
            distances_[batch + c] = block_.present()[batch + c] * norms[0][c];
            errors_[batch + c] = norms[1][c] + unexplained;
        });
    };
    in_pieces<batches_at_once>(0, block_.batches(), measure);
}

void FitBuffer::mark_cancellation(const Job& job, const Cell& cell, Fit first) {
    const auto test = cancellation_.test(cell.n, cell.k, job.study.fitted_sigmas[cell.sigma]);
    if (!test) {
        return;
    }
    const std::size_t terms = job.study.features(cell.k) + 1;
    const bool has_variance = test->is_noisy && job.unit.trials > 1;
    for (std::size_t batch = 0; batch < block_.batches(); ++batch) {
        const Fit fit{first.record + batch * stride_};
        const Lanes rounding = sum_in_chains(terms, [&](std::size_t j, Lanes sum) {
            const Lanes part = test->weights[j] * fit.coefficients()[j];
            return xsimd::fma(part, part, sum);
        });
        const Lanes size =
            has_variance ? xsimd::min(errors_[batch], distances_[batch]) : errors_[batch];
        fit.ill_conditioned() =
            xsimd::select(rounding <= size + test->floor, fit.ill_conditioned(), Lanes(1.0));
    }
}

[[gnu::flatten]] BlockSummary FitBuffer::summarise(const Job& job, const Cell& cell, Fit first) {
    const Projection& projection = measure_.projection(cell.n, cell.k);
    const std::size_t terms = job.study.features(cell.k) + 1;
    project(projection, terms, first.coefficients());
    block_.means(coordinates_.data(), terms, terms, mean_.data());
    measure_distances(projection, terms);
    mark_cancellation(job, cell, first);

    Lanes squares(0.0);
    Lanes fourths(0.0);
    Lanes residuals(0.0);
    Lanes flagged(0.0);
    for (std::size_t batch = 0; batch < block_.batches(); ++batch) {
        const Fit fit{first.record + batch * stride_};
        squares += distances_[batch];
        fourths = xsimd::fma(distances_[batch], distances_[batch], fourths);
        residuals = xsimd::fma(block_.present()[batch], fit.residual_squares(), residuals);
        flagged = xsimd::fma(block_.present()[batch], fit.ill_conditioned(), flagged);
    }
    BlockSummary block;
    block.first_trial = job.unit.first_trial;
    block.errors = {doubles(errors_.data()), job.unit.trials};
    block.error = block_.moments(errors_.data());
    block.mean = {mean_.data(), terms};
    block.spread = {0, sum_of_lanes(squares), sum_of_lanes(fourths)};
    block.distances = {doubles(distances_.data()), job.unit.trials};
    block.train_loss =
        sum_of_lanes(residuals) * block_.share() / static_cast<double>(job.samples());
    block.failed_fits = static_cast<std::size_t>(sum_of_lanes(flagged));
    for (std::size_t trial = 0;
         block.failed_fits > 0 && trial < std::min<std::size_t>(job.unit.trials, 64); ++trial) {
        const Fit fit{first.record + trial / lane_count * stride_};
        const bool has_failed = fit.ill_conditioned().get(trial % lane_count) > 0;
        block.failed_trials |= std::uint64_t{has_failed} << trial;
    }
    if (!measure_.point_truths.empty()) {
        block.points = points_.summarise(block_, first.coefficients(), terms, stride_,
                                         job.tile.point_features->data(), measure_.point_truths);
    }
    block.coordinates = doubles(coordinates_.data());
    block.lanes = lane_count;
    block.batch_stride = terms * lane_count;
    return block;
}

}  // namespace bvsweep::BVSWEEP_PATH
