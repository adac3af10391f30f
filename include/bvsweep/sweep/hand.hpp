#pragma once

#include <cstddef>
#include <deque>
#include <list>
#include <memory>
#include <vector>

#include "bvsweep/learn/learners.hpp"
#include "bvsweep/state/state.hpp"
#include "bvsweep/stats/block_log.hpp"
#include "bvsweep/sweep/agenda.hpp"
#include "bvsweep/sweep/dealer.hpp"
#include "bvsweep/sweep/kept_fits.hpp"

namespace bvsweep {

/// One rank's deals, whose results it holds back until all ranks have finished their blocks.
/// The state therefore always has whole blocks of every cell.
class Hand {
public:
    Hand(const Agenda& agenda, Learners& learners, State& state, KeptFits& kept);

    /// Fits the steps of `deal`, and starts none but the first after `seconds`. Returns how many it
    /// did. If a fit throws, they leave no trace. `poll` may call `settle`.
    std::size_t play(const Deal& deal, double seconds, const Poll& poll);

    /// Moves the results of the agenda's first `blocks`, which all ranks have finished, into the
    /// state and the kept fits.
    void settle(std::size_t blocks);

    /// How many blocks must be settled before there is memory for another deal.
    [[nodiscard]] std::size_t blocks_awaited() const;

private:
    /// What a deal has for one cell: some blocks in sums, and the latest ones in its log.
    struct Held {
        std::size_t cell;
        std::unique_ptr<CellSums> sums = {};
        const BlockLog::Entry* logged = nullptr;
    };
    struct Played {
        IndexRange blocks;
        std::deque<Held> cells = {};
        BlockLog log = {};
        std::vector<double> kept = {};
        Warnings warnings = {};
        double bytes_of_sums = 0;
    };

    FitReceiver receiver_for(Played& played);
    CellSums& own_sums(Played& played, Held& held) const;
    /// Adds each cell's logged blocks to `sums_for(held)`.
    template <class SumsFor>
    static void empty_log(Played& played, SumsFor sums_for);

    const Agenda& agenda_;
    Learners& learners_;
    State& state_;
    KeptFits& kept_;
    std::vector<Held*> in_play_;  ///< for each cell, its part of the deal under way, if any
    std::list<Played> held_;
    std::size_t settled_ = 0;
    double most_bytes_;
};

}  // namespace bvsweep
