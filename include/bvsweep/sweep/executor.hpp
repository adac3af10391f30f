#pragma once

#include <cstddef>
#include <deque>
#include <list>
#include <memory>
#include <vector>

#include "bvsweep/learn/learners.hpp"
#include "bvsweep/state/state.hpp"
#include "bvsweep/stats/block_log.hpp"
#include "bvsweep/sweep/kept_fits.hpp"
#include "bvsweep/sweep/schedule.hpp"
#include "bvsweep/sweep/scheduler.hpp"

namespace bvsweep {

/// One rank's assignments, whose results it holds back until all ranks have finished their blocks.
/// The state therefore always has whole blocks of every cell.
class Executor {
public:
    Executor(const Schedule& schedule, Learners& learners, State& state, KeptFits& kept);

    /// Fits the steps of `assignment`, and starts none but the first after `seconds`. Returns how
    /// many it did. If a fit throws, they leave no trace. `poll` may call `commit`.
    std::size_t execute(const Assignment& assignment, double seconds, const Poll& poll);

    /// Moves the results of the schedule's first `blocks`, which all ranks have finished, into the
    /// state and the kept fits.
    void commit(std::size_t blocks);

    /// How many blocks must be committed before there is memory for another assignment.
    [[nodiscard]] std::size_t blocks_awaited() const;

private:
    /// What an assignment has for one cell: some blocks in sums, and the latest ones in its log.
    struct Held {
        std::size_t cell;
        std::unique_ptr<CellSums> sums = {};
        const BlockLog::Entry* logged = nullptr;
    };
    struct Pending {
        IndexRange blocks;
        std::deque<Held> cells = {};
        BlockLog log = {};
        std::vector<double> kept = {};
        Warnings warnings = {};
        double bytes_of_sums = 0;
    };

    FitReceiver receiver_for(Pending& pending);
    CellSums& own_sums(Pending& pending, Held& held) const;
    /// Adds each cell's logged blocks to `sums_for(held)`.
    template <class SumsFor>
    static void empty_log(Pending& pending, SumsFor sums_for);

    const Schedule& schedule_;
    Learners& learners_;
    State& state_;
    KeptFits& kept_;
    std::vector<Held*> current_;  ///< for each cell, its part of the assignment under way, if any
    std::list<Pending> held_;
    std::size_t committed_ = 0;
    double most_bytes_;
};

}  // namespace bvsweep
