#include "bvsweep/learn/linear/ridge/lanes/wide_solver.hpp"

#include <algorithm>
#include <cmath>

namespace bvsweep::BVSWEEP_PATH {

void WideSolver::solve(const Job& job, DesignReader& reader, FitBuffer& buffer) {
    batches_.resize(std::max(batches_.size(), job.batches()));
    duals_.resize(Tridiagonal::lambdas_at_once * job.samples());
    for (std::size_t batch = 0; batch < job.batches(); ++batch) {
        batches_[batch].system.load(job, batch, reader);
    }
    const IndexRange lambdas = job.tile.lambdas;
    for (std::size_t intercept = 0; intercept < job.study.intercepts.size(); ++intercept) {
        std::size_t safe = lambdas.begin;
        for (std::size_t batch = 0; batch < job.batches(); ++batch) {
            WideSystem& system = batches_[batch].system;
            system.prepare(job, job.study.intercepts[intercept]);
            safe = std::max(safe,
                            job.first_safe_lambda(system.trace + system.unknowns.rounding_trace()));
        }
        hard_fits_.begin(job, reader, safe);
        const std::size_t updated = job.tile.spectral ? safe : lambdas.end;
        for (std::size_t lambda = lambdas.begin; lambda < updated; ++lambda) {
            solve_by_updating(job, buffer, intercept, lambda, lambda >= safe);
        }
        if (updated < lambdas.end) {
            solve_spectral(job, buffer, intercept, {updated, lambdas.end});
        }
    }
}

void WideSolver::absorb_unknowns(const Job& job, Batch& batch, IndexRange unknowns) {
    const std::size_t size = batch.system.rows;
    rows_.resize(size * rows_per_pass);
    for (std::size_t first = unknowns.begin; first < unknowns.end; first += rows_per_pass) {
        const std::size_t count = std::min(rows_per_pass, unknowns.end - first);
        const Lanes* const entries = batch.system.column(first);
        for (std::size_t i = 0; i < size; ++i) {
            Lanes squares = batch.row_squares[i];
            for (std::size_t r = 0; r < count; ++r) {
                const Lanes entry = rows_[i * count + r] = entries[r * size + i];
                squares = xsimd::fma(entry, entry, squares);
            }
            batch.row_squares[i] = squares;
        }
        absorb(batch.matrix, {rows_.data(), count, count});
        job.poll();
    }
}

// Solving with UᵀU and then forming Aᵀα is as accurate as QR for a minimum-norm problem (Demmel and
// Higham, 1993): the relative error is about ε κ. But the sum Aᵀα cancels, which leaves the weight
// of a column a wrong by ε‖a‖‖α‖ and the predictions by ε‖a‖²‖α‖. With features of very different
// sizes that is far worse than the pivoted solver, which then takes over.
void WideSolver::verify(const FitAddress& address, Fit fit) {
    const WideSystem& system = batches_[address.batch].system;
    const std::size_t count = address.count;
    const Lanes cancellation = sum_of_squares(system.unknowns.squared_sizes().data(), count) *
                               sum_of_squares(duals_.data(), system.rows) /
                               (sum_of_squares(system.targets(address.side), system.rows) + 1e-300);
    const Lanes error = epsilon * xsimd::sqrt(conditions_.back() + cancellation);
    const auto entry = [&](std::size_t row, std::size_t j) {
        return (j < count ? system.column(j) : system.targets(j - count))[row];
    };
    hard_fits_.refit(error * 1e8, address, {system.unknowns, system.rows, entry}, fit, Lanes(0.0));
}

void WideSolver::solve_by_updating(const Job& job, FitBuffer& buffer, std::size_t intercept,
                                   std::size_t lambda, bool is_safe) {
    const double penalty = job.penalty(lambda);
    IndexRange added;
    for (std::size_t k = job.tile.ks.begin; k < job.tile.ks.end; ++k) {
        added = {added.end, batches_[0].system.unknowns.count(job.study.features(k))};
        buffer.open(job, intercept, {k, k + 1}, {lambda, lambda + 1});
        for (std::size_t index = 0; index < job.batches(); ++index) {
            Batch& batch = batches_[index];
            const WideSystem& system = batch.system;
            if (added.begin == 0) {
                batch.matrix.assign_diagonal(system.rows, 0, std::sqrt(penalty));
                batch.row_squares.assign(system.rows, Lanes(0.0));
            }
            absorb_unknowns(job, batch, added);
            invert_diagonal(batch.matrix, inverses_);
            if (!is_safe) {
                estimate_conditions(batch.matrix, inverses_, batch.row_squares, penalty,
                                    conditions_);
            }
            for (std::size_t side = 0; side < job.sides(); ++side) {
                Lanes* const dual = duals_.data();
                std::copy_n(system.targets(side), system.rows, dual);
                solve_transposed(batch.matrix, inverses_, dual);
                back_substitute<1>(batch.matrix, inverses_, system.rows,
                                   [&](std::size_t j, auto...) { return dual[j]; }, {dual});
                const Fit fit = buffer.at(k, lambda, side, index);
                system.expand<1>({dual}, {penalty}, added.end, {fit});
                if (!is_safe) {
                    verify({index, added.end, lambda, side}, fit);
                }
                system.unknowns.restore<1>({fit}, added.end, side);
            }
        }
        buffer.deliver(job);
    }
}

void WideSolver::solve_spectral(const Job& job, FitBuffer& buffer, std::size_t intercept,
                                IndexRange lambdas) {
    const std::size_t rows = batches_[0].system.rows;
    IndexRange added;
    for (std::size_t k = job.tile.ks.begin; k < job.tile.ks.end; ++k) {
        added = {added.end, batches_[0].system.unknowns.count(job.study.features(k))};
        for (std::size_t index = 0; index < job.batches(); ++index) {
            Batch& batch = batches_[index];
            if (added.begin == 0) {
                batch.matrix.assign_diagonal(rows, 0, 0);
            }
            add_outer_products(batch.matrix, batch.system.column(added.begin), added.size());
            job.poll();
            batch.tridiagonal.reduce(batch.matrix, rows);
            batch.tridiagonal.expect_solutions(lambdas.size() * job.sides());
            for (std::size_t side = 0; side < job.sides(); ++side) {
                batch.tridiagonal.set_side(
                    side, [&](std::size_t j) { return batch.system.targets(side)[j]; });
            }
        }
        in_pieces<Tridiagonal::lambdas_at_once>(
            lambdas.begin, lambdas.end, [&]<std::size_t Width>(std::size_t first, Count<Width>) {
                buffer.open(job, intercept, {k, k + 1}, {first, first + Width});
                std::array<Fit, Width> fits;
                std::array<Lanes*, Width> duals{};
                std::array<double, Width> penalties{};
                for (std::size_t index = 0; index < job.batches(); ++index) {
                    for (std::size_t side = 0; side < job.sides(); ++side) {
                        for (std::size_t c = 0; c < Width; ++c) {
                            fits[c] = buffer.at(k, first + c, side, index);
                            duals[c] = duals_.data() + c * rows;
                            penalties[c] = job.penalty(first + c);
                        }
                        batches_[index].tridiagonal.solve(side, penalties, duals, rows_);
                        batches_[index].system.expand(duals, penalties, added.end, fits);
                        batches_[index].system.unknowns.restore(fits, added.end, side);
                    }
                }
                buffer.deliver(job);
            });
    }
}

}  // namespace bvsweep::BVSWEEP_PATH
