#include <algorithm>

#include "bvsweep/basis/basis.hpp"

namespace bvsweep {
namespace {

class Linear final : public Basis {
public:
    explicit Linear(std::size_t used_inputs) : used_inputs_(used_inputs) {}

    void evaluate(const double* inputs, std::size_t count, double* features,
                  const ArrayMath& /*math*/) const override {
        std::copy_n(inputs, used_inputs_ * count, features);
    }

    [[nodiscard]] std::vector<double> quadrature_cuts(Interval /*range*/) const override {
        return {};
    }

    [[nodiscard]] std::size_t least_rank(const DesignShape& shape) const override {
        return shape.is_random ? std::min(shape.terms(), shape.samples) : 0;
    }

private:
    std::size_t used_inputs_;
};

}  // namespace

std::unique_ptr<Basis> make_linear(const BasisSettings& settings) {
    return std::make_unique<Linear>(settings.complexity);
}

}  // namespace bvsweep
