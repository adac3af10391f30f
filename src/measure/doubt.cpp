#include "bvsweep/measure/doubt.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "bvsweep/measure/test_points.hpp"

namespace bvsweep {
namespace {

/// Of the squares of the truth about its middle, or of the noise scale.
class SquareSums {
public:
    void add(double value) {
        const double square = value * value;
        count_ += 1;
        sum_ += square;
        length_ = std::hypot(length_, square);
        double& least = *std::min_element(largest_.begin(), largest_.end());
        least = std::max(least, square);
    }

    [[nodiscard]] double mean() const { return sum_ / count_; }
    [[nodiscard]] double standard_error() const {
        const double typical = length_ / std::sqrt(count_);
        return std::sqrt(std::max(0.0, typical - mean()) / count_) * std::sqrt(typical + mean());
    }
    /// Where the mean is infinite, the ten largest of any number hold a fifth or more of the sum.
    [[nodiscard]] bool rests_on_a_few() const {
        return std::accumulate(largest_.begin(), largest_.end(), 0.0) > sum_ / 10;
    }

private:
    double count_ = 0;
    double sum_ = 0;
    double length_ = 0;  ///< the root of the sum of fourth powers, which could overflow
    std::array<double, 10> largest_{};
};

using SquaresOfBoth = std::array<SquareSums, 2>;

double median_target(const TestPoints& points) {
    std::vector<double> targets = points.chunk({0, 64}).targets;
    std::nth_element(targets.begin(), targets.begin() + 32, targets.end());
    return targets[32];
}

}  // namespace

bool has_coarse_inputs(const Study& study) {
    const auto is_coarse = [](const Distribution& inputs) {
        const Interval interval = inputs.interval();
        return std::numeric_limits<double>::epsilon() * std::abs(interval.middle()) >
               1e-6 * interval.width();
    };
    return !study.resampling &&
           (is_coarse(study.simulation.inputs) || is_coarse(study.simulation.test_inputs));
}

Doubt check_fixed_points(const Problem& problem, std::size_t size, const Poll& poll) {
    const Simulation& simulation = problem.study().simulation;
    if (!simulation.beta.empty() && !problem.has_noise_scale()) {
        return Doubt::none;
    }
    const std::size_t affordable = 2'000'000 / problem.dimension();
    const std::size_t further =
        std::max(size, std::clamp<std::size_t>(affordable, 10'000, 200'000));
    // The further points follow the test points in their stream, and so are independent of them.
    const TestPoints points = drawn_points(problem, simulation.test_inputs, size + further);
    SquaresOfBoth own;
    SquaresOfBoth dense;
    try {
        const double middle = median_target(points);
        for_each_chunk(points, poll, [&](const TestChunk& chunk, IndexRange range) {
            for (std::size_t i = 0; i < range.size(); ++i) {
                SquaresOfBoth& sums = range.begin + i < size ? own : dense;
                sums[0].add(chunk.targets[i] - middle);
                sums[1].add(chunk.noise_scales[i]);
            }
        });
    } catch (const InputError&) {
        return Doubt::undefined;  // a failure among the test points is refused elsewhere
    }
    if (dense[0].rests_on_a_few() || dense[1].rests_on_a_few()) {
        return Doubt::rare_values;
    }
    const auto falls_short = [&](std::size_t j) {
        const double error = std::hypot(own.at(j).standard_error(), dense.at(j).standard_error());
        return dense.at(j).mean() > 1.01 * own.at(j).mean() + 4 * error;
    };
    return falls_short(0) || falls_short(1) ? Doubt::too_few_points : Doubt::none;
}

}  // namespace bvsweep
