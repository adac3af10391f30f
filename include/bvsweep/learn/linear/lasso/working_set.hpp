#pragma once

#include <optional>

#include "bvsweep/learn/linear/lasso/homotopy.hpp"
#include "bvsweep/learn/pacer.hpp"

namespace bvsweep {

/// Leaps to a minimum that the path would reach only after many events. Coordinate descent among
/// the unknowns that have broken their bound so far guesses which weights are not zero, and one
/// linear system then gives those exactly. Ties and dependent columns are left to the path.
class WorkingSet {
public:
    /// Both arguments must outlive this.
    WorkingSet(LassoDesign& design, const VectorPath& path) : design_(design), path_(path) {}

    /// Forgets the last design.
    void clear();
    /// Whether so many unknowns break this bound that a leap is quicker than the path.
    [[nodiscard]] bool pays(const LassoSolution& from, double bound) const;
    /// Moves `solution` to a smaller penalty and returns its RSS, if that minimum is clearly the
    /// only one. Otherwise it changes nothing.
    std::optional<double> leap(LassoSolution& solution, Penalty penalty, Pacer& pacer);

private:
    [[nodiscard]] double margin(std::size_t unknown) const;
    void extend(std::span<const std::size_t> newcomers, Pacer& pacer);
    bool admit(Pacer& pacer);
    void descend(Pacer& pacer);
    bool solve_exactly(Pacer& pacer);
    double measure_gradients(Pacer& pacer);
    [[nodiscard]] bool is_sole_minimum() const;

    LassoDesign& design_;
    const VectorPath& path_;
    LassoSolution guess_;
    std::vector<std::size_t> unknowns_;  ///< the working set
    std::vector<char> is_working_;
    Columns gram_;  ///< of the working set
    Columns factor_, side_, residuals_;
};

}  // namespace bvsweep
