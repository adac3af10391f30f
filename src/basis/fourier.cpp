#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "bvsweep/basis/basis.hpp"

namespace bvsweep {
namespace {

class Fourier final : public Basis {
public:
    explicit Fourier(const BasisSettings& settings)
        : harmonics_(settings.complexity),
          period_(settings.period),
          frequency_(2 * std::numbers::pi / settings.period),
          origin_(settings.centres ? settings.intervals[0].middle() : 0),
          largest_angle_(frequency_ * std::max(std::abs(settings.intervals[0].low),
                                               std::abs(settings.intervals[0].high))) {}

    void evaluate(const double* inputs, std::size_t count, double* features,
                  const ArrayMath& math) const override {
        if (harmonics_ == 0) {
            return;
        }
        double* const sines = features;
        double* const cosines = features + count;
        std::transform(inputs, inputs + count, sines,
                       [&](double x) { return frequency_ * (x - origin_); });
        math.sincos(sines, sines, cosines, count);
        // Rotation adds one rounding error a harmonic, as forming the angle kωx would.
        for (std::size_t k = 1; k < harmonics_; ++k) {
            math.rotate(features + 2 * (k - 1) * count, features, features + 2 * k * count, count);
        }
    }

    void to_raw(std::span<double> coefficients) const override {
        for (std::size_t k = 1; 2 * k < coefficients.size(); ++k) {
            const double shift = as_double(k) * frequency_ * std::remainder(origin_, period_);
            const double of_sine = coefficients[2 * k - 1];
            const double of_cosine = coefficients[2 * k];
            coefficients[2 * k - 1] = of_sine * std::cos(shift) + of_cosine * std::sin(shift);
            coefficients[2 * k] = of_cosine * std::cos(shift) - of_sine * std::sin(shift);
        }
    }

    [[nodiscard]] std::vector<double> quadrature_cuts(Interval range) const override {
        return even_cuts(range, static_cast<double>(harmonics_) * range.width() / period_);
    }

    [[nodiscard]] double rounding_floor(std::size_t feature) const override {
        const std::size_t harmonic = feature / 2 + 1;
        return 1 + static_cast<double>(harmonic) * largest_angle_ / 32;
    }

    [[nodiscard]] std::size_t least_rank(const DesignShape& shape) const override {
        if (shape.is_random) {
            return shape.polynomial_rank(shape.places.size());
        }
        // Places that lie whole periods apart, but for their rounding, count as one.
        std::vector<double> phases;
        for (const double place : shape.places) {
            phases.push_back(std::remainder(place, period_));
        }
        std::sort(phases.begin(), phases.end());
        phases.push_back(phases.front() + period_);
        const double rounding = 16 * std::numeric_limits<double>::epsilon() * largest_angle_;
        std::size_t gaps = 0;
        for (std::size_t i = 1; i < phases.size(); ++i) {
            gaps += frequency_ * (phases[i] - phases[i - 1]) > rounding ? 1 : 0;
        }
        return shape.polynomial_rank(std::max<std::size_t>(gaps, 1));
    }

private:
    std::size_t harmonics_;
    double period_;
    double frequency_;
    double origin_;
    double largest_angle_;
};

}  // namespace

std::unique_ptr<Basis> make_fourier(const BasisSettings& settings) {
    return std::make_unique<Fourier>(settings);
}

}  // namespace bvsweep
