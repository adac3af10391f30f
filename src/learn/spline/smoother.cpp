#include "bvsweep/learn/spline/smoother.hpp"

#include <cmath>

namespace bvsweep {

void SplineSmoother::Evidence::observe(const Knot& knot) {
    const double sum = knot.rows * knot.mean;
    value += c * sum;
    slope += b * sum + knot.rows * slope_pull;
    pull += sum;
    determinant += knot.rows * c;
    a += knot.rows;
}

// The state moves along its tangent, and gains the covariance Q = [h³/3 h²/2; h²/2 h]/λ. For 2 × 2
// matrices, (J⁻¹ + Q)⁻¹ = (J + det J adj Q)/(1 + tr JQ + det J det Q).
void SplineSmoother::Evidence::advance(double gap, double roughness) {
    const double q1 = roughness * gap;
    const double q2 = q1 * gap / 2;
    const double q3 = q1 * gap * gap / 3;
    const double shrink = 1 / (1 + a * q3 + 2 * b * q2 + c * q1 + determinant * q1 * q3 / 4);
    value += gap * slope;
    slope_pull = (slope_pull - gap * pull - q2 * value + q3 * slope) * shrink;
    pull = (pull + q1 * value - q2 * slope) * shrink;
    c = (c + gap * (2 * b + gap * a) + determinant * q3) * shrink;
    b = (b + gap * a + determinant * q2) * shrink;
    a = (a + determinant * q1) * shrink;
    determinant *= shrink;
    value *= shrink;
    slope *= shrink;
}

// The precisions add. The right side's slopes point the other way.
SmoothedKnot SplineSmoother::combine(const Evidence& left, const Evidence& right,
                                     const Knot& knot) {
    Evidence all{
        .a = left.a + right.a,
        .b = left.b - right.b,
        .c = left.c + right.c,
        .determinant = left.determinant + right.determinant + left.a * right.c + right.a * left.c +
                       2 * left.b * right.b,
        .pull = left.pull + right.pull,
        .slope_pull = left.slope_pull - right.slope_pull,
        .value = left.value + right.value + right.c * left.pull - right.b * left.slope_pull +
                 left.c * right.pull - left.b * right.slope_pull,
        .slope = left.slope - right.slope - right.b * left.pull + right.a * left.slope_pull +
                 left.b * right.pull - left.a * right.slope_pull};
    const double without = all.determinant;
    const double value_without = without > 0 ? all.value / without : HUGE_VAL;
    all.observe(knot);
    if (!(all.determinant > 0)) {  // a lone knot says nothing of the slope
        return {knot.mean, 0, 1 / knot.rows, 0, value_without};
    }
    const double inverse = 1 / all.determinant;
    return {all.value * inverse, all.slope * inverse, all.c * inverse, without * inverse,
            value_without};
}

std::span<const SmoothedKnot> SplineSmoother::smooth(std::span<const Knot> knots, double penalty) {
    const double roughness = 1 / penalty;
    from_left_.resize(knots.size());
    smoothed_.resize(knots.size());
    Evidence evidence;
    for (std::size_t i = 0; i < knots.size(); ++i) {
        evidence.advance(knots[i].gap, roughness);
        from_left_[i] = evidence;
        evidence.observe(knots[i]);
    }
    evidence = {};
    for (std::size_t i = knots.size(); i-- > 0;) {
        smoothed_[i] = combine(from_left_[i], evidence, knots[i]);
        evidence.observe(knots[i]);
        evidence.advance(knots[i].gap, roughness);
    }
    return smoothed_;
}

}  // namespace bvsweep
