#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "bvsweep/learn/trial/summariser.hpp"
#include "bvsweep/measure/cancellation.hpp"
#include "bvsweep/measure/test_measure.hpp"
#include "bvsweep/measure/test_sample.hpp"

namespace bvsweep {

/// For the squared error, in whose coordinates it is a squared distance.
class RegressionSummariser final : public Summariser {
public:
    /// `roots` are √weight at the test points, for each set of them; empty for coefficients.
    RegressionSummariser(const Problem& problem, const TestMeasure& measure,
                         std::vector<std::vector<double>> roots, const Poll& poll);

    /// Fits of a smaller K than the cell's count as padded with zeros.
    BlockSummary summarise(const Cell& cell, std::size_t first_trial, std::span<const FitView> fits,
                           bool has_points) override;
    std::span<const double> at_points(std::size_t n, const FitView& fit) override;

    /// Half the squared distance between two fits of a cell.
    double gap(const Cell& cell, const double* first, const double* second);

private:
    void to_coordinates(const Cell& cell, const FitView& fit, std::span<double> out) const;
    void summarise_points(std::size_t n, std::span<const FitView> fits);
    /// Those that the model marked, and those whose terms cancel. Needs the errors and distances.
    void mark_failures(const Cell& cell, std::span<const FitView> fits, BlockSummary& block);
    void sum_test_deviations(const Cell& cell, std::span<const FitView> fits);
    [[nodiscard]] const std::vector<double>& roots(std::size_t n) const {
        return roots_[roots_.size() > 1 ? n : 0];
    }

    const Problem& problem_;
    const Study& study_;
    const TestMeasure& measure_;
    std::vector<std::vector<double>> roots_;
    Cancellation cancellation_;
    std::optional<TestSample> test_sample_;
    std::map<std::size_t, std::vector<double>> point_features_;  ///< by position on the K axis
    std::vector<double> coordinates_, mean_, errors_, distances_, deviations_, predictions_,
        scratch_;
    std::vector<PointSummary> points_;
};

}  // namespace bvsweep
