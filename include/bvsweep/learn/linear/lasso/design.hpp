#pragma once

#include <vector>

#include "bvsweep/learn/linear/lasso/kernels.hpp"
#include "bvsweep/learn/linear/plain_form.hpp"

namespace bvsweep {

/// The products of one system A w ≈ y. A column of AᵀA is formed when it is first needed, and then
/// serves every K and λ.
class LassoDesign {
public:
    LassoDesign(const PlainForm& form, LassoKernels kernels) : form_(form), kernels_(kernels) {}

    /// Starts on what the form now holds. `poll` must outlive the work on it.
    void load(const Poll& poll);

    [[nodiscard]] const PlainForm& form() const { return form_; }
    [[nodiscard]] const LassoKernels& kernels() const { return kernels_; }

    /// The first `count` columns of A.
    [[nodiscard]] ColumnList columns(std::size_t count) const {
        return {std::span(columns_).first(count), form_.rows()};
    }
    /// Infinite for a column of nothing but rounding error, which then meets every tolerance.
    [[nodiscard]] double length(std::size_t column) const { return lengths_[column]; }
    [[nodiscard]] const double* lengths() const { return lengths_.data(); }
    [[nodiscard]] double target_length() const { return target_length_; }
    /// Aᵀy.
    [[nodiscard]] const std::vector<double>& correlations() const { return correlations_; }

    /// A column of AᵀA. Columns are formed a few at a time: `promise` has a number for each of the
    /// first unknowns, and those of the largest size go with this one.
    const double* products(std::size_t column, std::span<const double> promise);

    /// Polls, if enough multiply-adds have been done since the last time.
    void count_work(std::size_t multiply_adds);

private:
    const PlainForm& form_;
    LassoKernels kernels_;
    const Poll* poll_ = nullptr;
    std::size_t work_ = 0;

    std::vector<const double*> columns_;
    std::vector<double> lengths_, correlations_;
    double target_length_ = 0;
    std::vector<const double*> products_;  ///< null until formed
    std::vector<Columns> batches_;         ///< their storage, which outlasts a training set
    std::size_t batches_used_ = 0;
};

}  // namespace bvsweep
