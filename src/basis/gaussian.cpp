#include <algorithm>

#include "bvsweep/basis/basis.hpp"

namespace bvsweep {
namespace {

class Gaussian final : public Basis {
public:
    explicit Gaussian(const BasisSettings& settings) : centres_(settings.complexity) {
        const Interval interval = settings.intervals[0];
        const std::size_t count = centres_.size();
        for (std::size_t k = 0; k < count; ++k) {
            centres_[k] = count == 1 ? interval.middle() : interval.step(k, count);
        }
        const auto gaps = static_cast<double>(std::max<std::size_t>(count, 2) - 1);
        width_ = settings.width > 0 ? settings.width : interval.width() / gaps;
    }

    void evaluate(const double* inputs, std::size_t count, double* features,
                  const ArrayMath& math) const override {
        const double rate = -0.5 / (width_ * width_);
        for (std::size_t k = 0; k < centres_.size(); ++k) {
            math.bell(inputs, centres_[k], rate, features + k * count, count);
        }
    }

    [[nodiscard]] std::vector<double> quadrature_cuts(Interval /*range*/) const override {
        // Ten widths from its centre a bump is below 1e-21, so the gaps need no cuts.
        std::vector<double> cuts;
        for (const double centre : centres_) {
            for (int step = -5; step <= 5; ++step) {
                const double cut = centre + 2 * step * width_;
                if (cuts.empty() || cut >= cuts.back() + width_) {
                    cuts.push_back(cut);
                }
            }
        }
        return cuts;
    }

    [[nodiscard]] std::size_t least_rank(const DesignShape& shape) const override {
        // The bumps are independent at any places. So is the constant, but for a symmetry.
        const bool is_mirrored = !shape.is_random && shape.features == 1;
        return std::min(is_mirrored ? 1 : shape.terms(), shape.places.size());
    }

private:
    std::vector<double> centres_;
    double width_ = 0;
};

}  // namespace

std::unique_ptr<Basis> make_gaussian(const BasisSettings& settings) {
    return std::make_unique<Gaussian>(settings);
}

}  // namespace bvsweep
