#pragma once

#include <algorithm>
#include <vector>

#include "bvsweep/learn/model.hpp"
#include "bvsweep/study/study.hpp"

namespace bvsweep {

/// The memory behind a `FitOutput`: some fits to one training set. Its `residual_squares` are
/// the training losses under each of the study's metrics, as `[metric][fit]`.
class Fits {
public:
    /// Makes room, and sets all but the values to zero.
    FitOutput open(const Study& study, std::size_t fits, std::size_t stride,
                   bool has_scores = false) {
        const std::size_t diagnostics = study.diagnostics.size();
        values_.resize(std::max(values_.size(), fits * stride));
        figures_.assign(fits * (2 + diagnostics + study.metrics.size()), 0);
        double* const first = figures_.data();
        return output_ = {.values = values_.data(),
                          .stride = stride,
                          .residual_squares = first + (2 + diagnostics) * fits,
                          .failed = first,
                          .diagnostics = first + 2 * fits,
                          .scores = has_scores ? first + fits : nullptr};
    }
    [[nodiscard]] const FitOutput& output() const { return output_; }

private:
    std::vector<double> values_;
    std::vector<double> figures_;
    FitOutput output_;
};

}  // namespace bvsweep
