#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "bvsweep/measure/test_measure.hpp"

namespace bvsweep {

/// Tells when a fit's terms cancel so far that its predictions keep fewer than four digits, however
/// well the coefficients were solved for. Term j carries a rounding error of ε |w_j| times the
/// feature's root mean square over the test points.
class Cancellation {
public:
    /// A fit has lost its digits if Σ (weights[j] w_j)² exceeds its squared error plus `floor`.
    struct Test {
        std::span<const double> weights;
        double floor;
        /// Noise gives every cell a variance, which must keep its digits beside a large bias too.
        /// A fit's squared distance from the mean fit then stands for its error, if it is less.
        bool is_noisy;
    };

    /// Both must outlive this. The measure is one for fits with coefficients.
    Cancellation(const Problem& problem, const TestMeasure& measure)
        : problem_(problem), measure_(measure) {}

    /// Nothing if no coefficients could cancel that far, which spares most studies the test.
    std::optional<Test> test(std::size_t n, std::size_t k, double sigma);

private:
    struct Rounding {
        std::vector<double> weights;
        double gain = 0;  ///< bounds Σ (weights[j] w_j)² by a multiple of the fit's mean square
    };

    [[nodiscard]] Rounding estimate(const Projection& projection, std::size_t k) const;

    const Problem& problem_;
    const TestMeasure& measure_;
    std::map<const Projection*, Rounding> known_;
};

}  // namespace bvsweep
