#pragma once

#include <numeric>

#include "bvsweep/learn/linear/ridge/lanes/fit_buffer.hpp"

namespace bvsweep::BVSWEEP_PATH {

/// Of each column of a design: the constant, the features and the targets.
struct DesignMoments {
    LaneVector means;
    LaneVector squares;  ///< about the mean; not needed for the targets
};

/// Every intercept mode, standardised or not, is plain ridge regression in some unknowns: the
/// weights of the scaled features, after the intercept if that is penalised. A free intercept is
/// eliminated by centring. This maps between those unknowns and a fit's coefficients.
class Unknowns {
public:
    void prepare(const Job& job, Intercept intercept, const DesignMoments& columns);

    /// The design's column that the first unknown multiplies.
    [[nodiscard]] std::size_t first_column() const { return first_column_; }
    [[nodiscard]] std::size_t count(std::size_t features) const {
        return features + 1 - first_column_;
    }
    [[nodiscard]] Lanes* in(Fit fit) const { return fit.coefficients() + first_column_; }

    /// What each unknown's column is multiplied by.
    [[nodiscard]] const LaneVector& scalings() const { return scalings_; }
    /// The squared size of each scaled column, against which its rounding errors are measured.
    [[nodiscard]] const LaneVector& squared_sizes() const { return squared_sizes_; }

    /// To be added to the Gram matrix's trace when λ is judged.
    [[nodiscard]] Lanes rounding_trace() const {
        return hidden_rounding *
               std::accumulate(squared_sizes_.begin(), squared_sizes_.end(), Lanes(0.0));
    }

    [[nodiscard]] Intercept intercept() const { return intercept_; }

    /// What each unknown takes from a free intercept: the mean of its scaled column.
    [[nodiscard]] const LaneVector& centres() const { return centres_; }

    /// Turns the first `count` unknowns of a fit into its coefficients, given their product with
    /// `centres()`.
    void restore(Fit fit, std::size_t count, std::size_t side, Lanes at_centres) const {
        for (std::size_t j = 0; standardized_ && j < count; ++j) {
            in(fit)[j] *= scalings_[j];
        }
        if (intercept_ == Intercept::free) {
            fit.coefficients()[0] = columns_->means[1 + scalings_.size() + side] - at_centres;
        } else if (intercept_ == Intercept::none) {
            fit.coefficients()[0] = Lanes(0.0);
        }
    }

    template <std::size_t Columns>
    void restore(const std::array<Fit, Columns>& fits, std::size_t count, std::size_t side) const {
        auto products = make_block<1, Columns>(zero_entry);
        accumulate<Sign::plus>(
            products, intercept_ == Intercept::free ? count : 0,
            [&](auto j, auto /*r*/) { return centres_[j]; },
            [&](auto j, auto c) { return in(fits[c])[j]; });
        for (std::size_t c = 0; c < Columns; ++c) {
            restore(fits[c], count, side, products[0][c]);
        }
    }

private:
    Intercept intercept_ = Intercept::free;
    bool standardized_ = false;
    std::size_t first_column_ = 1;
    const DesignMoments* columns_ = nullptr;
    LaneVector scalings_;
    LaneVector centres_;
    LaneVector squared_sizes_;
};

}  // namespace bvsweep::BVSWEEP_PATH
