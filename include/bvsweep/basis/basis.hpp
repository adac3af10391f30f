#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "bvsweep/core/array_math.hpp"
#include "bvsweep/core/ranges.hpp"

namespace bvsweep {

/// What decides the rank of one training set's design.
struct DesignShape {
    std::size_t samples = 0;
    std::size_t features = 0;
    bool has_constant = false;
    bool is_random = false;  ///< the inputs are drawn from a density
    /// For a single input: its distinct values in rising order, or some thousands of them.
    std::span<const double> places;

    [[nodiscard]] std::size_t terms() const { return features + (has_constant ? 1 : 0); }

    /// For features that interpolate at any `count` places, if the constant is among them.
    [[nodiscard]] std::size_t polynomial_rank(std::size_t count) const {
        return std::min(terms(), count - (has_constant || is_random ? 0 : 1));
    }
};

/// The features of one model size K. Those of a nested basis begin with those of every smaller K.
class Basis {
public:
    virtual ~Basis() = default;

    /// Reads `inputs[input * count + i]` and writes `features[feature * count + i]`.
    virtual void evaluate(const double* inputs, std::size_t count, double* features,
                          const ArrayMath& math) const = 0;

    /// Where to cut `range` (of a single input) so that a 16-point Gauss rule integrates any
    /// product of two features to rounding error. In any order; cuts outside `range` are ignored.
    [[nodiscard]] virtual std::vector<double> quadrature_cuts(Interval range) const = 0;

    /// The features grow no faster than this power of x.
    [[nodiscard]] virtual std::size_t growth() const { return 1; }

    /// A feature's rounding error is at least this many machine epsilons, however small its value.
    /// That tells a column of pure rounding, such as sin πk, from a real but tiny one.
    [[nodiscard]] virtual double rounding_floor(std::size_t /*feature*/) const { return 0; }

    /// The design has at least this rank in exact arithmetic. A solver that finds less has lost
    /// a column to rounding, which it could not tell from a column that truly repeats others.
    [[nodiscard]] virtual std::size_t least_rank(const DesignShape& /*shape*/) const { return 0; }

    /// Rewrites an intercept and coefficients for the features as they are without `centres`.
    virtual void to_raw(std::span<double> /*coefficients*/) const {}

    /// What a user needs to rebuild random features: for each, its offset and then its weights.
    [[nodiscard]] virtual std::vector<double> random_parameters() const { return {}; }
};

/// The first `count` standard normal numbers of a feature's own stream.
using NormalDraws = std::function<std::vector<double>(std::size_t feature, std::size_t count)>;

struct BasisSettings {
    std::size_t complexity = 0;
    std::vector<Interval> intervals;  ///< one for each input
    double period = 0;
    double width = 0;  ///< 0 for the default
    NormalDraws draw_normals;
    /// Whether powers and waves are taken of the input's place in its interval, as the other bases
    /// always are. The features span the same functions, but keep their precision far from zero.
    bool centres = false;
};

/// One row of the table of bases.
struct BasisKind {
    enum class Inputs { one, any, first_k };

    std::string_view name;
    std::string_view description;
    std::size_t features_per_k;
    std::size_t smallest_k;  ///< besides 0, which is always the intercept alone
    bool nested;
    /// Whether the features span polynomials, algebraic or trigonometric. Their unpenalised fits
    /// diverge at a known rate when the inputs cluster.
    bool polynomial_span;
    Inputs inputs;
    std::string_view option;  ///< the option that applies to this basis alone, if any
    std::unique_ptr<Basis> (*make)(const BasisSettings&);
};

std::span<const BasisKind> basis_kinds();

std::unique_ptr<Basis> make_fourier(const BasisSettings& settings);
std::unique_ptr<Basis> make_polynomial(const BasisSettings& settings);
std::unique_ptr<Basis> make_legendre(const BasisSettings& settings);
std::unique_ptr<Basis> make_gaussian(const BasisSettings& settings);
std::unique_ptr<Basis> make_bspline(const BasisSettings& settings);
std::unique_ptr<Basis> make_linear(const BasisSettings& settings);
std::unique_ptr<Basis> make_relu(const BasisSettings& settings);

/// Cuts `range` into `pieces` even parts, or into a million if it is more.
std::vector<double> even_cuts(Interval range, double pieces);

/// Cuts that crowd toward the ends of `range`, as the zeros of a polynomial of `degree` do.
std::vector<double> polynomial_cuts(Interval range, std::size_t degree);

}  // namespace bvsweep
