#include "bvsweep/learn/linear/ridge/lanes/hard_fits.hpp"

#include <algorithm>
#include <cmath>

namespace bvsweep::BVSWEEP_PATH {

void HardFits::begin(const Job& job, DesignReader& reader, std::size_t lambda_end) {
    constexpr std::size_t most_kept_values = 4'000'000;
    job_ = &job;
    reader_ = &reader;
    lambda_end_ = lambda_end;
    solved_.clear();
    places_.clear();
    const std::size_t values = job.tile.ks.size() * (job.features() + 1 + Fit::header) *
                               job.sides() * job.batches() * lane_count;
    lambdas_at_once_ = std::clamp<std::size_t>(most_kept_values / values, 1, 64);
}

void HardFits::refit(Lanes doubt, const FitAddress& address, const System& system, Fit fit,
                     Lanes unreachable) {
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
        if (doubles(&doubt)[lane] <= 1) {
            continue;
        }
        const std::pair key{address.batch * lane_count + lane, address.count};
        Solved& solved = solved_[key];
        if (address.lambda >= solved.lambdas.end) {
            solved = solve(address, system, lane);
        }
        const std::size_t index =
            (address.lambda - solved.lambdas.begin) * job_->sides() + address.side;
        const PivotedFits& fits = solved.fits;
        doubles(&fit.residual_squares())[lane] =
            fits.residual_squares[index] + doubles(&unreachable)[lane];
        doubles(&fit.ill_conditioned())[lane] = fits.ill_conditioned[index] ? 1 : 0;
        for (std::size_t j = 0; j < address.count; ++j) {
            doubles(system.unknowns.in(fit) + j)[lane] = fits.weights[index * address.count + j];
        }
        if (index + 1 == solved.lambdas.size() * job_->sides()) {
            solved_.erase(key);
        }
    }
}

RidgeProblem HardFits::extract(const FitAddress& address, const System& system,
                               std::size_t lane) const {
    RidgeProblem problem;
    problem.rows = system.rows;
    problem.samples = job_->samples();
    problem.matrix.reserve(system.rows * address.count);
    for (std::size_t j = 0; j < address.count + job_->sides(); ++j) {
        for (std::size_t row = 0; row < system.rows; ++row) {
            const Lanes value = system.entry(row, j);
            (j < address.count ? problem.matrix : problem.targets).push_back(doubles(&value)[lane]);
        }
    }
    for (std::size_t j = 0; j < address.count; ++j) {
        problem.column_scales.push_back(
            std::sqrt(doubles(&system.unknowns.squared_sizes()[j])[lane]));
    }
    return problem;
}

HardFits::Solved HardFits::solve(const FitAddress& address, const System& system,
                                 std::size_t lane) {
    const Job& job = *job_;
    job.poll();
    RidgeProblem problem = extract(address, system, lane);
    problem.least_rank = [&] { return least_rank_of(address, system.unknowns, lane); };
    const IndexRange lambdas{address.lambda,
                             std::min(lambda_end_, address.lambda + lambdas_at_once_)};
    std::vector<double> penalties;
    for (std::size_t lambda = lambdas.begin; lambda < lambdas.end; ++lambda) {
        penalties.push_back(job.penalty(lambda));
    }
    return {lambdas, solve_pivoted(factor_with_pivoting(problem), penalties)};
}

std::size_t HardFits::least_rank_of(const FitAddress& address, const Unknowns& unknowns,
                                    std::size_t lane) {
    const Job& job = *job_;
    auto& places = places_[address.batch];
    if (places.empty() && job.study.basis->inputs == BasisKind::Inputs::one) {
        places = reader_->places(job, address.batch, 4096 + 4 * job.features());
    }
    places.resize(lane_count);
    return least_rank(job.study, *job.tile.basis, unknowns.intercept(), job.samples(),
                      address.count - unknowns.count(0), places[lane]);
}

}  // namespace bvsweep::BVSWEEP_PATH
