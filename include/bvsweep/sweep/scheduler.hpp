#pragma once

#include <cmath>
#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "bvsweep/sweep/schedule.hpp"

namespace bvsweep {

/// Rank 0 keeps up with requests for assignments that come this far apart.
constexpr double seconds_between_requests = 2.5e-4;

/// An `Executor` writes this many blocks of an assignment to its log before it adds them up.
constexpr std::size_t blocks_in_log = 4;

/// The units that one rank does in one go: some tiles of one block, or all tiles of some blocks.
struct Assignment {
    IndexRange blocks;  ///< positions in the schedule
    IndexRange tiles;
    /// If so, its rank may ask for the next assignment in advance, since that one will not wait
    /// long.
    bool is_quick = false;

    [[nodiscard]] bool is_empty() const { return blocks.size() == 0 || tiles.size() == 0; }
    /// An assignment is cut only between its steps: its blocks or, if it has one block, its tiles.
    [[nodiscard]] std::size_t steps() const { return (blocks.size() > 1 ? blocks : tiles).size(); }
    /// The first `count` steps, and the rest.
    [[nodiscard]] std::pair<Assignment, Assignment> cut(std::size_t count) const;
};

/// What a trial of a tile takes: the plan's guess at first, and then what the ranks report.
struct TileTime {
    double seconds = 0;
    bool is_measured = false;
};

std::vector<TileTime> guess_times(const Plan& plan);

/// Decides which units are done next. It knows nothing of MPI, and its choices change no result.
///
/// Blocks are assigned in order, since only the blocks before the first unfinished one can be
/// saved. A slow tile is assigned some blocks ahead of the others, so that the tiles of a block end
/// together: then a stop loses little, and no rank starts a long fit when the rest are nearly done.
class Scheduler {
public:
    /// It improves `times`, for the next schedule too.
    Scheduler(const Schedule& schedule, std::vector<TileTime>& times, std::size_t ranks);

    /// Work for about `seconds`, or less near the end, or else one unit. `now` is on any clock.
    std::optional<Assignment> assign(double seconds, double now);
    /// The first `steps` of `assignment` took `seconds`. Any others are the next to be assigned.
    void finish(const Assignment& assignment, std::size_t steps, double seconds);

    /// All blocks before this position are finished, and no assignment reaches across it.
    [[nodiscard]] std::size_t finished_blocks() const;
    /// All blocks before this position are assigned.
    [[nodiscard]] std::size_t assigned_blocks() const;
    /// How much of the first unfinished block's work is done.
    [[nodiscard]] double share_of_next_block() const;

private:
    struct Waiting {
        std::size_t position;
        std::size_t tile;
    };
    struct Tile {
        std::size_t next = 0;  ///< the first position that is neither assigned nor waiting
        double first_assigned = HUGE_VAL;
    };

    [[nodiscard]] double expected(const Assignment& assignment) const;
    [[nodiscard]] double expected(const Waiting& unit) const;
    [[nodiscard]] double shortened(double seconds) const;
    Assignment fresh_assignment(double seconds, double now);
    Assignment reassign(double seconds);
    void take_stock(double now);
    std::optional<Assignment> whole_blocks(double seconds);
    void line_up(double seconds);
    Assignment next_in_line(double seconds);

    const Schedule& schedule_;
    std::vector<TileTime>& times_;
    double ranks_;
    std::vector<Tile> tiles_;
    std::deque<Waiting> line_;
    /// Both by their first position: the assignments that ranks have, and what they have handed
    /// back.
    std::multimap<std::size_t, Assignment> open_;
    std::multimap<std::size_t, Assignment> returned_;
    std::size_t assigned_blocks_ = 0;  ///< at least once
    double trial_seconds_ = 0;         ///< of all tiles
    double seconds_left_ = 0;          ///< of the units not yet assigned
};

}  // namespace bvsweep
