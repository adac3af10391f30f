#include "bvsweep/sweep/dealer.hpp"

#include <algorithm>
#include <cstdint>

namespace bvsweep {
namespace {

constexpr double nanosecond = 1e-9;

double trials_in(const Agenda& agenda, IndexRange blocks) {
    return static_cast<double>(agenda.trials_before(blocks.end) -
                               agenda.trials_before(blocks.begin));
}

}  // namespace

std::pair<Deal, Deal> Deal::cut(std::size_t count) const {
    const auto range = blocks.size() > 1 ? &Deal::blocks : &Deal::tiles;
    std::pair parts{*this, *this};
    (parts.first.*range).end = (parts.second.*range).begin = (this->*range).begin + count;
    return parts;
}

std::vector<TileTime> guess_times(const Plan& plan) {
    std::vector<TileTime> times;
    for (const double cost : plan.tile_costs) {
        times.push_back({std::max(cost, 1.0) * nanosecond});
    }
    return times;
}

Dealer::Dealer(const Agenda& agenda, std::vector<TileTime>& times, std::size_t ranks)
    : agenda_(agenda), times_(times), ranks_(static_cast<double>(ranks)), tiles_(times.size()) {}

std::optional<Deal> Dealer::deal(double seconds, double now) {
    if (dealt_blocks() == agenda_.size()) {
        return std::nullopt;
    }
    Deal deal = returned_.empty() ? fresh_deal(seconds, now) : deal_again(shortened(seconds));
    deal.is_quick = expected(deal) <= shortened(seconds);
    seconds_left_ -= expected(deal);
    open_.emplace(deal.blocks.begin, deal);
    return deal;
}

Deal Dealer::fresh_deal(double seconds, double now) {
    std::optional<Deal> deal;
    if (line_.empty()) {
        take_stock(now);
        deal = whole_blocks(shortened(seconds));
        if (!deal) {
            line_up(shortened(seconds));
        }
    }
    if (!deal) {
        deal = next_in_line(shortened(seconds));
    }
    for (std::size_t tile = deal->tiles.begin; tile < deal->tiles.end; ++tile) {
        tiles_[tile].first_dealt = std::min(tiles_[tile].first_dealt, now);
    }
    if (line_.empty()) {
        dealt_blocks_ = std::ranges::min(tiles_, {}, &Tile::next).next;
    }
    return *deal;
}

Deal Dealer::deal_again(double seconds) {
    const Deal whole = returned_.extract(returned_.begin()).mapped();
    const double fitting = as_double(whole.steps()) * std::min(1.0, seconds / expected(whole));
    const auto [deal, rest] =
        whole.cut(std::max<std::size_t>(1, static_cast<std::size_t>(fitting)));
    if (!rest.is_empty()) {
        returned_.emplace(rest.blocks.begin, rest);
    }
    return deal;
}

void Dealer::finish(const Deal& deal, std::size_t steps, double seconds) {
    open_.erase(std::find_if(
        open_.lower_bound(deal.blocks.begin), open_.end(),
        [&](const auto& open) { return open.second.tiles.begin == deal.tiles.begin; }));
    const auto [done, rest] = deal.cut(steps);
    if (!done.is_empty()) {
        const double factor = std::max(seconds, nanosecond) / expected(done);
        for (std::size_t tile = done.tiles.begin; tile < done.tiles.end; ++tile) {
            TileTime& time = times_[tile];
            time = {time.seconds * (time.is_measured ? (2 + factor) / 3 : factor), true};
        }
    }
    if (!rest.is_empty()) {
        returned_.emplace(rest.blocks.begin, rest);
        seconds_left_ += expected(rest);
    }
}

std::size_t Dealer::finished_blocks() const {
    return open_.empty() ? dealt_blocks() : std::min(dealt_blocks(), open_.begin()->first);
}

std::size_t Dealer::dealt_blocks() const {
    return returned_.empty() ? dealt_blocks_ : std::min(dealt_blocks_, returned_.begin()->first);
}

double Dealer::share_of_next_block() const {
    const std::size_t block = finished_blocks();
    double all = 0;
    double done = 0;
    for (std::size_t tile = 0; tile < tiles_.size(); ++tile) {
        all += times_[tile].seconds;
        done += tiles_[tile].next > block ? times_[tile].seconds : 0;
    }
    for (const Waiting& unit : line_) {
        done -= unit.position == block ? times_[unit.tile].seconds : 0;
    }
    for (const auto* const deals : {&open_, &returned_}) {
        for (auto [deal, end] = deals->equal_range(block); deal != end; ++deal) {
            done -= expected(deal->second) / trials_in(agenda_, deal->second.blocks);
        }
    }
    return done > 1e-9 * all ? done / all : 0;  // or else it is rounding
}

double Dealer::expected(const Deal& deal) const {
    double seconds = 0;
    for (std::size_t tile = deal.tiles.begin; tile < deal.tiles.end; ++tile) {
        seconds += times_[tile].seconds;
    }
    return seconds * trials_in(agenda_, deal.blocks);
}

double Dealer::expected(const Waiting& unit) const {
    return expected(Deal{{unit.position, unit.position + 1}, {unit.tile, unit.tile + 1}});
}

/// Deals shrink towards the end, so that even a rank at a quarter of the speed ends with the rest.
double Dealer::shortened(double seconds) const {
    return ranks_ == 1 ? seconds : std::clamp(seconds_left_ / (4 * ranks_), seconds / 16, seconds);
}

void Dealer::take_stock(double now) {
    const auto block_trials = static_cast<double>(agenda_.unit(dealt_blocks_, 0).trials);
    trial_seconds_ = seconds_left_ = 0;
    for (std::size_t tile = 0; tile < tiles_.size(); ++tile) {
        TileTime& time = times_[tile];
        if (!time.is_measured) {  // its first unit is still running
            time.seconds = std::max(time.seconds, (now - tiles_[tile].first_dealt) / block_trials);
        }
        trial_seconds_ += time.seconds;
        seconds_left_ += time.seconds * trials_in(agenda_, {tiles_[tile].next, agenda_.size()});
    }
}

std::optional<Deal> Dealer::whole_blocks(double seconds) {
    const std::size_t first = dealt_blocks_;
    const double fitting = seconds / (trial_seconds_ * trials_in(agenda_, {first, first + 1}));
    if (fitting < 1 || std::ranges::max(tiles_, {}, &Tile::next).next > first) {
        return std::nullopt;
    }
    // A deal that outgrows its log needs sums of its own, which pay only for many more blocks.
    const double logged_share = as_double(blocks_in_log) / fitting;
    const bool stays_in_log =
        logged_share > 0.25 && logged_share * seconds > ranks_ * seconds_between_requests;
    const std::size_t most =
        std::min(agenda_.alike(first), stays_in_log ? blocks_in_log : SIZE_MAX);
    const auto count = static_cast<std::size_t>(std::min(fitting, as_double(most)));
    for (Tile& tile : tiles_) {
        tile.next = first + count;
    }
    return Deal{{first, first + count}, {0, tiles_.size()}};
}

/// Lines up the rest of the first open block, and slow tiles of later ones, the slowest first.
void Dealer::line_up(double seconds) {
    const double quickest = std::ranges::min(times_, {}, &TileTime::seconds).seconds;
    for (std::size_t tile = 0; tile < tiles_.size(); ++tile) {
        // The blocks that all ranks get through while this tile outlasts the quickest.
        const double lead = expected(Waiting{dealt_blocks_, tile}) > seconds
                                ? ranks_ * (times_[tile].seconds - quickest) / trial_seconds_
                                : 0;
        const std::size_t end =
            std::min(agenda_.size(), dealt_blocks_ + 1 + static_cast<std::size_t>(lead));
        for (std::size_t& next = tiles_[tile].next; next < end; ++next) {
            line_.push_back({next, tile});
        }
    }
    std::ranges::stable_sort(line_, std::greater(), [&](const Waiting& unit) {
        return std::max(expected(unit), seconds);  // quick tiles stay side by side
    });
}

Deal Dealer::next_in_line(double seconds) {
    const Waiting first = line_.front();
    Deal deal{{first.position, first.position + 1}, {first.tile, first.tile}};
    do {
        seconds -= expected(line_.front());
        line_.pop_front();
        ++deal.tiles.end;
    } while (!line_.empty() && line_.front().position == first.position &&
             line_.front().tile == deal.tiles.end && expected(line_.front()) <= seconds);
    return deal;
}

}  // namespace bvsweep
