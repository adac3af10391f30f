#pragma once

#include <algorithm>
#include <vector>

#include "bvsweep/learn/model.hpp"

namespace bvsweep {

/// The memory behind a `FitOutput`: the fits of some cells to one training set.
class Fits {
public:
    /// Makes room, and sets all but the values to zero.
    FitOutput open(std::size_t cells, std::size_t stride, std::size_t tallies,
                   bool has_scores = false) {
        values_.resize(std::max(values_.size(), cells * stride));
        figures_.assign(cells * (3 + tallies), 0);
        double* const first = figures_.data();
        return output_ = {.values = values_.data(),
                          .stride = stride,
                          .residual_squares = first,
                          .failed = first + cells,
                          .tallies = first + 3 * cells,
                          .scores = has_scores ? first + 2 * cells : nullptr};
    }
    [[nodiscard]] const FitOutput& output() const { return output_; }

private:
    std::vector<double> values_;
    std::vector<double> figures_;
    FitOutput output_;
};

}  // namespace bvsweep
