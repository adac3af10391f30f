#pragma once

#include <span>

#include "bvsweep/stats/block_summary.hpp"
#include "bvsweep/study/cell.hpp"

namespace bvsweep {

/// One fit: its coefficients, or its predictions at the test points and then at those of --at.
struct FitView {
    const double* values = nullptr;
    std::size_t k = 0;         ///< its position on the K axis
    double training_loss = 0;  ///< summed over the rows
    double failed = 0;
};

/// Turns a block of fits into what the sums take. What it returns is valid until the next call.
class Summariser {
public:
    virtual ~Summariser() = default;

    /// Leaves the gaps, the diagnostics and the choices empty.
    virtual BlockSummary summarise(const Cell& cell, std::size_t first_trial,
                                   std::span<const FitView> fits, bool has_points) = 0;

    /// A fit's predictions at the points of --at.
    virtual std::span<const double> at_points(std::size_t n, const FitView& fit) = 0;
};

}  // namespace bvsweep
