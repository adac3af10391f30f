#include <Eigen/Core>
#include <Eigen/SVD>
#include <algorithm>
#include <cmath>

#include "bvsweep/learn/linear/ridge/lane_learner.hpp"
#include "bvsweep/results/results.hpp"
#include "bvsweep/sweep/kept_fits.hpp"
#include "catch.hpp"
#include "studies.hpp"

using namespace bvsweep;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

namespace {

/// The intercept, then the weights.
VectorXd reference_fit(MatrixXd design, VectorXd targets, Intercept intercept, double lambda) {
    const Eigen::RowVectorXd means = design.colwise().mean();
    const double target_mean = targets.mean();
    if (intercept == Intercept::free) {
        design.rowwise() -= means;
        targets.array() -= target_mean;
    } else if (intercept == Intercept::none) {
        design.col(0).setZero();
    }
    const Eigen::JacobiSVD<MatrixXd> svd(design, Eigen::ComputeThinU | Eigen::ComputeThinV);
    const VectorXd gains = svd.singularValues().unaryExpr(
        [&](double s) { return s > 1e-12 ? s / (s * s + lambda) : 0; });
    VectorXd fit = svd.matrixV() * gains.cwiseProduct(svd.matrixU().transpose() * targets);
    if (intercept == Intercept::free) {
        fit[0] = target_mean - means.dot(fit);
    }
    return fit;
}

void check_kept_fits(const Problem& problem, const Datasets& kept) {
    const Study& study = problem.study();
    const Grid& grid = study.grid;
    const std::size_t samples = study.samples.front();
    const auto rows = static_cast<Index>(samples);
    const std::size_t most_terms = kept.at("fits/term").size();
    for (std::size_t fit = 0; fit < grid.size() * study.kept_fits; ++fit) {
        const Cell cell = grid.cell(fit / study.kept_fits);
        const std::size_t trial = fit % study.kept_fits;
        const MatrixXd inputs = Eigen::Map<const MatrixXd>(
                                    &kept.at("fits/inputs")[trial * samples * problem.dimension()],
                                    static_cast<Index>(problem.dimension()), rows)
                                    .transpose();
        MatrixXd design = MatrixXd::Ones(rows, static_cast<Index>(study.features(cell.k)) + 1);
        problem.make_basis(cell.k)->evaluate(inputs.data(), samples, design.data() + rows,
                                             scalar_math());
        const VectorXd expected = reference_fit(
            design,
            Eigen::Map<const VectorXd>(
                &kept.at("fits/targets")[(cell.sigma * study.kept_fits + trial) * samples], rows),
            study.intercepts[cell.intercept], study.lambdas[cell.lambda]);
        const Eigen::Map<const VectorXd> found(&kept.at("fits/coefficients")[fit * most_terms],
                                               design.cols());
        CAPTURE(describe(grid, grid.index(cell)), trial);
        REQUIRE((found - expected).norm() <= 1e-7 * expected.norm() + 1e-15);
    }
}

Datasets keep_fits(const Problem& problem, const VectorPath& path, Learner& learner) {
    std::vector<double> records;
    const FitReceiver receiver{.take = [](std::size_t /*cell*/, const BlockSummary& /*block*/) {},
                               .keep = [&](const KeptFit& fit) { record_fit(fit, records); }};
    const std::size_t trials = problem.study().kept_fits;
    const std::size_t block = learner.plan().blocking.block_trials;
    for (std::size_t first = 0; first < trials; first += block) {
        for (std::size_t tile = 0; tile < learner.plan().tile_costs.size(); ++tile) {
            learner.fit({tile, first, std::min(block, trials - first)}, receiver, [] {});
        }
    }
    Datasets kept;
    store_fits(problem.study(), {&problem, 1}, path, trials, {records}, kept);
    return kept;
}

}  // namespace

