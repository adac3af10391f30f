#include <algorithm>
#include <array>

#include "bvsweep/basis/basis.hpp"

namespace bvsweep {
namespace {

/// The K + 1 cubic B-splines on K − 2 even spans sum to one, so the last is left out.
/// Past the interval each keeps its value at the nearer end.
class BSpline final : public Basis {
public:
    explicit BSpline(const BasisSettings& settings)
        : features_(settings.complexity),
          spans_(std::max<std::size_t>(features_, 3) - 2),
          interval_(settings.intervals[0]) {}

    void evaluate(const double* inputs, std::size_t count, double* features,
                  const ArrayMath& /*math*/) const override {
        std::fill_n(features, features_ * count, 0.0);
        const auto spans = static_cast<double>(spans_);
        const double scale = spans / interval_.width();
        for (std::size_t i = 0; i < count; ++i) {
            const double position = std::clamp((inputs[i] - interval_.low) * scale, 0.0, spans);
            const std::size_t span = std::min(static_cast<std::size_t>(position), spans_ - 1);
            const double t = position - static_cast<double>(span);
            const double s = 1 - t;
            const std::array values{s * s * s / 6, 2.0 / 3 - t * t * (1 - t / 2),
                                    2.0 / 3 - s * s * (1 - s / 2), t * t * t / 6};
            for (std::size_t j = 0; j < values.size() && span + j < features_; ++j) {
                features[(span + j) * count + i] = values[j];
            }
        }
    }

    [[nodiscard]] std::vector<double> quadrature_cuts(Interval /*range*/) const override {
        return even_cuts(interval_, static_cast<double>(spans_));
    }

    // Schoenberg and Whitney: splines are independent if each, in order, has a place of its own
    // inside its support. Spline j is positive between knots j − 3 and j + 1.
    [[nodiscard]] std::size_t least_rank(const DesignShape& shape) const override {
        constexpr double margin = 1e-9;  // a place on a knot may miss it by rounding
        const auto spans = static_cast<double>(spans_);
        std::size_t rank = 0;
        std::size_t spline = 0;
        double last = -1;
        for (const double place : shape.places) {
            const double position =
                std::clamp((place - interval_.low) * spans / interval_.width(), 0.0, spans);
            spline = std::max(spline, static_cast<std::size_t>(position + margin));
            if (spline < shape.terms() && position > last &&
                position - margin > static_cast<double>(spline) - 3) {
                ++rank;
                ++spline;
                last = position;
            }
        }
        return rank;
    }

private:
    std::size_t features_;
    std::size_t spans_;
    Interval interval_;
};

}  // namespace

std::unique_ptr<Basis> make_bspline(const BasisSettings& settings) {
    return std::make_unique<BSpline>(settings);
}

}  // namespace bvsweep
