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

    /// Writes the `unknowns`, and says whether they are the minimum for `penalty`.
    Verdict read(Homotopy& path, Penalty penalty, std::span<double> unknowns);

private:
    void scatter(const ActiveSet& active, std::span<double> unknowns);
    [[nodiscard]] bool meets_conditions(Penalty penalty, std::size_t count, double share) const;
    bool is_settled(ActiveSet& active, Penalty penalty, std::size_t count);

    LassoDesign& design_;
    std::vector<double> weights_, pulls_;  ///< over the members
    std::vector<double> unknowns_;
    std::vector<double> gradients_;  ///< Aᵀ(y − A w)
};

}  // namespace bvsweep
