#pragma once

#include <cmath>
#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "bvsweep/sweep/agenda.hpp"

namespace bvsweep {

/// Rank 0 keeps up with requests for deals that come this far apart.
constexpr double seconds_between_requests = 2.5e-4;

/// A `Hand` writes this many blocks of a deal to its log before it adds them up.
constexpr std::size_t blocks_in_log = 4;

/// The units that one rank does in one go: some tiles of one block, or all tiles of some blocks.
struct Deal {
    IndexRange blocks;  ///< positions in the agenda
    IndexRange tiles;
    /// If so, its rank may ask for the next deal in advance, since that one will not wait long.
    bool is_quick = false;

    [[nodiscard]] bool is_empty() const { return blocks.size() == 0 || tiles.size() == 0; }
    /// A deal is cut only between its steps: its blocks or, if it has one block, its tiles.
    [[nodiscard]] std::size_t steps() const { return (blocks.size() > 1 ? blocks : tiles).size(); }
    /// The first `count` steps, and the rest.
    [[nodiscard]] std::pair<Deal, Deal> cut(std::size_t count) const;
};

/// What a trial of a tile takes: the plan's guess at first, and then what the ranks report.
struct TileTime {
    double seconds = 0;
    bool is_measured = false;
};

std::vector<TileTime> guess_times(const Plan& plan);

/// Decides which units are done next. It knows nothing of MPI, and its choices change no result.
///
/// Blocks are dealt out in order, since only the blocks before the first unfinished one can be
/// saved. A slow tile is dealt some blocks ahead of the others, so that the tiles of a block end
/// together: then a stop loses little, and no rank starts a long fit when the rest are nearly done.
class Dealer {
public:
    /// It improves `times`, for the next agenda too.
    Dealer(const Agenda& agenda, std::vector<TileTime>& times, std::size_t ranks);

    /// Work for about `seconds`, or less near the end, or else one unit. `now` is on any clock.
    std::optional<Deal> deal(double seconds, double now);
    /// The first `steps` of `deal` took `seconds`. Any others are the next to be dealt.
    void finish(const Deal& deal, std::size_t steps, double seconds);

    /// All blocks before this position are finished, and no deal reaches across it.
    [[nodiscard]] std::size_t finished_blocks() const;
    /// All blocks before this position are dealt out.
    [[nodiscard]] std::size_t dealt_blocks() const;
    /// How much of the first unfinished block's work is done.
    [[nodiscard]] double share_of_next_block() const;

private:
    struct Waiting {
        std::size_t position;
        std::size_t tile;
    };
    struct Tile {
        std::size_t next = 0;  ///< the first position that is neither dealt nor waiting
        double first_dealt = HUGE_VAL;
    };

    [[nodiscard]] double expected(const Deal& deal) const;
    [[nodiscard]] double expected(const Waiting& unit) const;
    [[nodiscard]] double shortened(double seconds) const;
    Deal fresh_deal(double seconds, double now);
    Deal deal_again(double seconds);
    void take_stock(double now);
    std::optional<Deal> whole_blocks(double seconds);
    void line_up(double seconds);
    Deal next_in_line(double seconds);

    const Agenda& agenda_;
    std::vector<TileTime>& times_;
    double ranks_;
    std::vector<Tile> tiles_;
    std::deque<Waiting> line_;
    /// Both by their first position: the deals that ranks have, and what they have handed back.
    std::multimap<std::size_t, Deal> open_;
    std::multimap<std::size_t, Deal> returned_;
    std::size_t dealt_blocks_ = 0;  ///< at least once
    double trial_seconds_ = 0;      ///< of all tiles
    double seconds_left_ = 0;       ///< of the units not yet dealt
};

}  // namespace bvsweep
