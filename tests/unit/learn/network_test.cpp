#include <cmath>
#include <limits>
#include <numeric>

#include "bvsweep/learn/network/denormals.hpp"
#include "bvsweep/learn/network/trainer.hpp"
#include "catch.hpp"
#include "studies.hpp"

using namespace bvsweep;

namespace {

std::vector<float> random_floats(std::size_t count, std::mt19937_64& random) {
    std::vector<float> values(count);
    std::uniform_real_distribution<float> uniform(-1, 1);
    std::generate(values.begin(), values.end(), [&] { return uniform(random); });
    return values;
}

/// A network and its training set, with the objective written out plainly in double precision.
struct NetworkCase {
    NetworkCase(const NetworkShape& network, std::size_t count) : shape(network) {
        auto random = seeded(static_cast<int>(shape.parameters() + count));
        inputs = random_floats(count * shape.inputs, random);
        targets = random_floats(count, random);
        start = random_floats(shape.parameters(), random);
        for (std::size_t i = 0; i < start.size(); ++i) {
            start[i] = is_absent(i) ? 0 : start[i];
        }
    }

    [[nodiscard]] bool is_absent(std::size_t parameter) const {
        return shape.biases == Intercept::none && shape.is_bias(parameter);
    }

    [[nodiscard]] NetworkRows rows() const {
        return {inputs.data(), targets.data(), targets.size()};
    }

    [[nodiscard]] double objective(const std::vector<double>& parameters, double penalty) const {
        const double bias_penalty = shape.biases == Intercept::penalized ? penalty : 0;
        std::vector<double> outputs(targets.size(), parameters.back());
        double total = bias_penalty * std::pow(parameters.back(), 2);
        for (std::size_t unit = 0; unit < shape.width; ++unit) {
            const double* const weights = &parameters[unit * (shape.inputs + 2)];
            const double bias = weights[shape.inputs];
            const double output_weight = weights[shape.inputs + 1];
            const double* const end = weights + shape.inputs;
            total += penalty * std::inner_product(weights, end, weights, 0.0) +
                     penalty * output_weight * output_weight + bias_penalty * bias * bias;
            for (std::size_t row = 0; row < outputs.size(); ++row) {
                const double z =
                    std::inner_product(weights, end, &inputs[row * shape.inputs], bias);
                const bool is_tanh = shape.activation == Activation::tanh;
                outputs[row] += output_weight * (is_tanh ? std::tanh(z) : std::max(z, 0.0));
            }
        }
        for (std::size_t row = 0; row < outputs.size(); ++row) {
            total += std::pow(outputs[row] - targets[row], 2);
        }
        return total / (2 * static_cast<double>(targets.size()));
    }

    [[nodiscard]] double slope(std::size_t parameter, double penalty) const {
        constexpr double step = 1e-7;
        std::vector<double> moved(start.begin(), start.end());
        moved[parameter] += step;
        const double above = objective(moved, penalty);
        moved[parameter] -= 2 * step;
        return (above - objective(moved, penalty)) / (2 * step);
    }

    [[nodiscard]] std::unique_ptr<NetworkTrainer> trained(const VectorPath& path,
                                                          const std::vector<double>& penalties,
                                                          std::size_t steps) const {
        auto trainer = BVSWEEP_OF_PATH(path, make_network_trainer)(shape, start, penalties);
        trainer->train(rows(), steps, 0.01, [] {});
        return trainer;
    }

    NetworkShape shape;
    std::vector<float> inputs;
    std::vector<float> targets;
    std::vector<float> start;
};

std::vector<double> filling_penalties(std::size_t width, const VectorPath& path) {
    std::vector<double> penalties(networks_side_by_side(width, 2 * path.lanes));
    std::iota(penalties.begin(), penalties.end(), 0.5);
    return penalties;
}

bool keeps_denormals() {
    const volatile float smallest = std::numeric_limits<float>::min();
    const volatile float half = smallest / 2;
    return half > 0;
}

}  // namespace