TEST_CASE("every solver on every vector path equals the SVD") {
    const std::string shape = GENERATE(
        "samples = 30\nK = 0:6",
        "samples = 70\nK = 0:4",                                            // reduced by Cholesky
        "samples = 60\nK = 3,6\nbasis = polynomial\ninputs = uniform:0:1",  // and found wanting
        "samples = 9\nK = 0:14\ndim = 14\nbeta = 1\nbasis = linear\ninputs = normal:1:1",
        "samples = 1\nK = 0:2",
        "samples = 8\nK = 2,3,4,9\ninputs = grid:0:7\nperiod = 7",  // aliased and repeated rows
        "samples = 26\nK = 3,12\nbasis = relu\nredraw-features = no\ndim = 3\nbeta = 1",
        "samples = 12\nK = 4,11,30\nbasis = bspline\ninputs = grid:0:1");
    const bool spectral = GENERATE(false, true);
    const Study study = study_from(shape + "\nintercept = free,penalized,none\nsigma = 0.1,2\n" +
                                   "lambda = 0,1e-6,1e-3,0.1,1,10,1e12\nkeep-fits = 9");
    const Problem problem(study, {});
    const TestMeasure measure = build_test_measure(problem, [] {});
    std::vector<Tile> tiles = cut_into_tiles(study, problem.dimension());
    for (Tile& tile : tiles) {
        tile.spectral = spectral;
    }
    for (const VectorPath& path : available_paths()) {
        CAPTURE(shape, spectral, path.name);
        const auto learner = learn_in_lanes(problem, path, tiles, nullptr);
        learner->prepare(measure, [] {});
        check_kept_fits(problem, keep_fits(problem, path, *learner));
    }
}

TEST_CASE("the vector bell and rotation agree with the C library") {
    constexpr std::size_t count = 37;
    std::mt19937_64 engine = seeded(0);
    std::uniform_real_distribution<double> draw(-3, 3);
    std::vector<double> angles(count);
    std::generate(angles.begin(), angles.end(), [&] { return draw(engine); });
    for (const VectorPath& path : available_paths()) {
        std::vector<double> bells(count);
        std::vector<double> waves(2 * count);
        std::vector<double> doubled(2 * count);
        path.math.bell(angles.data(), 0.5, -2, bells.data(), count);
        path.math.sincos(angles.data(), waves.data(), &waves[count], count);
        path.math.rotate(waves.data(), waves.data(), doubled.data(), count);
        for (std::size_t i = 0; i < count; ++i) {
            CAPTURE(path.name, angles[i]);
            REQUIRE_THAT(bells[i], WithinRel(std::exp(-2 * std::pow(angles[i] - 0.5, 2)), 1e-14));
            REQUIRE_THAT(doubled[i], WithinAbs(std::sin(2 * angles[i]), 1e-15));
            REQUIRE_THAT(doubled[count + i], WithinAbs(std::cos(2 * angles[i]), 1e-15));
        }
    }
}

TEST_CASE("the vector functions agree with the C library") {
    std::mt19937_64 engine = seeded(GENERATE(range(0, 3)));
    std::vector<double> x(1001);
    std::vector<double> found(x.size());
    std::vector<double> expected(x.size());
    const auto [function, low, high] = GENERATE(
        table<ArrayMath::Function ArrayMath::*, double, double>({{&ArrayMath::exp, -760, 720},
                                                                 {&ArrayMath::exp, -1, 1},
                                                                 {&ArrayMath::log, 0, 1},
                                                                 {&ArrayMath::sin, -1e6, 1e6},
                                                                 {&ArrayMath::sin, -3e6, 3e6},
                                                                 {&ArrayMath::log, 0.99, 1.01},
                                                                 {&ArrayMath::log, 0, 1e-307},
                                                                 {&ArrayMath::log, 0, 1e308},
                                                                 {&ArrayMath::cos, -10, 10},
                                                                 {&ArrayMath::sqrt, 0, 1e9}}));
    std::uniform_real_distribution<double> draw(low, high);
    std::generate(x.begin(), x.end(), [&] { return draw(engine); });
    (scalar_math().*function)(x.data(), expected.data(), x.size());
    for (const VectorPath& path : available_paths()) {
        (path.math.*function)(x.data(), found.data(), x.size());
        for (std::size_t i = 0; i < x.size(); ++i) {
            CAPTURE(path.name, x[i]);
            REQUIRE_THAT(found[i], WithinRel(expected[i], 1e-15) || WithinAbs(expected[i], 1e-307));
        }
    }
}
