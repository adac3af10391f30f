#include <array>

#include "bvsweep/basis/basis.hpp"

namespace bvsweep {

std::span<const BasisKind> basis_kinds() {
    using Inputs = BasisKind::Inputs;
    // name, description, features per K, smallest K, nested, polynomial span, inputs, option, make
    static constexpr std::array<BasisKind, 7> kinds{{
        {"fourier", "sin and cos of the first K harmonics", 2, 1, true, true, Inputs::one, "period",
         make_fourier},
        {"polynomial", "x, x^2, ..., x^K", 1, 1, true, true, Inputs::one, "", make_polynomial},
        {"legendre", "Legendre polynomials 1 to K on the input interval", 1, 1, true, true,
         Inputs::one, "", make_legendre},
        {"gaussian", "K Gaussian bumps at even centres", 1, 1, false, false, Inputs::one, "width",
         make_gaussian},
        {"bspline", "K >= 3 cubic B-splines on even knots", 1, 3, false, false, Inputs::one, "",
         make_bspline},
        {"linear", "the first K inputs", 1, 1, true, false, Inputs::first_k, "", make_linear},
        {"relu", "K random ReLU features", 1, 1, true, false, Inputs::any, "redraw-features",
         make_relu},
    }};
    return kinds;
}

}  // namespace bvsweep
