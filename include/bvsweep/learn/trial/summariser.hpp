#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "bvsweep/learn/model.hpp"
#include "bvsweep/measure/cancellation.hpp"
#include "bvsweep/measure/test_measure.hpp"
#include "bvsweep/measure/test_sample.hpp"
#include "bvsweep/stats/block_summary.hpp"

namespace bvsweep {

/// One fit: its coefficients, or its predictions at the test points and then at those of --at.
struct FitView {
    const double* values = nullptr;
    std::size_t k = 0;  ///< its position on the K axis
    double residual_squares = 0;
    double failed = 0;
};

/// Turns fits into coordinates, and a block of them into what the sums take.
class Summariser {
public:
    /// `roots` are √weight at the test points, for each set of them; empty for coefficients.
    Summariser(const Problem& problem, const TestMeasure& measure,
               std::vector<std::vector<double>> roots, const Poll& poll);

    /// Valid until the next call. Fits of a smaller K than the cell's count as padded with zeros.
    /// Leaves the gaps, the tallies and the choices empty.
    BlockSummary summarise(const Cell& cell, std::size_t first_trial, std::span<const FitView> fits,
                           bool has_points);

    /// Half the squared distance between two fits of a cell.
    double gap(const Cell& cell, const double* first, const double* second);

    /// A fit's predictions at the points of --at. Valid until the next call.
    std::span<const double> at_points(std::size_t n, const FitView& fit);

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
