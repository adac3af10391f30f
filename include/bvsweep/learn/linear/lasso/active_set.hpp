#pragma once

#include <vector>

#include "bvsweep/learn/linear/lasso/design.hpp"

namespace bvsweep {

/// The unknowns that may be other than zero, called members, and a square matrix M for which
/// M Mᵀ = (BᵀB + μI)⁻¹. B holds the members' columns, and μ is the weight of the squared penalty.
///
/// Vectors over the members are in the order of `members()`, with room for `padded(size())`
/// entries.
class ActiveSet {
public:
    explicit ActiveSet(LassoDesign& design) : design_(design) {}

    /// Leaves no member.
    void clear(double ridge);
    /// Appends a member, unless its column depends on the others. `products` is that of AᵀA.
    bool add(std::size_t unknown, const double* products);
    /// The last member takes the place of the one at `position`.
    void remove(std::size_t position);
    /// Changes μ, unless the members would then be dependent.
    bool set_ridge(double ridge);

    [[nodiscard]] std::size_t size() const { return members_.size(); }
    [[nodiscard]] const std::vector<std::size_t>& members() const { return members_; }
    [[nodiscard]] double ridge() const { return ridge_; }
    /// Whether a member has ever been so near the others that AᵀA alone gives too few digits.
    [[nodiscard]] bool is_delicate() const { return is_delicate_; }

    /// B.
    [[nodiscard]] ColumnList columns() const { return {columns_, design_.form().rows()}; }
    /// The first `count` rows of AᵀB.
    [[nodiscard]] ColumnList products(std::size_t count) const { return {products_, count}; }

    /// out = (BᵀB + μI)⁻¹ side. Returns side · out.
    double solve(const double* side, double* out);
    /// Corrects `weights` toward the minimum of ‖target − B w‖² + μ‖w‖² + 2 pullᵀw, from B itself,
    /// which regains the digits that BᵀB has lost. `pull` may be null.
    void refine(const double* target, const double* pull, double* weights);
    /// target − B weights. It lasts until the next call of anything here.
    std::span<const double> residuals(const double* target, const double* weights);

private:
    [[nodiscard]] ColumnList factor() const { return {std::span(factor_).first(size()), size()}; }
    void make_room();
    double measure_distance(std::size_t unknown);

    LassoDesign& design_;
    double ridge_ = 0;
    bool is_delicate_ = false;
    std::vector<std::size_t> members_;
    std::vector<const double*> columns_, products_;
    Columns storage_;                    ///< of M, whose columns in use are zero below `size()`
    std::vector<const double*> factor_;  ///< every column of `storage_`
    std::vector<double> side_, halfway_, projection_, correction_, residuals_;
};

}  // namespace bvsweep
