#pragma once

#include <optional>
#include <vector>

#include "bvsweep/learn/linear/lasso/active_set.hpp"

namespace bvsweep {

/// Stands for the objective RSS + 2 bound ‖w‖₁ + ridge ‖w‖².
struct Penalty {
    double bound = 0;
    double ridge = 0;
};

inline double soft_threshold(double value, double bound) {
    const double low = value < bound ? value : bound;
    return value - (low > -bound ? low : -bound);
}

/// The weights of the first `count` unknowns at some penalty. Both lists are padded.
struct LassoSolution {
    std::size_t count = 0;
    Penalty penalty;
    std::vector<double> weights;
    std::vector<double> gradients;  ///< Aᵀ(y − A w)
};

/// Follows the minimum exactly as the penalty falls (Osborne, Presnell and Turlach, 2000).
///
/// At the minimum, the correlations c = Aᵀ(y − A w) − ridge × w lie within ± bound, and a weight is
/// zero unless its own is at the bound. While the same weights are zero, w and c are linear in the
/// bound. So the path is straight between events, at which one unknown enters or leaves.
///
/// The path is not straight in the ridge. When that changes, a pull is added to the correlations
/// which keeps the present weights optimal, and it then fades together with the bound's excess.
/// Time runs from 1 to 0 over such a leg. The lasso has one leg, whatever the λ asked for.
class Homotopy {
public:
    explicit Homotopy(LassoDesign& design) : design_(design), active_(design) {}

    /// Starts from zero weights in the first `count` unknowns.
    void start(std::size_t count);
    /// Starts from a minimum that was found in another way.
    void resume(const LassoSolution& solution);
    /// Moves to a penalty that is no larger than the last. If the path cannot be followed that far,
    /// it stays where it got to.
    void move_to(Penalty penalty);

    [[nodiscard]] ActiveSet& active() { return active_; }
    /// For the members, where it has moved to: the weights, and their correlations in theory.
    void read(double* weights, double* correlations) const;

private:
    struct Event {
        double time = 0;
        std::size_t index = 0;  ///< an unknown that enters, or the position of one that leaves
        bool enters = false;
    };

    [[nodiscard]] double bound_at(double time) const { return final_bound_ + time * bound_slope_; }
    void begin_leg(Penalty end);
    void follow(double stop);
    void advance(double time);
    void enter(std::size_t unknown);
    void leave(std::size_t position);
    void readmit();
    void find_direction();
    Event next_event();

    LassoDesign& design_;
    ActiveSet active_;
    std::size_t count_ = 0;
    std::size_t events_left_ = 0;
    bool has_leg_ = false;
    double final_bound_ = 0, bound_slope_ = 0;
    double time_ = 0;  ///< of the last event
    double stop_ = 0;  ///< the time that `read` gives
    Event next_;
    std::optional<std::size_t> newcomer_;  ///< the unknown that entered at the last event
    std::vector<std::size_t> barred_;      ///< may not enter until a member has left

    // Over the members:
    std::vector<double> weights_, signs_, side_, direction_;
    // Over all unknowns; `margins_` is infinite for those that may not enter:
    std::vector<double> correlations_, slopes_, pulls_, margins_, times_;
};

}  // namespace bvsweep
