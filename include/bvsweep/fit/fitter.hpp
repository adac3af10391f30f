#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "bvsweep/fit/tile.hpp"
#include "bvsweep/measure/test_measure.hpp"
#include "bvsweep/stats/block_summary.hpp"

namespace bvsweep {

/// A tile and a block of trials. Its results depend on nothing else but the study.
struct Unit {
    const Tile* tile = nullptr;
    std::size_t first_trial = 0;  ///< a multiple of 8
    std::size_t trials = 0;
};

/// The fits of one cell in a unit, valid during the call that receives them.
struct CellFits {
    std::size_t cell = 0;  ///< in the study's `fitted_grid()`
    BlockSummary summary;
    const double* coefficients = nullptr;
    std::size_t batch_stride = 0;

    /// Term 0 is the intercept. `trial` counts from the unit's first.
    [[nodiscard]] double coefficient(std::size_t trial, std::size_t term) const {
        const std::size_t lanes = summary.lanes;
        return coefficients[trial / lanes * batch_stride + term * lanes + trial % lanes];
    }
};

struct FitReceiver {
    std::function<void(const CellFits&)> take;
    /// Names a cell shortly before `take` gets it.
    std::function<void(std::size_t cell)> expect = [](std::size_t /*cell*/) {};
};

/// Draws and fits units, one trial to a vector lane, and keeps its memory between them.
class Fitter {
public:
    virtual ~Fitter() = default;
    virtual void fit(const Unit& unit, const FitReceiver& receiver, const Poll& poll) = 0;
};

/// The solvers as compiled for one instruction set.
struct VectorPath {
    std::string_view name;
    std::size_t lanes;
    ArrayMath math;
    std::unique_ptr<Fitter> (*make_fitter)(const Problem&, const TestMeasure&);
};

/// The paths that this processor can run, from the portable one to the fastest.
std::vector<const VectorPath*> available_paths();

/// The position in `available_paths()` of the one that BVSWEEP_ISA names, if it is set.
/// Otherwise that of `preferred` if it is available, or else the last. Throws `InputError`.
std::size_t choose_path(std::string_view preferred = {});

}  // namespace bvsweep
