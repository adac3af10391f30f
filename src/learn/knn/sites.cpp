#include "bvsweep/learn/knn/sites.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

namespace bvsweep {
namespace {

bool are_equal(const Inputs& inputs, std::size_t a, std::size_t b) {
    std::size_t input = 0;
    while (input < inputs.dimension && inputs.column(input)[a] == inputs.column(input)[b]) {
        ++input;
    }
    return input == inputs.dimension;
}

std::vector<std::uint64_t> hash_rows(const Inputs& inputs, Pacer& pacer) {
    std::vector<std::uint64_t> hashes(inputs.count);
    for (std::size_t input = 0; input < inputs.dimension; ++input) {
        const double* const values = inputs.column(input);
        for (std::size_t row = 0; row < inputs.count; ++row) {
            const auto bits = std::bit_cast<std::uint64_t>(values[row] + 0.0);  // −0 becomes 0
            hashes[row] = std::rotl(hashes[row] ^ bits, 29) * 0x9E3779B97F4A7C15U;
        }
        pacer.advance(inputs.count);
    }
    return hashes;
}

/// A site, below its rough place along the axis of a cut. Only the boxes' bounds must be exact.
using Placed = std::uint64_t;

Placed placed(double place, std::uint32_t site) {
    const auto bits = std::bit_cast<std::int32_t>(static_cast<float>(place));
    const auto rising = static_cast<std::uint32_t>(bits ^ ((bits >> 31) | INT32_MIN));
    return Placed{rising} << 32U | site;
}

std::uint32_t site_in(Placed value) {
    return static_cast<std::uint32_t>(value);
}

/// As `std::nth_element`, for distinct values. Its partitions take no branch, which random values
/// would mispredict half of the time.
void select_nth(Placed* first, Placed* nth, Placed* last) {
    for (int tries = 0; last - first > 4 && tries < 60; ++tries) {
        const std::array some{*first, first[(last - first) / 2], last[-1]};
        const Placed pivot =
            std::clamp(some[0], std::min(some[1], some[2]), std::max(some[1], some[2]));
        Placed* middle = first;
        for (Placed* at = first; at < last; ++at) {
            const Placed value = std::exchange(*at, *middle);
            *middle = value;
            middle += value < pivot ? 1 : 0;
        }
        (nth < middle ? last : first) = middle;
    }
    std::nth_element(first, nth, last);
}

template <class Value>
void reorder(std::vector<Value>& values, const std::vector<Placed>& order) {
    const std::vector<Value> before = values;
    for (std::size_t first = 0; first < values.size(); first += order.size()) {
        for (std::size_t site = 0; site < order.size(); ++site) {
            values[first + site] = before[first + site_in(order[site])];
        }
    }
}

}  // namespace

void Sites::build(const FitTask& task, const double* row_targets, const Coordinates& space,
                  std::size_t most_undivided, Pacer& pacer) {
    outputs = task.outputs();
    merge_copies(task.training, row_targets, pacer);
    dimension = space.dimension();
    shift = space.shift();
    coordinates.resize(divide_up(size(), shelf_size) * shelf_size * dimension);
    boxes.assign(1, {.end = static_cast<std::uint32_t>(size())});
    if (size() > most_undivided) {
        for (std::size_t axis = 0; axis < dimension; ++axis) {
            space.convert(task.training, axis, rows.data(), size(), &coordinates[axis], dimension);
        }
        divide(pacer);
    }
    std::ranges::fill(std::span(coordinates).last(shelf_size * dimension), 0.0);  // the padding
    for (std::size_t axis = 0; axis < dimension; ++axis) {
        for (std::size_t first = 0; first < size(); first += shelf_size) {
            space.convert(task.training, axis, &rows[first], std::min(shelf_size, size() - first),
                          &coordinates[first * dimension + axis * shelf_size], 1);
        }
        pacer.advance(2 * size());
    }
}

void Sites::merge_copies(const Inputs& training, const double* row_targets, Pacer& pacer) {
    const std::vector<std::uint64_t> hashes = hash_rows(training, pacer);
    const auto slot_bits = static_cast<unsigned>(std::bit_width(2 * training.count));
    constexpr std::uint32_t empty = UINT32_MAX;
    std::vector<std::uint32_t> slots(std::size_t{1} << slot_bits, empty);
    std::vector<std::uint32_t> site_of(training.count);
    rows.clear();
    copies.clear();
    for (std::uint32_t row = 0; row < training.count; ++row) {
        const auto is_other = [&](std::uint32_t site) {
            return site != empty &&
                   (hashes[rows[site]] != hashes[row] || !are_equal(training, rows[site], row));
        };
        std::size_t slot = hashes[row] >> (64 - slot_bits);
        while (is_other(slots[slot])) {
            slot = (slot + 1) & (slots.size() - 1);
        }
        if (slots[slot] == empty) {
            slots[slot] = static_cast<std::uint32_t>(rows.size());
            rows.push_back(row);
            copies.push_back(0);
        }
        ++copies[site_of[row] = slots[slot]];
    }
    targets.assign(outputs * size(), 0);
    scatter = 0;
    for (std::size_t output = 0; output < outputs; ++output, row_targets += training.count) {
        double* const means = &targets[output * size()];
        for (std::size_t row = 0; row < training.count; ++row) {
            means[site_of[row]] += row_targets[row] - row_targets[rows[site_of[row]]];
        }
        for (std::size_t site = 0; site < size(); ++site) {
            means[site] = row_targets[rows[site]] + means[site] / copies[site];
        }
        for (std::size_t row = 0; row < training.count; ++row) {
            scatter += std::pow(row_targets[row] - means[site_of[row]], 2);
        }
    }
    has_copies = size() < training.count;
}

/// Makes the tree from `coordinates` laid out as `[site][axis]`, and puts the sites in its order.
void Sites::divide(Pacer& pacer) {
    std::vector<Placed> order(size());
    std::iota(order.begin(), order.end(), 0);
    const auto site_at = [&](std::size_t i) { return &coordinates[site_in(order[i]) * dimension]; };
    // The least and the greatest coordinate of every `step`-th site.
    const auto find_bounds = [&](const Box& box, std::size_t step, double* out) {
        for (std::size_t axis = 0; axis < dimension; ++axis) {
            double low = HUGE_VAL;
            double high = -HUGE_VAL;
            for (std::size_t i = box.begin; i < box.end; i += step) {
                low = std::min(low, site_at(i)[axis]);
                high = std::max(high, site_at(i)[axis]);
            }
            out[2 * axis] = low;
            out[2 * axis + 1] = high;
        }
    };
    bounds.resize(4 * dimension * divide_up(size(), shelf_size));
    for (std::size_t index = 0; index < boxes.size(); ++index) {
        Box box = boxes[index];
        const std::size_t count = box.end - box.begin;
        double* const own = &bounds[2 * dimension * index];
        find_bounds(box, divide_up(count, shelf_size), own);
        pacer.advance(count * 4 + shelf_size * dimension);
        if (count <= shelf_size) {
            continue;
        }
        const auto width = [&](std::size_t axis) { return own[2 * axis + 1] - own[2 * axis]; };
        for (std::uint32_t axis = 0; axis < dimension; ++axis) {
            box.axis = width(axis) > width(box.axis) ? axis : box.axis;
        }
        const double origin = site_at(box.begin)[box.axis];
        for (std::size_t i = box.begin; i < box.end; ++i) {
            order[i] = placed(site_at(i)[box.axis] - origin, site_in(order[i]));
        }
        // Near the median, but so that all boxes except the last come out full.
        const auto middle =
            static_cast<std::uint32_t>(box.begin + divide_up(count, shelf_size) / 2 * shelf_size);
        select_nth(&order[box.begin], &order[middle], order.data() + box.end);
        box.cut = site_at(middle)[box.axis];
        box.lower = static_cast<std::uint32_t>(boxes.size());
        boxes[index] = box;
        boxes.push_back({.begin = box.begin, .end = middle});
        boxes.push_back({.begin = middle, .end = box.end});
    }
    for (std::size_t index = boxes.size();
         index-- > 0;) {  // a divided box has only sampled its own
        const double* const halves = &bounds[2 * dimension * boxes[index].lower];
        for (std::size_t i = 0; boxes[index].lower != 0 && i < 2 * dimension; ++i) {
            const auto [least, most] = std::minmax(halves[i], halves[2 * dimension + i]);
            bounds[2 * dimension * index + i] = i % 2 == 0 ? least : most;
        }
    }
    reorder(targets, order);
    reorder(copies, order);
    reorder(rows, order);
}

const Sites::Box& Sites::box_of(const double* point) const {
    const Box* box = boxes.data();
    while (box->lower != 0) {
        box = &boxes[box->lower + static_cast<std::size_t>(point[box->axis] >= box->cut)];
    }
    return *box;
}

}  // namespace bvsweep
