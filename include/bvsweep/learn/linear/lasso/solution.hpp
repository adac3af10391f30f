#pragma once

#include <vector>

#include "bvsweep/learn/linear/lasso/homotopy.hpp"

namespace bvsweep {

/// Takes a solution off the path, and checks it against the data without trusting the path.
class SolutionReader {
public:
    /// No correlation may miss its condition by more than this share of ‖column‖ ‖y‖.
    static constexpr double tolerance = 1e-8;

    struct Verdict {
        double residual_squares;
        bool is_optimal;
    };

    explicit SolutionReader(LassoDesign& design) : design_(design) {}

    /// Fills in a `solution` that has its count and penalty, and says whether it is the minimum.
    Verdict read(Homotopy& path, LassoSolution& solution);

private:
    void scatter(const ActiveSet& active, LassoSolution& solution);
    [[nodiscard]] bool meets_conditions(const LassoSolution& solution, double share) const;
    bool is_settled(ActiveSet& active, const LassoSolution& solution);

    LassoDesign& design_;
    std::vector<double> weights_, pulls_;  ///< over the members
};

}  // namespace bvsweep
