#include <algorithm>
#include <array>
#include <cmath>

#include "bvsweep/basis/basis.hpp"

namespace bvsweep {
namespace {

/// With each of the D inputs mapped from its interval to [−3, 3], a is N(0, I/D) and b is N(0, 1),
/// so that the kinks fall among the data whatever its units.
class Relu final : public Basis {
public:
    explicit Relu(const BasisSettings& settings) : inputs_(settings.intervals.size()) {
        // Far from zero, the offset and the products would cancel.
        for (const Interval& interval : settings.intervals) {
            const bool is_far = std::abs(interval.middle()) > 2 * interval.width();
            origins_.push_back(is_far ? interval.middle() : 0);
        }
        const double spread = 6 / std::sqrt(static_cast<double>(inputs_));
        for (std::size_t k = 0; k < settings.complexity; ++k) {
            std::vector<double> unit = settings.draw_normals(k, inputs_ + 1);
            for (std::size_t d = 0; d < inputs_; ++d) {
                unit[d + 1] *= spread / settings.intervals[d].width();
                unit[0] -= unit[d + 1] * (settings.intervals[d].middle() - origins_[d]);
            }
            parameters_.insert(parameters_.end(), unit.begin(), unit.end());
        }
    }

    void evaluate(const double* raw_inputs, std::size_t count, double* features,
                  const ArrayMath& /*math*/) const override {
        std::vector<double> moved(inputs_ * count);
        for (std::size_t d = 0; d < inputs_; ++d) {
            std::transform(raw_inputs + d * count, raw_inputs + (d + 1) * count,
                           moved.data() + d * count, [&](double x) { return x - origins_[d]; });
        }
        const double* const inputs = moved.data();
        constexpr std::size_t strip = 16;  // sums that stay in registers
        for (std::size_t at = 0; at < parameters_.size(); at += inputs_ + 1, features += count) {
            std::size_t i = 0;
            for (; i + strip <= count; i += strip) {
                activate<strip>(&parameters_[at], inputs + i, count, features + i);
            }
            for (; i < count; ++i) {
                activate<1>(&parameters_[at], inputs + i, count, features + i);
            }
        }
    }

    [[nodiscard]] std::vector<double> quadrature_cuts(Interval /*range*/) const override {
        std::vector<double> kinks;
        for (std::size_t at = 0; at < parameters_.size(); at += inputs_ + 1) {
            kinks.push_back(origins_[0] - parameters_[at] / parameters_[at + 1]);
        }
        return kinks;
    }

    [[nodiscard]] std::vector<double> random_parameters() const override {
        std::vector<double> raw = parameters_;
        for (std::size_t at = 0; at < raw.size(); at += inputs_ + 1) {
            for (std::size_t d = 0; d < inputs_; ++d) {
                raw[at] -= raw[at + 1 + d] * origins_[d];
            }
        }
        return raw;
    }

private:
    template <std::size_t Count>
    void activate(const double* unit, const double* inputs, std::size_t stride, double* out) const {
        std::array<double, Count> sums{};
        sums.fill(unit[0]);
        for (std::size_t d = 0; d < inputs_; ++d) {
            for (std::size_t i = 0; i < Count; ++i) {
                sums[i] += unit[d + 1] * inputs[d * stride + i];
            }
        }
        for (std::size_t i = 0; i < Count; ++i) {
            out[i] = (sums[i] + std::abs(sums[i])) / 2;  // max(0, sum) without a branch
        }
    }

    std::size_t inputs_;
    std::vector<double> origins_;
    std::vector<double> parameters_;  ///< for inputs that are measured from `origins_`
};

}  // namespace

std::unique_ptr<Basis> make_relu(const BasisSettings& settings) {
    return std::make_unique<Relu>(settings);
}

}  // namespace bvsweep
