#include <algorithm>

#include "bvsweep/basis/basis.hpp"

namespace bvsweep {
namespace {

class Polynomial final : public Basis {
public:
    explicit Polynomial(std::size_t degree) : degree_(degree) {}

    void evaluate(const double* inputs, std::size_t count, double* features,
                  const ArrayMath& /*math*/) const override {
        for (std::size_t k = 0; k < degree_; ++k) {
            for (std::size_t i = 0; i < count; ++i) {
                features[k * count + i] = inputs[i] * (k == 0 ? 1 : features[(k - 1) * count + i]);
            }
        }
    }

    [[nodiscard]] std::vector<double> quadrature_cuts(Interval range) const override {
        return polynomial_cuts(range, degree_);
    }

    [[nodiscard]] std::size_t least_rank(const DesignShape& shape) const override {
        const bool has_zero_row =
            !shape.has_constant && std::binary_search(shape.places.begin(), shape.places.end(), 0);
        return std::min(shape.terms(), shape.places.size() - (has_zero_row ? 1 : 0));
    }

    [[nodiscard]] std::size_t growth() const override { return degree_; }

private:
    std::size_t degree_;
};

}  // namespace

std::unique_ptr<Basis> make_polynomial(const BasisSettings& settings) {
    return std::make_unique<Polynomial>(settings.complexity);
}

}  // namespace bvsweep
