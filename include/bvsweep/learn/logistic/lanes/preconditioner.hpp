#pragma once

#include <vector>

#include "bvsweep/learn/logistic/solver.hpp"

namespace bvsweep::BVSWEEP_PATH {

/// The factored Hessian of a logistic regression at some recent weights. Of a large one it has
/// blocks on the diagonal: each score's, or parts of those.
class Preconditioner {
public:
    /// Returns how many products with the Hessian cost as much as one `refresh`.
    std::size_t plan(MatrixView features, std::size_t scores);
    void refresh(MatrixView features, MatrixView probabilities, const double* penalties,
                 Pacer& pacer);
    void solve(MatrixView right, MatrixRef out);
    [[nodiscard]] bool is_whole() const { return blocks_.size() == 1; }

private:
    struct Block {
        IndexRange scores;
        IndexRange features;
        Columns factor = {};
    };

    std::vector<Block> blocks_;
    Columns curvatures_;
    Columns unknowns_;
};

}  // namespace bvsweep::BVSWEEP_PATH
