#pragma once

#include <map>
#include <vector>

#include "bvsweep/learn/trial/scorer.hpp"
#include "bvsweep/learn/trial/summariser.hpp"
#include "bvsweep/measure/test_measure.hpp"
#include "bvsweep/stats/groups.hpp"

namespace bvsweep {

/// For a classifier's probabilities. A block's mean has the layout of `ClassTerms`.
class ClassSummariser final : public Summariser {
public:
    ClassSummariser(const Problem& problem, const TestMeasure& measure, const ArrayMath& math)
        : study_(problem.study()),
          classes_(problem.classes()),
          measure_(measure),
          scorer_(problem, math) {}

    BlockSummary summarise(const Cell& cell, std::size_t first_trial, std::span<const FitView> fits,
                           bool has_points) override;
    std::span<const double> at_points(std::size_t n, const FitView& fit) override;

private:
    [[nodiscard]] Outputs outputs_of(std::size_t n, const double* values) const {
        return {values, measure_.projection(n, 0).weights.size(), classes_};
    }
    double noise(const Cell& cell);
    void add_test_deviations(std::span<const double> losses);

    const Study& study_;
    std::size_t classes_;
    const TestMeasure& measure_;
    Scorer scorer_;
    std::map<std::pair<std::size_t, MetricKind>, double> noises_;  ///< by n
    std::vector<double> mean_, errors_, error_rates_, probabilities_;
    Groups deviations_{};
};

}  // namespace bvsweep
