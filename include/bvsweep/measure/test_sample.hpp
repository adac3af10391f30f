#pragma once

#include <optional>
#include <span>
#include <vector>

#include "bvsweep/measure/test_measure.hpp"
#include "bvsweep/stats/groups.hpp"

namespace bvsweep {

/// Test points that are a random sample leave an error in the loss, which shows in how the loss
/// varies between groups of them. Some evenly spread points of a large sample are enough for that.
class TestSample {
public:
    /// For a measure that `is_sampled`. `problem` must outlive this.
    TestSample(const Problem& problem, const TestMeasure& measure, const Poll& poll);

    /// Adds the `group_count` deviations of one fit to `out`; see `group_deviations`.
    /// `predictions` are at all of the measure's points.
    void add_predicted(const double* predictions, double sigma, double* out) const;

    /// The same for several fits with the features at position `k` of the K axis. `coefficients`
    /// holds one fit after another, and the deviations of fit i go to `out + i * stride`.
    void add_linear(std::size_t k, std::span<const double> coefficients, double sigma, double* out,
                    std::size_t stride);

private:
    /// A round is one point of each group; the last may be short.
    [[nodiscard]] std::size_t points_in(std::size_t round) const;
    void evaluate_features(std::size_t k);
    void sum_errors(std::span<const double> coefficients, double sigma,
                    std::span<Groups> sums) const;
    void add_errors(std::size_t round, const Groups& predictions, double sigma, Groups& sums) const;
    void add_deviations(const Groups& sums, double* out) const;

    const Problem& problem_;
    std::size_t population_;
    bool is_exact_;  ///< the points serve the average of the noise alone
    std::vector<std::size_t> places_;
    std::size_t rounds_ = 0;
    std::vector<double> inputs_;  ///< `[round][input][group]`
    std::vector<double> targets_;
    std::vector<double> noise_factors_;
    Groups sizes_{};
    std::optional<std::size_t> features_of_;  ///< the position on the K axis of `features_`
    std::vector<double> features_;
};

}  // namespace bvsweep
