// Error bars against the spread that they claim to measure, over many seeds.
// `unit_tests [calibration] --success` prints the figures that the manual quotes.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "bvsweep/problem/splits.hpp"
#include "bvsweep/results/ranking.hpp"
#include "catch.hpp"
#include "in_process.hpp"
#include "studies.hpp"

using namespace bvsweep;

namespace {

constexpr int calibration_seeds = 120;

/// Estimates from independent runs, and the standard errors that came with them.
class Calibration {
public:
    void add(double estimate, double error) {
        estimates_.push_back(estimate);
        squared_errors_ += error * error;
    }

    void check(const std::string& what) const {
        const auto count = static_cast<double>(estimates_.size());
        const double mean = std::accumulate(estimates_.begin(), estimates_.end(), 0.0) / count;
        double squares = 0;
        for (const double estimate : estimates_) {
            squares += (estimate - mean) * (estimate - mean);
        }
        const double claimed_over_true =
            std::sqrt(squared_errors_ / count / (squares / (count - 1)));
        CAPTURE(what, claimed_over_true);
        CHECK(std::abs(std::log(claimed_over_true)) < std::log(1.4));
    }

private:
    std::vector<double> estimates_;
    double squared_errors_ = 0;
};

Results run_seed(const std::string& text, int seed) {
    return run_in_process(study_from(fmt::format("{}\nseed = {}", text, seed)));
}

/// As docs/file-format.md tells a reader to compute it, for the first cells of two results.
double error_between(const Results& a, const Results& b) {
    double squares = 0;
    for (const std::string kind : {"trial", "test"}) {
        const auto deviation = [&](const Results& results, std::size_t group) {
            const auto stored = results.datasets.find("paired/" + kind + "_deviation");
            const bool is_stored =
                stored != results.datasets.end() && group < stored->second.size();
            return is_stored ? stored->second[group] * results.value("loss", 0) : 0;
        };
        for (std::size_t group = 0; group < group_count; ++group) {
            squares += std::pow(deviation(a, group) - deviation(b, group), 2);
        }
    }
    return std::sqrt(squares);
}

/// y = a - b/2 + ab/2 + noise.
TableRows fresh_table(int seed, std::size_t rows, std::size_t folds) {
    std::mt19937_64 engine = seeded(seed);
    std::normal_distribution<double> normal;
    TableRows table;
    table.features = 2;
    table.folds = folds;
    for (std::size_t row = 0; row < rows; ++row) {
        const double a = normal(engine);
        const double b = normal(engine);
        table.values->insert(table.values->end(), {a, b, a - b / 2 + a * b / 2 + normal(engine)});
    }
    table.split(folds > 1 ? deal_folds(table, 0, 0) : hold_out(table, 0.3, 0));
    return table;
}

}  // namespace

TEST_CASE("the excess loss has the error that it claims", "[calibration]") {
    const std::string study =
        GENERATE("K = 3\nlambda = 1,5\ntrials = 200", "K = 3\nlambda = 1,10\ntrials = 20",
                 "dim = 2\ntruth = x1*x2 + x1\ninputs = normal:0:1\nbasis = linear\nK = 1\nlambda "
                 "= 0,100\ntest-size = 400\ntrials = 200",
                 "learner = knn\nK = 3,12\ntrials = 40");
    Calibration excess;
    Calibration total;
    for (int seed = 0; seed < calibration_seeds; ++seed) {
        const Results results = run_seed(study, seed);
        // One of the two errors is that of the best cell against itself, which is 0.
        excess.add(results.value("loss", 1) - results.value("loss", 0),
                   results.value("excess_loss_se", 0) + results.value("excess_loss_se", 1));
        total.add(results.value("loss", 0), total_error(results, 0));
    }
    excess.check("excess loss of " + study);
    total.check("loss of " + study);
}

TEST_CASE("a single run's variance_se is about right, in blocks of two trials", "[calibration]") {
    const std::string study =
        "beta = 0.2\ndim = 25\ninputs = normal:0:1\nsigma = 1\nsamples = 40\nlearner = forest\n"
        "trees = 12\nsplit-inputs = 5\nK = 30\ntest-size = 600\ntrials = 100\nseed = ";
    constexpr int seeds = 60;
    std::vector<double> errors;
    double sum = 0;
    double squares = 0;
    for (int seed = 0; seed < seeds; ++seed) {
        const Results results = run_in_process(study_from(study + std::to_string(seed)), {}, 2);
        errors.push_back(results.value("variance_se", 0));
        sum += results.value("variance", 0);
        squares += std::pow(results.value("variance", 0), 2);
    }
    const double spread = std::sqrt((squares - sum * sum / seeds) / (seeds - 1));
    const auto is_near = [&](double error) { return error > spread / 2 && error < 2 * spread; };
    CHECK(std::ranges::count_if(errors, is_near) >= seeds * 95 / 100);
}

