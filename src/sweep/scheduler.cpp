#include "bvsweep/sweep/scheduler.hpp"

#include <algorithm>
#include <cstdint>

namespace bvsweep {
namespace {

constexpr double nanosecond = 1e-9;

double trials_in(const Schedule& schedule, IndexRange blocks) {
    return static_cast<double>(schedule.trials_before(blocks.end) -
                               schedule.trials_before(blocks.begin));
}

}  // namespace

std::pair<Assignment, Assignment> Assignment::cut(std::size_t count) const {
    const auto range = blocks.size() > 1 ? &Assignment::blocks : &Assignment::tiles;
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

Scheduler::Scheduler(const Schedule& schedule, std::vector<TileTime>& times, std::size_t ranks)
    : schedule_(schedule),
      times_(times),
      ranks_(static_cast<double>(ranks)),
      tiles_(times.size()) {}

std::optional<Assignment> Scheduler::assign(double seconds, double now) {
    if (assigned_blocks() == schedule_.size()) {
        return std::nullopt;
    }
    Assignment assignment =
        returned_.empty() ? fresh_assignment(seconds, now) : reassign(shortened(seconds));
    assignment.is_quick = expected(assignment) <= shortened(seconds);
    seconds_left_ -= expected(assignment);
    open_.emplace(assignment.blocks.begin, assignment);
    return assignment;
}

Assignment Scheduler::fresh_assignment(double seconds, double now) {
    std::optional<Assignment> assignment;
    if (line_.empty()) {
        take_stock(now);
        assignment = whole_blocks(shortened(seconds));
        if (!assignment) {
            line_up(shortened(seconds));
        }
    }
    if (!assignment) {
        assignment = next_in_line(shortened(seconds));
    }
    for (std::size_t tile = assignment->tiles.begin; tile < assignment->tiles.end; ++tile) {
        tiles_[tile].first_assigned = std::min(tiles_[tile].first_assigned, now);
    }
    if (line_.empty()) {
        assigned_blocks_ = std::ranges::min(tiles_, {}, &Tile::next).next;
    }
    return *assignment;
}

Assignment Scheduler::reassign(double seconds) {
    const Assignment whole = returned_.extract(returned_.begin()).mapped();
    const double fitting = as_double(whole.steps()) * std::min(1.0, seconds / expected(whole));
    const auto [assignment, rest] =
        whole.cut(std::max<std::size_t>(1, static_cast<std::size_t>(fitting)));
    if (!rest.is_empty()) {
        returned_.emplace(rest.blocks.begin, rest);
    }
    return assignment;
}

void Scheduler::finish(const Assignment& assignment, std::size_t steps, double seconds) {
    open_.erase(std::find_if(
        open_.lower_bound(assignment.blocks.begin), open_.end(),
        [&](const auto& open) { return open.second.tiles.begin == assignment.tiles.begin; }));
    const auto [done, rest] = assignment.cut(steps);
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

std::size_t Scheduler::finished_blocks() const {
    return open_.empty() ? assigned_blocks() : std::min(assigned_blocks(), open_.begin()->first);
}

std::size_t Scheduler::assigned_blocks() const {
    return returned_.empty() ? assigned_blocks_
                             : std::min(assigned_blocks_, returned_.begin()->first);
}

double Scheduler::share_of_next_block() const {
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
    for (const auto* const assignments : {&open_, &returned_}) {
        for (auto [assignment, end] = assignments->equal_range(block); assignment != end;
             ++assignment) {
            done -= expected(assignment->second) / trials_in(schedule_, assignment->second.blocks);
        }
    }
    return done > 1e-9 * all ? done / all : 0;  // or else it is rounding
}

double Scheduler::expected(const Assignment& assignment) const {
    double seconds = 0;
    for (std::size_t tile = assignment.tiles.begin; tile < assignment.tiles.end; ++tile) {
        seconds += times_[tile].seconds;
    }
    return seconds * trials_in(schedule_, assignment.blocks);
}

double Scheduler::expected(const Waiting& unit) const {
    return expected(Assignment{{unit.position, unit.position + 1}, {unit.tile, unit.tile + 1}});
}

/// Assignments shrink towards the end, so that even a rank at a quarter of the speed ends with the
/// rest.
double Scheduler::shortened(double seconds) const {
    return ranks_ == 1 ? seconds : std::clamp(seconds_left_ / (4 * ranks_), seconds / 16, seconds);
}

void Scheduler::take_stock(double now) {
    const auto block_trials = static_cast<double>(schedule_.unit(assigned_blocks_, 0).trials);
    trial_seconds_ = seconds_left_ = 0;
    for (std::size_t tile = 0; tile < tiles_.size(); ++tile) {
        TileTime& time = times_[tile];
        if (!time.is_measured) {  // its first unit is still running
            time.seconds =
                std::max(time.seconds, (now - tiles_[tile].first_assigned) / block_trials);
        }
        trial_seconds_ += time.seconds;
        seconds_left_ += time.seconds * trials_in(schedule_, {tiles_[tile].next, schedule_.size()});
    }
}

std::optional<Assignment> Scheduler::whole_blocks(double seconds) {
    const std::size_t first = assigned_blocks_;
    const double fitting = seconds / (trial_seconds_ * trials_in(schedule_, {first, first + 1}));
    if (fitting < 1 || std::ranges::max(tiles_, {}, &Tile::next).next > first) {
        return std::nullopt;
    }
    // An assignment that outgrows its log needs sums of its own, which pay only for many more
    // blocks.
    const double logged_share = as_double(blocks_in_log) / fitting;
    const bool stays_in_log =
        logged_share > 0.25 && logged_share * seconds > ranks_ * seconds_between_requests;
    const std::size_t most =
        std::min(schedule_.alike(first), stays_in_log ? blocks_in_log : SIZE_MAX);
    const auto count = static_cast<std::size_t>(std::min(fitting, as_double(most)));
    for (Tile& tile : tiles_) {
        tile.next = first + count;
    }
    return Assignment{{first, first + count}, {0, tiles_.size()}};
}

/// Lines up the rest of the first open block, and slow tiles of later ones, the slowest first.
void Scheduler::line_up(double seconds) {
    const double quickest = std::ranges::min(times_, {}, &TileTime::seconds).seconds;
    for (std::size_t tile = 0; tile < tiles_.size(); ++tile) {
        // The blocks that all ranks get through while this tile outlasts the quickest.
        const double lead = expected(Waiting{assigned_blocks_, tile}) > seconds
                                ? ranks_ * (times_[tile].seconds - quickest) / trial_seconds_
                                : 0;
        const std::size_t end =
            std::min(schedule_.size(), assigned_blocks_ + 1 + static_cast<std::size_t>(lead));
        for (std::size_t& next = tiles_[tile].next; next < end; ++next) {
            line_.push_back({next, tile});
        }
    }
    std::ranges::stable_sort(line_, std::greater(), [&](const Waiting& unit) {
        return std::max(expected(unit), seconds);  // quick tiles stay side by side
    });
}

Assignment Scheduler::next_in_line(double seconds) {
    const Waiting first = line_.front();
    Assignment assignment{{first.position, first.position + 1}, {first.tile, first.tile}};
    do {
        seconds -= expected(line_.front());
        line_.pop_front();
        ++assignment.tiles.end;
    } while (!line_.empty() && line_.front().position == first.position &&
             line_.front().tile == assignment.tiles.end && expected(line_.front()) <= seconds);
    return assignment;
}

}  // namespace bvsweep
