#include "bvsweep/learn/knn/sites.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace bvsweep {
namespace {

/// Negative, zero or positive as row `a` comes before, with or after row `b`.
int compare_rows(const Inputs& inputs, std::uint32_t a, std::uint32_t b) {
    for (std::size_t input = 0; input < inputs.dimension; ++input) {
        const double* const values = inputs.column(input);
        if (values[a] != values[b]) {
            return values[a] < values[b] ? -1 : 1;
        }
    }
    return 0;
}

/// A coordinate along the axis of a cut, and its site.
using Placed = std::pair<double, std::uint32_t>;

template <class Value>
void reorder(std::vector<Value>& values, const std::vector<Placed>& order) {
    const std::vector<Value> before = values;
    for (std::size_t first = 0; first < values.size(); first += order.size()) {
        for (std::size_t site = 0; site < order.size(); ++site) {
            values[first + site] = before[first + order[site].second];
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
    coordinates.assign(divide_up(size(), shelf_size) * shelf_size * dimension, 0.0);
    boxes.assign(1, {.end = static_cast<std::uint32_t>(size())});
    if (size() > most_undivided) {
        for (std::size_t axis = 0; axis < dimension; ++axis) {
            space.convert(task.training, axis, rows.data(), size(), &coordinates[axis], dimension);
        }
        divide(pacer);
    }
    for (std::size_t axis = 0; axis < dimension; ++axis) {
        for (std::size_t first = 0; first < size(); first += shelf_size) {
            space.convert(task.training, axis, &rows[first], std::min(shelf_size, size() - first),
                          &coordinates[first * dimension + axis * shelf_size], 1);
        }
        pacer.advance(2 * size());
    }
}

void Sites::merge_copies(const Inputs& training, const double* row_targets, Pacer& pacer) {
    rows.resize(training.count);
    std::iota(rows.begin(), rows.end(), 0);
    std::stable_sort(rows.begin(), rows.end(), [&](std::uint32_t a, std::uint32_t b) {
        pacer.advance(10);
        return compare_rows(training, a, b) < 0;
    });
    copies.clear();
    for (std::size_t i = 0; i < training.count; ++i) {
        if (i == 0 || compare_rows(training, rows[i - 1], rows[i]) != 0) {
            copies.push_back(0);
        }
        ++copies.back();
    }
    targets.clear();
    scatter = 0;
    for (std::size_t output = 0; output < outputs; ++output, row_targets += training.count) {
        for (const std::uint32_t* own = rows.data(); const std::uint32_t count : copies) {
            double sum = 0;
            for (std::size_t i = 1; i < count; ++i) {
                sum += row_targets[own[i]] - row_targets[own[0]];
            }
            const double mean = targets.emplace_back(row_targets[own[0]] + sum / count);
            for (std::size_t i = 0; i < count; ++i, ++own) {
                scatter += (row_targets[*own] - mean) * (row_targets[*own] - mean);
            }
        }
    }
    for (std::size_t site = 0, first = 0; site < size(); first += copies[site++]) {
        rows[site] = rows[first];
    }
    rows.resize(size());
    has_copies = size() < training.count;
}

/// Makes the tree from `coordinates` laid out as `[site][axis]`, and puts the sites in its order.
void Sites::divide(Pacer& pacer) {
    std::vector<Placed> order(size());
    for (std::uint32_t site = 0; site < size(); ++site) {
        order[site].second = site;
    }
    std::vector<double> lows(dimension);
    std::vector<double> highs(dimension);
    bounds.clear();
    for (std::size_t index = 0; index < boxes.size(); ++index) {
        Box box = boxes[index];
        std::copy_n(&coordinates[order[box.begin].second * dimension], dimension, lows.begin());
        highs = lows;
        for (std::size_t i = box.begin; i < box.end; ++i) {
            const double* const site = &coordinates[order[i].second * dimension];
            for (std::size_t axis = 0; axis < dimension; ++axis) {
                lows[axis] = std::min(lows[axis], site[axis]);
                highs[axis] = std::max(highs[axis], site[axis]);
            }
        }
        for (std::uint32_t axis = 0; axis < dimension; ++axis) {
            bounds.insert(bounds.end(), {lows[axis], highs[axis]});
            if (highs[axis] - lows[axis] > highs[box.axis] - lows[box.axis]) {
                box.axis = axis;
            }
        }
        const std::size_t count = box.end - box.begin;
        pacer.advance(count * (dimension + 10));
        if (count <= shelf_size) {
            continue;
        }
        for (std::size_t i = box.begin; i < box.end; ++i) {
            order[i].first = coordinates[order[i].second * dimension + box.axis];
        }
        // Near the median, but so that all boxes except the last come out full.
        const auto middle =
            static_cast<std::uint32_t>(box.begin + divide_up(count, shelf_size) / 2 * shelf_size);
        std::nth_element(order.begin() + box.begin, order.begin() + middle,
                         order.begin() + box.end);
        box.cut = order[middle].first;
        box.lower = static_cast<std::uint32_t>(boxes.size());
        boxes[index] = box;
        boxes.push_back({.begin = box.begin, .end = middle});
        boxes.push_back({.begin = middle, .end = box.end});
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