TEST_CASE("two learners pair, even with unequal trials", "[calibration]") {
    const std::string problem =
        "dim = 2\ntruth = x1*x2 + x1\ninputs = uniform:-1:1\nsamples = 30\ntest-size = 128\n";
    const int trials = GENERATE(48, 300);
    Calibration difference;
    for (int seed = 0; seed < calibration_seeds; ++seed) {
        const Results ridge = run_seed(
            fmt::format("{}basis = linear\nK = 2\nlambda = 1\ntrials = {}", problem, trials), seed);
        const Results knn = run_seed(problem + "learner = knn\nK = 8\ntrials = 48", seed);
        difference.add(knn.value("loss", 0) - ridge.value("loss", 0), error_between(ridge, knn));
    }
    difference.check(fmt::format("{} trials against 48", trials));
}

TEST_CASE("a table's loss has the error that it claims, over fresh tables", "[calibration]") {
    const auto folds = GENERATE(as<std::size_t>(), 1, 5);
    const std::string model = GENERATE("K = 1,2\nlambda = 1", "learner = knn\nK = 2,15");
    Calibration total;
    Calibration excess;
    for (int seed = 0; seed < calibration_seeds; ++seed) {
        const TableRows table = fresh_table(seed, 200, folds);
        const std::string text =
            fmt::format("data = t\ntarget = y\nresample = bootstrap\ntrials = 16\n{}\n{}", model,
                        folds > 1 ? "test-folds = 5" : "");
        const Study study = resolve_study(parse_study_file(text, ""), table.shape());
        const Results results = run_in_process(study, table);
        total.add(results.value("loss", 1), total_error(results, 1));
        excess.add(results.value("loss", 1) - results.value("loss", 0),
                   results.value("excess_loss_se", 0) + results.value("excess_loss_se", 1));
    }
    total.check(fmt::format("loss of {} in {} folds", model, folds));
    excess.check(fmt::format("excess loss of {} in {} folds", model, folds));
}

TEST_CASE("each part of a split has the error that it claims", "[calibration]") {
    const std::string study =
        GENERATE("K = 3\nlambda = 5\ntrials = 200",
                 "learner = forest\ntrees = 2\nK = 3\nsamples = 20\ntrials = 48");
    const bool in_pairs = study.starts_with("learner") && GENERATE(false, true);  // as slow fits go
    std::map<std::string, Calibration> parts;
    for (int seed = 0; seed < calibration_seeds; ++seed) {
        const Results results = run_in_process(
            study_from(fmt::format("{}\nsplit-variance = yes\nseed = {}", study, seed)), {},
            in_pairs ? 2 : 0);
        for (const std::string name :
             {"bias2", "variance", "variance_design", "variance_noise", "variance_learner"}) {
            if (results.value(name + "_se", 0) != 0) {
                parts[name].add(results.value(name, 0), results.value(name + "_se", 0));
            }
        }
    }
    REQUIRE(parts.size() >= 4);
    for (const auto& [name, part] : parts) {
        part.check(fmt::format("{} of {}{}", name, study, in_pairs ? " in pairs" : ""));
    }
}

TEST_CASE("the regret of tuning has the error that it claims", "[calibration]") {
    Calibration regret;
    for (int seed = 0; seed < calibration_seeds; ++seed) {
        const Results results =
            run_seed("K = 3\nlambda = 1,10,100\ntune = loo\nsigma = 2\ntrials = 200", seed);
        regret.add(results.value("tuned/regret", 0), results.value("tuned/regret_se", 0));
    }
    regret.check("regret");
}

TEST_CASE("light tails are rarely marked, whatever the bias", "[calibration]") {
    const int trials = GENERATE(100, 1000, 10'000);
    const std::string model =
        GENERATE("truth = 0\nK = 0\nlambda = 0\nsamples = 4",
                 "truth = 100\nK = 0\nlambda = 4\nintercept = penalized\nsamples = 4",
                 "K = 1\nlambda = 3\nsamples = 12\nnoise = laplace\ninputs = grid:0:10");
    constexpr int runs = 200;
    int marked = 0;
    for (int seed = 0; seed < runs; ++seed) {
        marked +=
            run_seed(fmt::format("{}\ntrials = {}", model, trials), seed).value("caution", 0) > 0
                ? 1
                : 0;
    }
    CAPTURE(model, trials, marked);
    CHECK(marked <= runs / 20);
}
