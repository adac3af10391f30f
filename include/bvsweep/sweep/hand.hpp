#pragma once

#include <cstddef>
#include <deque>
#include <list>
#include <vector>

#include "bvsweep/state/state.hpp"
#include "bvsweep/sweep/agenda.hpp"
#include "bvsweep/sweep/dealer.hpp"
#include "bvsweep/sweep/kept_fits.hpp"

namespace bvsweep {

/// One rank's deals, whose results it holds back until all ranks have finished their blocks.
/// The state therefore always has whole blocks of every cell.
class Hand {
public:
    Hand(const Agenda& agenda, Learner& learner, State& state, KeptFits& kept);

    /// Fits the units of `deal`. If that throws, they leave no trace. `poll` may call `settle`.
    void play(const Deal& deal, const Poll& poll);

    /// Moves the results of the agenda's first `blocks`, which all ranks have finished, into the
    /// state and the kept fits.
    void settle(std::size_t blocks);

    /// How many blocks must be settled before there is memory for another deal.
    [[nodiscard]] std::size_t blocks_awaited() const;

private:
    struct Played {
        IndexRange blocks;
        std::vector<std::size_t> cells = {};
        std::deque<CellSums> sums = {};  ///< of those cells
        std::vector<double> kept = {};
        double bytes = 0;
    };

    FitReceiver receiver_for(Played& played);

    const Agenda& agenda_;
    Learner& learner_;
    State& state_;
    KeptFits& kept_;
    std::vector<CellSums*> in_play_;  ///< for each cell, its sums in the deal under way, if any
    std::list<Played> held_;
    std::size_t settled_ = 0;
    double most_bytes_;
};

}  // namespace bvsweep
