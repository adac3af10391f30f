#include "bvsweep/learn/tree/grower.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace bvsweep {
namespace {

/// Gains that differ by less than this share of the node's RSS are equal. Two inputs that part the
/// rows alike sum them in different orders, and rounding must not choose between them.
constexpr double gain_tolerance = 1e-12;

/// The greatest double that single precision takes to be no more than midway.
double midpoint_of_floats(float low, float high) {
    const double middle = double{low} / 2 + double{high} / 2;
    auto below = static_cast<float>(middle);
    below = below > middle ? std::nextafter(below, low) : below;
    return double{below} / 2 + double{std::nextafter(below, high)} / 2;
}

}  // namespace

double GrowthRules::threshold_between(double low, double high) const {
    if (cuts_as_floats && std::max(-low, high) < 1e38) {
        const double middle = midpoint_of_floats(static_cast<float>(low), static_cast<float>(high));
        if (std::abs(middle - (low + high) / 2) < 1e-3 * (high - low)) {
            return middle;
        }
    }
    const double middle = low / 2 + high / 2 + midpoint_slack * (high - low);
    return low <= middle && middle < high ? middle : low;
}

const Tree& Grower::grow(const SortedInputs& sorted, const double* targets, std::size_t depth,
                         std::uint64_t seed, Pacer& pacer) {
    sorted_ = &sorted;
    inputs_ = sorted.inputs();
    kept_lists_ = rules_.sorts_at_nodes(inputs_.dimension) ? 1 : inputs_.dimension;
    tried_lists_.resize(inputs_.dimension);
    targets_ = targets;
    depth_limit_ = depth;
    gain_factors_.resize(inputs_.count + 1);
    shuffled_.resize(inputs_.dimension);
    std::iota(shuffled_.begin(), shuffled_.end(), 0);
    swaps_.resize(inputs_.dimension);
    tried_.resize(inputs_.dimension);
    gains_.resize(inputs_.dimension);
    tree_.clear(std::max<std::size_t>(rules_.classes, 1));
    open_nodes_.clear();

    SplitMix random(seed);
    draw_rows(sorted, random);
    add_node(list({}, 0),
             {.size = static_cast<std::uint32_t>(list_stride_ - (rules_.bootstrap ? 1 : 0)),
              .seed = random.next()});
    pacer.advance(inputs_.count * kept_lists_);
    while (!open_nodes_.empty()) {
        const OpenNode open = open_nodes_.back();
        open_nodes_.pop_back();
        SplitMix own(open.seed);
        if (const std::optional<Choice> choice = best_split(open, own)) {
            divide(open, *choice, own);
        }
        pacer.advance(2 * (open.size + 8) *
                      (kept_lists_ + 4 * std::min(rules_.split_inputs, inputs_.dimension)));
    }
    return tree_;
}

void Grower::draw_rows(const SortedInputs& sorted, SplitMix& random) {
    const std::size_t count = inputs_.count;
    rows_.assign(count, {.weight = rules_.bootstrap ? 0U : 1U});
    std::size_t drawn = rules_.bootstrap ? 0 : count;
    for (std::size_t draw = 0; rules_.bootstrap && draw < count; ++draw) {
        drawn += static_cast<std::size_t>(rows_[random.below(count)].weight++ == 0);
    }
    for (std::size_t row = 0; rules_.classes > 0 && row < count; ++row) {
        rows_[row].label = static_cast<std::uint16_t>(targets_[row]);
    }
    list_stride_ =
        drawn +
        (rules_.bootstrap ? 1 : 0);  // the loop below also writes the rows that it does not keep
    for (std::vector<RankedRow>& lists : lists_) {
        lists.resize(std::max(lists.size(), list_stride_ * kept_lists_));
    }
    node_lists_.resize(kept_lists_ < inputs_.dimension ? list_stride_ * rules_.split_inputs : 0);
    for (std::size_t input = 0; rules_.bootstrap && input < kept_lists_; ++input) {
        const RankedRow* const from = sorted.by(input);
        RankedRow* to = lists_[0].data() + input * list_stride_;
        for (std::size_t i = 0; i < count; ++i) {
            *to = from[i];
            to += static_cast<std::size_t>(rows_[from[i].row].weight != 0);
        }
    }
}

const RankedRow* Grower::list(const OpenNode& open, std::size_t input) const {
    const bool has_all_rows = open.depth == 0 && !rules_.bootstrap;
    return (has_all_rows ? sorted_->by(0) : lists_[open.depth % 2].data()) + input * list_stride_ +
           open.begin;
}

RankedRow* Grower::next_list(const OpenNode& open, std::size_t input) {
    return lists_[(open.depth + 1) % 2].data() + input * list_stride_ + open.begin;
}

