#include "bvsweep/learn/linear/ridge/lanes/tall_solver.hpp"

#include <algorithm>
#include <cmath>

namespace bvsweep::BVSWEEP_PATH {

void TallSolver::Batch::form_normal_equations() {
    form_gram(system.factor, gram);
    moments.clear();
    for (std::size_t column = gram.size(); column < gram.width(); ++column) {
        for (std::size_t j = 0; j < gram.size(); ++j) {
            moments.push_back(gram.row(j)[column]);
        }
    }
}

void TallSolver::solve(const Job& job, DesignReader& reader, FitBuffer& buffer) {
    const std::size_t count = job.batches();
    batches_.resize(std::max(batches_.size(), count));
    DesignReducer reducer(job, reader);
    for (std::size_t batch = 0; batch < count; ++batch) {
        reducer.reduce(batch, batches_[batch].system.design);
    }
    const IndexRange lambdas = job.tile.lambdas;
    for (std::size_t intercept = 0; intercept < job.study.intercepts.size(); ++intercept) {
        std::size_t safe = lambdas.begin;
        for (std::size_t batch = 0; batch < count; ++batch) {
            TallSystem& system = batches_[batch].system;
            system.prepare(job, job.study.intercepts[intercept]);
            safe = std::max(safe,
                            job.first_safe_lambda(system.trace + system.unknowns.rounding_trace()));
            if (safe < lambdas.end) {
                batches_[batch].form_normal_equations();
            }
        }
        counts_.clear();
        for (std::size_t k = job.tile.ks.begin; k < job.tile.ks.end; ++k) {
            counts_.push_back(batches_[0].system.unknowns.count(job.study.features(k)));
        }
        hard_fits_.begin(job, reader, safe);
        const std::size_t factorised = job.tile.spectral ? safe : lambdas.end;
        for (std::size_t lambda = lambdas.begin; lambda < factorised; ++lambda) {
            buffer.open(job, intercept, job.tile.ks, {lambda, lambda + 1});
            for (std::size_t batch = 0; batch < count; ++batch) {
                if (lambda < safe) {
                    solve_by_qr(job, buffer, batch, lambda);
                } else {
                    solve_by_cholesky(job, buffer, batch, lambda);
                }
            }
            buffer.deliver(job);
        }
        if (factorised < lambdas.end) {
            solve_spectral(job, buffer, intercept, {factorised, lambdas.end});
        }
    }
}

// The leading block of the factor belongs to each smaller K, and so does the top of each side.
template <class Finish>
void TallSolver::solve_every_k(const Job& job, FitBuffer& buffer, std::size_t batch,
                               std::size_t lambda, const Triangle& factor, Finish finish) {
    const Unknowns& unknowns = batches_[batch].system.unknowns;
    const double penalty = job.penalty(lambda);
    for (std::size_t side = 0; side < job.sides(); ++side) {
        in_pieces<block_columns>(
            0, job.tile.ks.size(), [&]<std::size_t Width>(std::size_t done, Count<Width>) {
                Group<Width> group;
                group.side = side;
                BVSWEEP_UNROLL
                for (std::size_t c = 0; c < Width; ++c) {
                    const std::size_t k = job.tile.ks.end - 1 - done - c;
                    group.fits[c] = buffer.at(k, lambda, side, batch);
                    group.unknowns[c] = unknowns.in(group.fits[c]);
                    group.counts[c] = counts_[k - job.tile.ks.begin];
                    group.lambdas[c] = penalty;
                }
                // The first fit is the largest.
                const auto target = [counts = group.counts, column = factor.size() + side](
                                        std::size_t j, const Lanes* row, std::size_t c) {
                    return c == 0 || j < counts[c] ? row[column] : Lanes(0.0);
                };
                back_substitute(factor, inverses_, group.counts[0], target, group.unknowns);
                finish(group);
            });
    }
}

// The minimum of RSS + λ‖w‖² is yᵀy − bᵀw, with b = Xᵀy. That gives the RSS almost for free, unless
// the fit is so close that the difference is lost in rounding.
template <std::size_t Columns>
void TallSolver::finish_normal_equations(const Batch& batch, const Group<Columns>& group) {
    const TallSystem& system = batch.system;
    const Lanes* const moments = batch.moments.data() + group.side * batch.gram.size();
    const Lanes* const centres = system.unknowns.centres().data();
    const Lanes total = system.unreachable(group.side, 0);
    for_each_index<divide_up(Columns, block_columns)>([&]<std::size_t Piece>(Count<Piece>) {
        constexpr std::size_t first = Piece * block_columns;
        constexpr std::size_t width = std::min(block_columns, Columns - first);
        auto sums = make_block<3, width>(zero_entry);  // ‖w‖², bᵀw, and w at the centres
        for (std::size_t j = 0; j < group.counts[first]; ++j) {
            const Lanes moment = held(moments[j]);
            const Lanes centre = held(centres[j]);
            for_each_index<width>([&](std::size_t c) {
                const Lanes weight = held(group.unknowns[first + c][j]);
                sums[0][c] = xsimd::fma(weight, weight, sums[0][c]);
                sums[1][c] = xsimd::fma(moment, weight, sums[1][c]);
                sums[2][c] = xsimd::fma(centre, weight, sums[2][c]);
            });
        }
        for_each_index<width>([&](std::size_t c) {
            const Fit fit = group.fits[first + c];
            const std::size_t count = group.counts[first + c];
            const Lanes quick =
                total - xsimd::fma(Lanes(group.lambdas[first + c]), sums[0][c], sums[1][c]);
            const bool holds =
                xsimd::all(quick >= 1e-8 * xsimd::fma(system.trace, sums[0][c], total));
            fit.residual_squares() =
                holds ? quick
                      : system.residual_squares(group.unknowns[first + c], count, group.side);
            fit.ill_conditioned() = Lanes(0.0);
            system.unknowns.restore(fit, count, group.side, sums[2][c]);
        });
    });
}

[[gnu::flatten]] void TallSolver::solve_by_cholesky(const Job& job, FitBuffer& buffer,
                                                    std::size_t batch, std::size_t lambda) {
    factor_shifted(batches_[batch].gram, job.penalty(lambda), factor_, inverses_);
    solve_every_k(job, buffer, batch, lambda, factor_,
                  [&](const auto& group) { finish_normal_equations(batches_[batch], group); });
}

[[gnu::flatten]] void TallSolver::solve_spectral(const Job& job, FitBuffer& buffer,
                                                 std::size_t intercept, IndexRange lambdas) {
    for (std::size_t k = job.tile.ks.begin; k < job.tile.ks.end; ++k) {
        const std::size_t count = counts_[k - job.tile.ks.begin];
        for (std::size_t batch = 0; batch < job.batches(); ++batch) {
            const Triangle& gram = batches_[batch].gram;
            batches_[batch].tridiagonal.reduce(gram, count);
            batches_[batch].tridiagonal.expect_solutions(lambdas.size() * job.sides());
            for (std::size_t side = 0; side < job.sides(); ++side) {
                batches_[batch].tridiagonal.set_side(
                    side, [&](std::size_t j) { return gram.row(j)[gram.size() + side]; });
            }
        }
        in_pieces<Tridiagonal::lambdas_at_once>(
            lambdas.begin, lambdas.end, [&]<std::size_t Width>(std::size_t first, Count<Width>) {
                buffer.open(job, intercept, {k, k + 1}, {first, first + Width});
                Group<Width> group;
                for (std::size_t batch = 0; batch < job.batches(); ++batch) {
                    for (group.side = 0; group.side < job.sides(); ++group.side) {
                        BVSWEEP_UNROLL
                        for (std::size_t c = 0; c < Width; ++c) {
                            group.fits[c] = buffer.at(k, first + c, group.side, batch);
                            group.unknowns[c] = batches_[batch].system.unknowns.in(group.fits[c]);
                            group.counts[c] = count;
                            group.lambdas[c] = job.penalty(first + c);
                        }
                        batches_[batch].tridiagonal.solve(group.side, group.lambdas, group.unknowns,
                                                          rows_);
                        finish_normal_equations(batches_[batch], group);
                    }
                }
                buffer.deliver(job);
            });
    }
}

const Triangle& TallSolver::penalised_factor(const Job& job, const TallSystem& system,
                                             double lambda) {
    if (lambda == 0) {
        return system.factor;
    }
    const std::size_t width = system.factor.width();
    factor_.assign_diagonal(system.factor.size(), job.sides(), std::sqrt(lambda));
    rows_.resize(width * rows_per_pass);
    for (std::size_t top = 0; top < factor_.size(); top += rows_per_pass) {
        const std::size_t count = std::min(rows_per_pass, factor_.size() - top);
        for (std::size_t r = 0; r < count; ++r) {
            const Lanes* const row = system.factor.row(top + r);
            for (std::size_t column = top; column < width; ++column) {
                rows_[column * count + r] = column < top + r ? Lanes(0.0) : row[column];
            }
        }
        absorb(factor_, {rows_.data(), count, count, top});
        job.poll();
    }
    return factor_;
}

// A least-squares fit of condition κ and residual r has a relative error of about
// ε κ (1 + κ‖r‖/‖X‖‖w‖). Past 1e-4 the design may be singular, which only pivoting can tell.
void TallSolver::verify(const FitAddress& address, Fit fit) {
    const TallSystem& system = batches_[address.batch].system;
    const std::size_t count = address.count;
    const std::size_t side = address.side;
    const Lanes* const w = system.unknowns.in(fit);
    Lanes size = system.unreachable(side, 0) + 1e-300;
    for (std::size_t j = 0; j < count; ++j) {
        size = xsimd::fma(w[j] * system.unknowns.squared_sizes()[j], w[j], size);
    }
    fit.residual_squares() = system.residual_squares(w, count, side);
    fit.ill_conditioned() = Lanes(0.0);
    const Lanes squared_condition = conditions_[count];
    const Lanes error = epsilon * (xsimd::sqrt(squared_condition) +
                                   squared_condition * xsimd::sqrt(fit.residual_squares() / size));
    const auto entry = [&](std::size_t row, std::size_t j) {
        const std::size_t column = j < count ? j : system.factor.size() + j - count;
        return column < row ? Lanes(0.0) : system.factor.row(row)[column];
    };
    hard_fits_.refit(error * 1e4, address, {system.unknowns, count, entry}, fit,
                     system.unreachable(side, count));
}

void TallSolver::solve_by_qr(const Job& job, FitBuffer& buffer, std::size_t batch,
                             std::size_t lambda) {
    const TallSystem& system = batches_[batch].system;
    const double penalty = job.penalty(lambda);
    const Triangle& factor = penalised_factor(job, system, penalty);
    invert_diagonal(factor, inverses_);
    estimate_conditions(factor, inverses_, system.unknowns.squared_sizes(), penalty, conditions_);
    solve_every_k(job, buffer, batch, lambda, factor, [&](const auto& group) {
        for (std::size_t c = 0; c < group.fits.size(); ++c) {
            verify({batch, group.counts[c], lambda, group.side}, group.fits[c]);
        }
        system.unknowns.restore(group.fits, group.counts[0], group.side);
    });
}

}  // namespace bvsweep::BVSWEEP_PATH
