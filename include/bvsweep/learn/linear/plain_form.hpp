#pragma once

#include <vector>

#include "bvsweep/learn/dense/columns.hpp"
#include "bvsweep/learn/dense/scaler.hpp"
#include "bvsweep/learn/linear/accuracy.hpp"
#include "bvsweep/learn/model.hpp"

namespace bvsweep {

class Problem;

/// A training set as the system A w ≈ y, in which every unknown is penalised alike.
///
/// The unknowns are the weights of the scaled features, after the intercept if that is penalised.
/// A free intercept is eliminated by centring. The m copies of a row become one row, times √m.
class PlainForm {
public:
    explicit PlainForm(const Problem& problem);

    void load(const FitTask& task);

    [[nodiscard]] std::size_t samples() const { return samples_; }
    [[nodiscard]] std::size_t rows() const { return roots_.size(); }
    [[nodiscard]] bool is_centred() const { return intercept_ == Intercept::free; }
    /// The dimension of the space in which the columns and the targets lie.
    [[nodiscard]] std::size_t free_rows() const { return rows() - (is_centred() ? 1 : 0); }

    /// The number of unknowns at position `k` of the K axis.
    [[nodiscard]] std::size_t unknowns(std::size_t k) const;
    /// Of the task's largest K.
    [[nodiscard]] std::size_t unknowns() const { return scalings_.size() - 1; }

    /// The columns of A, and then y.
    [[nodiscard]] const Columns& matrix() const { return matrix_; }
    [[nodiscard]] const double* targets() const { return matrix_[unknowns()]; }
    /// The constant column, scaled to length 1.
    [[nodiscard]] const double* constant() const { return matrix_[unknowns() + 1]; }

    /// The squared length of a column, or of the targets.
    [[nodiscard]] double squares(std::size_t column) const { return squares_[column]; }
    /// The squared size against which a column's rounding errors are measured.
    [[nodiscard]] double squared_size(std::size_t column) const { return squared_sizes_[column]; }
    [[nodiscard]] double rounding(std::size_t count) const {
        return rounding_share(count, samples_);
    }
    /// The rank that A has at least, without rounding, at position `k` of the K axis.
    [[nodiscard]] std::size_t least_rank(std::size_t k) const;

    /// Where a fit's unknowns go among its coefficients.
    [[nodiscard]] double* unknowns_in(double* coefficients) const {
        return coefficients + first_column();
    }
    /// Turns the `count` unknowns there into the intercept and the weights of the raw features.
    /// If those are not finite, it leaves zeros and returns false.
    [[nodiscard]] bool restore(double* coefficients, std::size_t count) const;

private:
    [[nodiscard]] std::size_t first_column() const {
        return intercept_ == Intercept::penalized ? 0 : 1;
    }
    void merge_copies(const FitTask& task);
    void load_column(const double* values, std::size_t column, bool scales, double floor = 0);

    const Problem& problem_;
    std::vector<double> rounding_floors_;  ///< of each feature; see `Basis::rounding_floor`

    Inputs inputs_;
    std::size_t samples_ = 0;
    Intercept intercept_ = Intercept::free;
    std::vector<std::size_t> sources_;  ///< for each row, its first sample, if there can be copies
    std::vector<double> roots_;         ///< of each row's number of copies
    Columns matrix_;
    std::vector<double> means_, scalings_, squares_, squared_sizes_;  ///< the targets' come last
};

}  // namespace bvsweep