TEST_CASE("a network's gradient matches finite differences") {
    const auto [inputs, width, rows] =
        GENERATE(table<std::size_t, std::size_t, std::size_t>({{1, 1, 1},
                                                               {1, 2, 7},
                                                               {1, 3, 50},
                                                               {1, 8, 65},
                                                               {1, 70, 6},
                                                               {2, 1, 131},
                                                               {9, 5, 19},
                                                               {3, 21, 10},
                                                               {5, 83, 5}}));
    const Activation activation = GENERATE(Activation::tanh, Activation::relu);
    const Intercept biases = GENERATE(Intercept::free, Intercept::penalized, Intercept::none);
    const NetworkCase problem({inputs, width, activation, biases}, rows);
    for (const VectorPath& path : available_paths()) {
        const std::vector<double> penalties = filling_penalties(width, path);
        const std::vector<float> gradient =
            problem.trained(path, penalties, 1)->gradient(penalties.size() - 1);
        double worst = 0;
        for (std::size_t i = 0; i < gradient.size(); ++i) {
            const double expected = problem.is_absent(i) ? 0 : problem.slope(i, penalties.back());
            const double error = std::abs(gradient[i] - expected) / (1 + std::abs(expected));
            worst = error <= worst ? worst : error;
        }
        CAPTURE(path.name, inputs, width, rows, activation, biases);
        CHECK(worst < 1e-5);
    }
}

TEST_CASE("a network trains to the same bits beside any others") {
    const std::size_t inputs = GENERATE(1, 3);
    const std::size_t width = GENERATE(1, 2, 3, 7);
    const NetworkCase problem({inputs, width}, 23);
    for (const VectorPath& path : available_paths()) {
        std::vector<double> penalties = filling_penalties(width, path);
        penalties.front() = std::numeric_limits<double>::infinity();
        const auto together = problem.trained(path, penalties, 200);
        CHECK(together->overflowed(0));
        for (std::size_t network = 1; network < penalties.size(); ++network) {
            CHECK(together->parameters(network) ==
                  problem.trained(path, {penalties[network]}, 200)->parameters(0));
            CHECK_FALSE(together->overflowed(network));
        }
    }
}

TEST_CASE("the rational tanh is accurate, and saturates exactly") {
    std::vector<float> points{1e-30F, 1e6F, -1e6F, 1e25F, -3e38F};
    for (int i = -100'000; i <= 100'000; ++i) {
        points.push_back(static_cast<float>(i) * 1e-4F);
    }
    const std::vector<float> one_unit{1, 0, 1, 0};
    const std::vector<double> no_penalty{0};
    for (const VectorPath& path : available_paths()) {
        std::vector<float> values(points.size());
        BVSWEEP_OF_PATH(path, make_network_trainer)
        ({}, one_unit, no_penalty)
            ->predict({points.data(), nullptr, points.size()}, values.data(), [] {});
        std::size_t wrong = 0;
        for (std::size_t i = 0; i < points.size(); ++i) {
            const double exact = std::tanh(static_cast<double>(points[i]));
            const bool is_right = std::abs(values[i] - exact) <= 5e-7 * std::abs(exact) &&
                                  (std::abs(points[i]) < 8.001F || std::abs(values[i]) == 1);
            wrong += is_right ? 0 : 1;
        }
        CAPTURE(path.name);
        CHECK(wrong == 0);
    }
}

#if defined(__x86_64__) || defined(__aarch64__)
TEST_CASE("denormals are flushed for the training alone") {
    {
        const FlushedDenormals flushed;
        CHECK_FALSE(keeps_denormals());
        flushed.call_outside([] { CHECK(keeps_denormals()); });
        CHECK_FALSE(keeps_denormals());
    }
    CHECK(keeps_denormals());
    CHECK_THROWS_AS(FlushedDenormals().call_outside([] { throw Interrupted(); }), Interrupted);
    CHECK(keeps_denormals());
}
#endif

TEST_CASE("one long step of training can be interrupted") {
    const NetworkCase problem({1, 2000}, 20'000);
    const auto trainer = problem.trained(available_paths().back(), {0}, 0);
    CHECK_THROWS_AS(trainer->train(problem.rows(), 1, 0.01, [] { throw Interrupted(); }),
                    Interrupted);
    CHECK(trainer->parameters(0) == problem.start);
}
