#pragma once

#include <optional>

#include "bvsweep/learn/linear/lasso/homotopy.hpp"
#include "bvsweep/learn/pacer.hpp"

namespace bvsweep {

/// The elastic net in the space of the rows, where a wide design has far fewer unknowns (after Li,
/// Sun and Toh, 2018). With S the soft threshold at the bound and μ the ridge, the minimum is
/// w = S(Aᵀr)/μ, whose residuals r minimise ½‖r − y‖² + ‖S(Aᵀr)‖²/2μ. That is quadratic while the
/// same weights are zero, so Newton's method ends on the exact minimum.
class DualNewton {
public:
    /// Both arguments must outlive this.
    DualNewton(LassoDesign& design, const VectorPath& path) : design_(design), path_(path) {}

    /// Starts from zero weights in the first `count` unknowns.
    void start(std::size_t count);
    /// For a penalty with a ridge, no larger than the last: writes the `unknowns`, and returns
    /// their RSS. After a failure, where the ridge is lost in rounding, it returns nothing for
    /// good.
    std::optional<double> solve(Penalty penalty, std::span<double> unknowns, Pacer& pacer);

private:
    bool minimise(Penalty penalty, Pacer& pacer);
    void update_gram(Pacer& pacer);
    [[nodiscard]] double step_length(Penalty penalty) const;

    LassoDesign& design_;
    const VectorPath& path_;
    double bound_ = 0;  ///< of the last minimum
    bool has_failed_ = false;
    double trace_ = 0;
    Columns gram_;  ///< Σ a aᵀ over the members, in its lower triangle
    Columns factor_, changed_, signed_;
    Columns vectors_;                            ///< r, y − A w, and the step in r
    std::vector<double> correlations_, slopes_;  ///< Aᵀr, and its step
    std::vector<char> was_member_;
    std::vector<std::size_t> members_;
    std::vector<const double*> columns_;
    std::vector<double> weights_;  ///< of the members
};

}  // namespace bvsweep