/// Adds a leaf of these rows to the tree, and to the open_nodes if it can be split. As a call, it
/// would stall on copying a `OpenNode` that was only just written.
[[gnu::always_inline]] inline Grower::OpenNode Grower::add_node(const RankedRow* rows,
                                                                OpenNode open) {
    open.node = static_cast<std::uint32_t>(tree_.forks.size());
    open.origin = targets_[rows[0].row];
    double sum = 0;
    double spread = 0;
    for (std::size_t i = 0; i < open.size; ++i) {
        const std::uint32_t weight = rows_[rows[i].row].weight;
        const double step = targets_[rows[i].row] - open.origin;
        open.weight += weight;
        sum += weight * step;
        spread += std::abs(step);
    }
    open.offset = sum / open.weight;
    open.can_split = spread > 0 && open.depth < depth_limit_ && open.size >= 2 * rules_.min_leaf;
    tree_.forks.push_back({.left = open.node});
    if (rules_.classes == 0) {
        tree_.means.push_back(open.origin + open.offset);
    } else {
        tree_.means.resize(tree_.means.size() + rules_.classes);
        const auto shares = std::span(tree_.means).last(rules_.classes);
        for (std::size_t i = 0; i < open.size; ++i) {
            shares[rows_[rows[i].row].label] += rows_[rows[i].row].weight;
        }
        std::ranges::for_each(shares, [&](double& share) { share /= open.weight; });
    }
    tree_.height = std::max<std::size_t>(tree_.height, open.depth);
    if (open.can_split) {
        open_nodes_.push_back(open);
    }
    return open;
}

SquaredErrorRule Grower::open_regression(const OpenNode& open) {
    const RankedRow* const rows = list(open, 0);
    double squares = 0;
    for (std::size_t i = 0; i < open.size; ++i) {
        GrowingRow& row = rows_[rows[i].row];
        const double deviation = (targets_[rows[i].row] - open.origin) - open.offset;
        row.term = row.weight * deviation;
        squares += row.term * deviation;
    }
    return {squares};
}

GiniRule Grower::open_classes(const OpenNode& open) {
    const RankedRow* const rows = list(open, 0);
    const double* const shares = &tree_.means[open.node * rules_.classes];
    for (std::size_t i = 0; i < open.size; ++i) {
        GrowingRow& row = rows_[rows[i].row];
        row.term = row.weight * shares[row.label];
    }
    const double squares = std::inner_product(shares, shares + rules_.classes, shares, 0.0);
    class_weights_.resize(rules_.classes);
    return {open.weight * (1 - squares), squares, class_weights_};
}

/// Puts the inputs to try in `tried_`, and returns how many there are. As in scikit-learn, the
/// draw goes on past `split_inputs` while all that it has met are constant in this node.
std::size_t Grower::draw_inputs(const OpenNode& open, SplitMix& random) {
    const std::size_t dimension = inputs_.dimension;
    std::size_t found = 0;
    const auto take = [&](std::uint32_t input) {
        const RankedRow* const rows = tried_lists_[input] =
            node_lists_.empty() ? list(open, input)
                                : sorter_.sort(*sorted_, input, {list(open, 0), open.size},
                                               &node_lists_[found * open.size]);
        tried_[found] = input;
        found += static_cast<std::size_t>(rows[rules_.min_leaf - 1].rank !=
                                          rows[open.size - rules_.min_leaf].rank);
        return rows[0].rank != rows[open.size - 1].rank;
    };
    if (rules_.split_inputs >= dimension) {
        std::for_each(shuffled_.begin(), shuffled_.end(), take);
        return found;
    }
    std::size_t drawn = 0;
    for (bool varies = false; drawn < dimension && (drawn < rules_.split_inputs || !varies);
         ++drawn) {
        swaps_[drawn] = static_cast<std::uint32_t>(drawn + random.below(dimension - drawn));
        std::swap(shuffled_[drawn], shuffled_[swaps_[drawn]]);
        varies = take(shuffled_[drawn]) || varies;
    }
    while (drawn-- > 0) {
        std::swap(shuffled_[drawn], shuffled_[swaps_[drawn]]);
    }
    return found;
}

/// Calls `visit(rows on the left, gain)` for each place to split, until it returns true. Between
/// equal values the gain is 0, since `gain_factors_[0]` is.
template <class Rule, class Visit>
void Grower::scan(const RankedRow* rows, std::size_t size, Rule rule, Visit visit) const {
    const GrowingRow* const all = rows_.data();
    const double* const factors = gain_factors_.data();
    rule.start();
    std::uint32_t weight = 0;
    std::size_t left = 1;
    const auto take = [&] {
        const GrowingRow& row = all[rows[left - 1].row];
        rule.add(row);
        weight += row.weight;
    };
    for (; left < rules_.min_leaf; ++left) {
        take();
    }
    for (const std::size_t last = size - rules_.min_leaf; left <= last; ++left) {
        take();
        const auto differs = static_cast<std::uint32_t>(rows[left - 1].rank != rows[left].rank);
        if (visit(left, rule.squared_sum(weight) * factors[weight & -differs])) {
            return;
        }
    }
}

