#include <algorithm>

#include "bvsweep/basis/basis.hpp"

namespace bvsweep {
namespace {

class Legendre final : public Basis {
public:
    explicit Legendre(const BasisSettings& settings)
        : degree_(settings.complexity), interval_(settings.intervals[0]) {}

    void evaluate(const double* inputs, std::size_t count, double* features,
                  const ArrayMath& /*math*/) const override {
        if (degree_ == 0) {
            return;
        }
        const double middle = interval_.middle();
        const double scale = 2 / interval_.width();
        for (std::size_t i = 0; i < count; ++i) {
            features[i] = (inputs[i] - middle) * scale;
        }
        // Bonnet: (k + 1) P_{k+1} = (2k + 1) t P_k − k P_{k−1}, where feature k − 1 is P_k.
        for (std::size_t k = 1; k < degree_; ++k) {
            const double lag = static_cast<double>(k) / static_cast<double>(k + 1);
            for (std::size_t i = 0; i < count; ++i) {
                const double raised = features[i] * features[(k - 1) * count + i];
                const double before = k == 1 ? 1 : features[(k - 2) * count + i];
                features[k * count + i] = raised + lag * (raised - before);
            }
        }
    }

    [[nodiscard]] std::vector<double> quadrature_cuts(Interval range) const override {
        return polynomial_cuts(range, degree_);
    }

    [[nodiscard]] double rounding_floor(std::size_t /*feature*/) const override { return 1; }

    [[nodiscard]] std::size_t least_rank(const DesignShape& shape) const override {
        return shape.polynomial_rank(shape.places.size());
    }

    [[nodiscard]] std::size_t growth() const override { return degree_; }

private:
    std::size_t degree_;
    Interval interval_;
};

}  // namespace

std::unique_ptr<Basis> make_legendre(const BasisSettings& settings) {
    return std::make_unique<Legendre>(settings);
}

}  // namespace bvsweep
