#include "bvsweep/learn/ridge/lanes/hard_fits.hpp"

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
    PivotedFactors design = factor_with_pivoting(extract(address, system, lane));
    design.is_clear = design.is_clear && !has_lost_rank(address, system, lane, design.rank);
    const IndexRange lambdas{address.lambda,
                             std::min(lambda_end_, address.lambda + lambdas_at_once_)};
    std::vector<double> penalties;
    for (std::size_t lambda = lambdas.begin; lambda < lambdas.end; ++lambda) {
        penalties.push_back(job.penalty(lambda));
    }
    return {lambdas, solve_pivoted(design, penalties)};
}

bool HardFits::has_lost_rank(const FitAddress& address, const System& system, std::size_t lane,
                             std::size_t rank) {
    const Job& job = *job_;
    if (rank == std::min(system.rows, address.count)) {
        return false;
    }
    const Intercept intercept = system.unknowns.intercept();
    DesignShape shape;
    shape.samples = job.samples();
    shape.features = address.count - system.unknowns.count(0);
    shape.has_constant = intercept != Intercept::none;
    shape.is_random = job.study.has_random_inputs();
    if (job.study.basis->inputs == BasisKind::Inputs::one) {
        auto& places = places_[address.batch];
        if (places.empty()) {
            places = reader_->places(job, address.batch, 4096 + 4 * job.features());
        }
        shape.places = places[lane];
    }
    return rank + (intercept == Intercept::free ? 1 : 0) < job.tile.basis->least_rank(shape);
}

}  // namespace bvsweep::BVSWEEP_PATH
