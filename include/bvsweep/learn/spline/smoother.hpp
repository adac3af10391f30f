#pragma once

#include <span>
#include <vector>

namespace bvsweep {

/// The rows that share a value of the input.
struct Knot {
    double gap = 0;  ///< from the knot before
    double rows = 0;
    double mean = 0;  ///< of their targets
};

struct SmoothedKnot {
    double value = 0;
    double slope = 0;
    double leverage = 0;       ///< of each of its rows
    double others = 0;         ///< 1 less that of all its rows, to full precision
    double value_without = 0;  ///< from the other knots alone; infinite if they leave it open
};

/// The cubic smoothing spline is the posterior mean of an integrated Wiener process (Wahba, 1978),
/// which a filter from each side finds in linear time. In this form no gap is ever divided by, so
/// nearly equal knots cost no digits, as they do in Reinsch's equations.
class SplineSmoother {
public:
    /// Minimises RSS + `penalty` ∫f″², for at least one knot. The result lasts until the next call.
    std::span<const SmoothedKnot> smooth(std::span<const Knot> knots, double penalty);

private:
    /// What the rows behind a place say of the value and the slope there. The precision is
    /// J = [a −b; −b c], so that its entries and its determinant only ever add positive terms.
    struct Evidence {
        double a = 0, b = 0, c = 0, determinant = 0;
        double pull = 0, slope_pull = 0;  ///< J times the mean
        double value = 0, slope = 0;      ///< the determinant times the mean

        void observe(const Knot& knot);
        void advance(double gap, double roughness);
    };

    static SmoothedKnot combine(const Evidence& left, const Evidence& right, const Knot& knot);

    std::vector<Evidence> from_left_;
    std::vector<SmoothedKnot> smoothed_;
};

}  // namespace bvsweep
