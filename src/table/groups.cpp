#include "bvsweep/table/groups.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <span>

#include "bvsweep/core/text.hpp"

namespace bvsweep {
namespace {

/// The same for 0 and -0, and for all gaps.
std::uint64_t bits_of_value(double value) {
    return std::isnan(value) ? ~std::uint64_t{0} : std::bit_cast<std::uint64_t>(value + 0.0);
}

std::uint64_t hash_with(std::uint64_t hash, double value) {
    hash = (hash ^ bits_of_value(value)) * 0x9E3779B97F4A7C15U;
    return hash ^ (hash >> 32U);
}

/// Numbers the items in their order of appearance, with one number for those that are `equal`.
template <class Equal>
std::vector<std::uint32_t> number_equals(const std::vector<std::uint64_t>& hashes, Equal equal) {
    const std::size_t mask = std::bit_ceil(2 * hashes.size()) - 1;
    std::vector<std::uint32_t> slots(mask + 1);  // 1 + the first item of a kind
    std::vector<std::uint32_t> numbers(hashes.size());
    std::uint32_t kinds = 0;
    for (std::uint32_t item = 0; item < hashes.size(); ++item) {
        std::size_t slot = (hashes[item] * 0x9E3779B97F4A7C15U >> 32U) & mask;
        while (slots[slot] != 0 &&
               !(hashes[slots[slot] - 1] == hashes[item] && equal(slots[slot] - 1, item))) {
            slot = (slot + 1) & mask;
        }
        numbers[item] = slots[slot] == 0 ? kinds++ : numbers[slots[slot] - 1];
        slots[slot] = slots[slot] == 0 ? item + 1 : slots[slot];
    }
    return numbers;
}

std::vector<std::uint32_t> equal_rows(std::span<const Column* const> columns,
                                      const RowNumbers& rows) {
    std::vector<std::uint64_t> hashes(rows.size());
    for (const Column* column : columns) {
        for (std::size_t i = 0; i < rows.size(); ++i) {
            hashes[i] = hash_with(hashes[i], column->values[rows[i]]);
        }
    }
    return number_equals(hashes, [&](std::size_t a, std::size_t b) {
        return std::ranges::all_of(columns, [&](const Column* column) {
            return bits_of_value(column->values[rows[a]]) == bits_of_value(column->values[rows[b]]);
        });
    });
}

std::size_t count_groups(const std::vector<std::uint32_t>& groups) {
    return std::size_t{1} + std::ranges::max(groups);
}

double share_of_equal_pairs(const std::vector<std::uint32_t>& groups) {
    std::vector<std::uint32_t> sizes(groups.size());
    double pairs = 0;
    for (const std::uint32_t group : groups) {
        pairs += sizes[group]++;
    }
    const auto count = static_cast<double>(groups.size());
    return 2 * pairs / (count * (count - 1));
}

/// In a table of few distinct values a fresh row would have its equals too, so that keeping them
/// out of its training set would overstate the loss. `seen` is the share of equal pairs of rows.
/// The factors are empirical, and leave room for columns that depend on each other.
bool are_equal_by_chance(const TypedTable& table, const RowNumbers& rows, double seen) {
    const std::vector<const Column*> all = table.variables();
    const auto share = [&](std::size_t first, std::size_t count) {
        return share_of_equal_pairs(equal_rows(std::span(all).subspan(first, count), rows));
    };
    const std::size_t features = table.features.size();
    double independent_features = 1;
    for (std::size_t i = 0; i < features && independent_features > seen * 1e-9; ++i) {
        independent_features *= share(i, 1);
    }
    const double in_features = share(0, features);
    const double in_target = share(features, 1);
    const double independent = independent_features * in_target;

    const bool values_are_few =
        seen <= 5 * independent || static_cast<double>(rows.size()) * independent >= 1;
    const bool target_follows_few_features =
        features > 1 && seen <= 2 * independent_features && 2 * seen >= in_features;
    // Copies agree in everything, whereas chance also makes rows that agree only in part.
    const bool has_near_misses =
        std::min(in_features, in_target) >= 1.25 * seen && seen <= 20 * in_features * in_target;
    return values_are_few || target_follows_few_features || has_near_misses;
}

}  // namespace

std::vector<std::uint32_t> groups_by_column(const Column& column, const RowNumbers& rows,
                                            Remarks& remarks) {
    const Column* const own = &column;
    std::vector<std::uint32_t> groups = equal_rows({&own, 1}, rows);
    const std::size_t count = count_groups(groups);
    remarks.notes.push_back(fmt::format("'{}' makes {}, each kept on one side of every split",
                                        excerpt(column.name), counted(count, "group")));
    return count < rows.size() ? groups : std::vector<std::uint32_t>();
}

std::vector<std::uint32_t> groups_of_copies(const TypedTable& table, const RowNumbers& rows,
                                            Remarks& remarks) {
    std::vector<std::uint32_t> groups = equal_rows(table.variables(), rows);
    const std::size_t copies = rows.size() - count_groups(groups);
    if (copies == 0 || are_equal_by_chance(table, rows, share_of_equal_pairs(groups))) {
        return {};
    }
    remarks.notes.push_back(fmt::format(
        "{} an earlier one; copies stay on one side of every split, unless you give --groups none",
        counted(copies, "row") + (copies == 1 ? " repeats" : " repeat")));
    return groups;
}

std::size_t count_repeated_rows(const std::vector<double>& rows,
                                const std::vector<double>& test_rows, std::size_t width) {
    const std::size_t training = rows.size() / width;
    const auto row = [&](std::size_t i) {
        return i < training ? std::span(rows).subspan(i * width, width)
                            : std::span(test_rows).subspan((i - training) * width, width);
    };
    std::vector<std::uint64_t> hashes(training + test_rows.size() / width);
    for (std::size_t i = 0; i < hashes.size(); ++i) {
        hashes[i] = std::accumulate(row(i).begin(), row(i).end(), std::uint64_t{0}, hash_with);
    }
    const std::vector<std::uint32_t> numbers = number_equals(
        hashes, [&](std::size_t a, std::size_t b) { return std::ranges::equal(row(a), row(b)); });
    const std::uint32_t last = std::ranges::max(std::span(numbers).first(training));
    return static_cast<std::size_t>(std::ranges::count_if(
        std::span(numbers).subspan(training), [&](std::uint32_t own) { return own <= last; }));
}

}  // namespace bvsweep
