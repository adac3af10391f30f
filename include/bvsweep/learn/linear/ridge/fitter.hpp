#pragma once

#include <functional>
#include <memory>

#include "bvsweep/learn/linear/ridge/tile.hpp"
#include "bvsweep/measure/test_measure.hpp"
#include "bvsweep/stats/block_summary.hpp"
#include "bvsweep/vector/path.hpp"

namespace bvsweep {

/// A `Unit`, as the solvers take it.
struct RidgeUnit {
    const Tile* tile = nullptr;
    std::size_t first_trial = 0;  ///< a multiple of 8
    std::size_t trials = 0;
};

/// The fits of one cell in a unit, valid during the call that receives them.
struct CellFits {
    std::size_t cell = 0;  ///< in the study's `fitted_grid`
    BlockSummary summary;
    const double* coefficients = nullptr;
    std::size_t batch_stride = 0;

    /// Term 0 is the intercept. `trial` counts from the unit's first.
    [[nodiscard]] double coefficient(std::size_t trial, std::size_t term) const {
        const std::size_t lanes = summary.lanes;
        return coefficients[trial / lanes * batch_stride + term * lanes + trial % lanes];
    }
};

using CellReceiver = std::function<void(CellFits&)>;

/// Draws and fits units, one trial to a vector lane, and keeps its memory between them.
class Fitter {
public:
    virtual ~Fitter() = default;
    virtual void fit(const RidgeUnit& unit, const CellReceiver& receiver, const Poll& poll) = 0;
};

BVSWEEP_ON_EVERY_PATH(std::unique_ptr<Fitter> make_fitter(const Problem&, const TestMeasure&))

}  // namespace bvsweep
