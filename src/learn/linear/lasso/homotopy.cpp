#include "bvsweep/learn/linear/lasso/homotopy.hpp"

#include <algorithm>
#include <cmath>

namespace bvsweep {
namespace {

/// An event that would mend less than this share of ‖y‖ by the end of the leg is rounding error.
/// So a copy of a member's column, whose correlation stays at the bound, never enters.
constexpr double least_event = 3e-14;

/// Of entries whose times agree this closely, that of the first unknown happens.
constexpr double tie = 1e-11;

}  // namespace

void Homotopy::start(std::size_t count) {
    count_ = count;
    for (auto* values :
         {&weights_, &signs_, &side_, &direction_, &correlations_, &slopes_, &pulls_, &times_}) {
        values->assign(padded(count), 0.0);
    }
    margins_.assign(padded(count), HUGE_VAL);
    active_.clear(0);
    barred_.clear();
    has_leg_ = false;
    final_bound_ = bound_slope_ = time_ = stop_ = 0;
    for (std::size_t j = 0; j < count; ++j) {
        correlations_[j] = design_.correlations()[j];
        final_bound_ = std::max(final_bound_, std::abs(correlations_[j]));
        barred_.push_back(j);
    }
    readmit();
}

void Homotopy::resume(const LassoSolution& solution) {
    start(solution.count);
    active_.clear(solution.penalty.ridge);
    final_bound_ = solution.penalty.bound;
    correlations_ = solution.gradients;
    times_ = solution.weights;  // so that the members' products are formed together
    for (std::size_t j = 0; j < count_; ++j) {
        if (const std::size_t position = active_.size(); solution.weights[j] != 0) {
            enter(j);
            if (active_.size() == position) {
                start(count_);
                return;
            }
            weights_[position] = solution.weights[j];
        }
    }
}

void Homotopy::readmit() {
    for (const std::size_t j : barred_) {
        margins_[j] = least_event * design_.length(j) * design_.target_length();
    }
    barred_.clear();
}

void Homotopy::move_to(Penalty penalty) {
    if (penalty.bound >= bound_at(stop_) && active_.size() == 0) {
        return;
    }
    const bool is_on_leg = has_leg_ && penalty.ridge == 0 && active_.ridge() == 0;
    if (!is_on_leg) {
        const double old_ridge = active_.ridge();
        if (!active_.set_ridge(penalty.ridge)) {
            return;
        }
        advance(stop_);
        std::fill(pulls_.begin(), pulls_.end(), 0.0);
        for (std::size_t i = 0; i < active_.size(); ++i) {
            pulls_[active_.members()[i]] = (penalty.ridge - old_ridge) * weights_[i];
        }
        begin_leg(penalty);
    }
    follow(penalty.bound > final_bound_ ? (penalty.bound - final_bound_) / bound_slope_ : 0);
}

void Homotopy::begin_leg(Penalty end) {
    const double bound = bound_at(time_);
    final_bound_ = end.ridge == 0 ? 0 : end.bound;
    bound_slope_ = bound - final_bound_;
    time_ = 1;
    has_leg_ = true;
    // Real paths have a few events for each member. Only one that is lost in rounding has this
    // many.
    events_left_ = 5000 + 50 * count_;
    newcomer_.reset();
    readmit();
    find_direction();
    next_ = next_event();
}

void Homotopy::follow(double stop) {
    for (; next_.time > stop && events_left_ > 0; --events_left_) {
        advance(next_.time);
        if (next_.enters) {
            enter(next_.index);
        } else {
            leave(next_.index);
        }
        find_direction();
        next_ = next_event();
    }
    stop_ = std::max(stop, next_.time);
}

void Homotopy::advance(double time) {
    const double step = time_ - time;
    time_ = time;
    for (std::size_t i = 0; i < active_.size(); ++i) {
        weights_[i] += step * direction_[i];
    }
    for (std::size_t j = 0; j < count_; ++j) {
        correlations_[j] -= step * slopes_[j];
    }
}

void Homotopy::enter(std::size_t unknown) {
    margins_[unknown] = HUGE_VAL;
    const std::size_t position = active_.size();
    if (!active_.add(unknown, design_.products(unknown, std::span(times_).first(count_)))) {
        barred_.push_back(unknown);
        return;
    }
    weights_[position] = 0;
    signs_[position] = std::copysign(1.0, correlations_[unknown] - time_ * slopes_[unknown]);
    newcomer_ = unknown;
}

void Homotopy::leave(std::size_t position) {
    const std::size_t unknown = active_.members()[position];
    correlations_[unknown] = signs_[position] * bound_at(time_);
    barred_.push_back(unknown);
    // Only rounding makes a newcomer leave at once. It would enter again, and so on for ever.
    if (newcomer_ != unknown) {
        readmit();
    }
    newcomer_.reset();
    active_.remove(position);
    weights_[position] = weights_[active_.size()];
    signs_[position] = signs_[active_.size()];
}

/// The members' correlations must fall with the bound, which fixes the weights' direction.
void Homotopy::find_direction() {
    for (std::size_t i = 0; i < active_.size(); ++i) {
        side_[i] = signs_[i] * bound_slope_ - pulls_[active_.members()[i]];
    }
    active_.solve(side_.data(), direction_.data());
    design_.count_work((active_.size() + 20) * count_);
    design_.kernels().combine(active_.products(count_), direction_.data(), slopes_.data());
    for (std::size_t j = 0; j < count_; ++j) {
        slopes_[j] += pulls_[j];
    }
}

Homotopy::Event Homotopy::next_event() {
    Event event;
    const double least = least_event * design_.target_length();
    for (std::size_t i = 0; i < active_.size(); ++i) {
        const double overshoot = -signs_[i] * (weights_[i] + time_ * direction_[i]);
        if (overshoot * design_.length(active_.members()[i]) > least) {
            const double speed = -signs_[i] * direction_[i];
            const double time = overshoot < time_ * speed ? overshoot / speed : time_;
            if (time > event.time) {
                event = {time, i, false};
            }
        }
    }
    if (active_.ridge() == 0 && active_.size() == design_.form().free_rows()) {
        return event;  // the members span every column
    }
    const double time =
        design_.kernels().entry_times({correlations_.data(), slopes_.data(), margins_.data(),
                                       count_, time_, final_bound_, bound_slope_},
                                      times_.data());
    if (time > event.time) {
        const auto first = std::find_if(times_.begin(), times_.end(),
                                        [time](double own) { return own >= time * (1 - tie); });
        event = {time, static_cast<std::size_t>(first - times_.begin()), true};
    }
    return event;
}

void Homotopy::read(double* weights, double* correlations) const {
    for (std::size_t i = 0; i < active_.size(); ++i) {
        weights[i] = weights_[i] + (time_ - stop_) * direction_[i];
        correlations[i] = signs_[i] * bound_at(stop_) - stop_ * pulls_[active_.members()[i]];
    }
}

}  // namespace bvsweep