std::optional<Grower::Choice> Grower::best_split(const OpenNode& open, SplitMix& random) {
    const std::size_t tried = draw_inputs(open, random);
    if (tried == 0) {
        return std::nullopt;
    }
    const auto whole = static_cast<std::int32_t>(open.weight);
    const double total = whole;
    double* const factors = gain_factors_.data();
    for (std::int32_t left = 1; left < whole; ++left) {
        factors[left] = total / (left * (total - left));
    }
    return rules_.classes > 0 ? choose_split(open, tried, open_classes(open), random)
                              : choose_split(open, tried, open_regression(open), random);
}

template <class Rule>
Grower::Choice Grower::choose_split(const OpenNode& open, std::size_t tried, Rule rule,
                                    SplitMix& random) {
    Choice choice{.left_size = 1};
    if (open.size == 2) {  // a third of a full tree's splits, and all inputs tie
        choice.input = tried_[random.below(tried)];
        choice.gain = rule.impurity;
        return choice;
    }

    double best = 0;
    for (std::size_t t = 0; t < tried; ++t) {
        double most = 0;
        scan(tried_lists_[tried_[t]], open.size, rule, [&](std::size_t /*left*/, double gain) {
            most = std::max(gain, most);
            return false;
        });
        gains_[t] = most;
        best = std::max(best, most);
    }
    const double enough = best - gain_tolerance * rule.impurity;
    std::size_t tied = 0;
    for (std::size_t t = 0; t < tried; ++t) {
        tried_[tied] = tried_[t];
        tied += static_cast<std::size_t>(gains_[t] >= enough);
    }
    choice.input = tried_[random.below(tied)];
    const RankedRow* const rows = tried_lists_[choice.input];
    scan(rows, open.size, rule, [&](std::size_t left, double gain) {
        choice.left_size = static_cast<std::uint32_t>(left);
        choice.gain = gain;
        return gain >= enough && rows[left - 1].rank != rows[left].rank;
    });
    return choice;
}

void Grower::divide(const OpenNode& open, const Choice& choice, SplitMix& random) {
    const RankedRow* const rows = tried_lists_[choice.input];
    const RankedRow* const rest = rows + choice.left_size;
    const double* const values = inputs_.column(choice.input);
    const OpenNode left = add_node(rows, {.depth = open.depth + 1,
                                          .begin = open.begin,
                                          .size = choice.left_size,
                                          .seed = random.next()});
    const OpenNode right = add_node(rest, {.depth = open.depth + 1,
                                           .begin = open.begin + choice.left_size,
                                           .size = open.size - choice.left_size,
                                           .seed = random.next()});
    tree_.forks[open.node] = {rules_.threshold_between(values[rest[-1].row], values[rest[0].row]),
                              choice.input, left.node};
    tree_.splits.push_back({open.node, open.depth, choice.gain});
    if (!node_lists_.empty()) {
        std::copy_n(rows, open.size, next_list(open, 0));
    } else if (left.can_split || right.can_split) {
        partition(open, choice);
    }
}

/// Copies every input's list to the next depth, the left child's rows first, each side in order.
void Grower::partition(const OpenNode& open, const Choice& choice) {
    const std::size_t size = open.size;
    GrowingRow* const all = rows_.data();
    const RankedRow* const chosen = list(open, choice.input);
    for (std::size_t i = 0; i < size; ++i) {
        all[chosen[i].row].goes_right = static_cast<std::uint16_t>(i >= choice.left_size);
    }
    std::size_t input = 0;
    for (; input + 4 <= inputs_.dimension; input += 4) {
        partition_lists<4>(open, choice.left_size, input);
    }
    for (; input + 2 <= inputs_.dimension; input += 2) {
        partition_lists<2>(open, choice.left_size, input);
    }
    if (input < inputs_.dimension) {
        partition_lists<1>(open, choice.left_size, input);
    }
}

/// Where a row is written depends on what was just read, and many processors hold later reads back
/// until they know. So several lists are read before any is written.
template <std::size_t Count>
void Grower::partition_lists(const OpenNode& open, std::size_t left_size, std::size_t first_input) {
    const std::size_t size = open.size;
    const std::size_t stride = list_stride_;
    const GrowingRow* const all = rows_.data();
    const RankedRow* const from = list(open, first_input);
    RankedRow* const to = next_list(open, first_input);
    std::array<std::size_t, Count> on_right{};
    for (std::size_t i = 0; i < size; ++i) {
        std::array<RankedRow, Count> rows;
        std::array<std::size_t, Count> places;
        for (std::size_t c = 0; c < Count; ++c) {
            rows[c] = from[c * stride + i];
            const std::size_t side = all[rows[c].row].goes_right;
            places[c] = side != 0 ? left_size + on_right[c] : i - on_right[c];
            on_right[c] += side;
        }
        for (std::size_t c = 0; c < Count; ++c) {
            to[c * stride + places[c]] = rows[c];
        }
    }
}

}  // namespace bvsweep
