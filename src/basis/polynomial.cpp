#include <algorithm>

#include "bvsweep/basis/basis.hpp"

namespace bvsweep {
namespace {

class Polynomial final : public Basis {
public:
    explicit Polynomial(const BasisSettings& settings)
        : degree_(settings.complexity),
          origin_(settings.centres ? settings.intervals[0].middle() : 0),
          scale_(settings.centres ? 2 / settings.intervals[0].width() : 1) {}

    void evaluate(const double* inputs, std::size_t count, double* features,
                  const ArrayMath& /*math*/) const override {
        for (std::size_t k = 0; k < degree_; ++k) {
            for (std::size_t i = 0; i < count; ++i) {
                features[k * count + i] = k == 0 ? (inputs[i] - origin_) * scale_
                                                 : features[i] * features[(k - 1) * count + i];
            }
        }
    }

    void to_raw(std::span<double> coefficients) const override {
        double power = 1;
        for (double& coefficient : coefficients) {
            coefficient *= power;
            power *= scale_;
        }
        // Taylor's shift, by Horner's rule.
        for (std::size_t done = 0; done + 1 < coefficients.size(); ++done) {
            for (std::size_t k = coefficients.size() - 1; k > done; --k) {
                coefficients[k - 1] -= origin_ * coefficients[k];
            }
        }
    }

    [[nodiscard]] std::vector<double> quadrature_cuts(Interval range) const override {
        return polynomial_cuts(range, degree_);
    }

    [[nodiscard]] std::size_t least_rank(const DesignShape& shape) const override {
        const bool has_zero_row =
            !shape.has_constant &&
            std::binary_search(shape.places.begin(), shape.places.end(), origin_);
        return std::min(shape.terms(), shape.places.size() - (has_zero_row ? 1 : 0));
    }

    [[nodiscard]] std::size_t growth() const override { return degree_; }

private:
    std::size_t degree_;
    double origin_;
    double scale_;
};

}  // namespace

std::unique_ptr<Basis> make_polynomial(const BasisSettings& settings) {
    return std::make_unique<Polynomial>(settings);
}

}  // namespace bvsweep
