#include "bvsweep/problem/table_rows.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "bvsweep/core/text.hpp"
#include "bvsweep/problem/random.hpp"
#include "bvsweep/table/table.hpp"

namespace bvsweep {
namespace {

std::vector<double> split_draws(std::size_t rows, std::uint64_t seed) {
    std::vector<double> draws(rows);
    Random(seed, scalar_math())
        .uniform({.purpose = Purpose::test_split, .count = rows}, draws.data());
    return draws;
}

/// 1 for a test row and 0 for the others, by Knuth's selection sampling.
std::vector<std::size_t> hold_out(std::size_t rows, double fraction, std::uint64_t seed) {
    auto wanted = static_cast<std::size_t>(std::round(fraction * static_cast<double>(rows)));
    if (wanted == 0 || wanted == rows) {
        throw InputError(fmt::format("--test-fraction {} of {} leaves none for {}", fraction,
                                     counted(rows, "row"), wanted == 0 ? "testing" : "training"));
    }
    const std::vector<double> draws = split_draws(rows, seed);
    std::vector<std::size_t> parts(rows);
    for (std::size_t row = 0; row < rows; ++row) {
        if (draws[row] * static_cast<double>(rows - row) < static_cast<double>(wanted)) {
            parts[row] = 1;
            --wanted;
        }
    }
    return parts;
}

/// Each row's fold, from a shuffle of equally many of each.
std::vector<std::size_t> deal_folds(const TableRows& table, std::uint64_t seed) {
    const std::size_t rows = table.rows();
    if (rows < 2 * table.folds) {
        throw InputError(fmt::format("--test-folds {} needs two rows a fold, and the table has {}",
                                     table.folds, counted(rows, "row")));
    }
    std::vector<std::size_t> parts;
    for (std::size_t fold = 0; fold < table.folds; ++fold) {
        parts.insert(parts.end(), table.testing_on(fold).test_rows(), fold);
    }
    const std::vector<double> draws = split_draws(rows, seed);
    for (std::size_t row = 1; row < rows; ++row) {
        const auto other = static_cast<std::size_t>(draws[row] * static_cast<double>(row + 1));
        std::swap(parts[row], parts[std::min(other, row)]);
    }
    return parts;
}

/// Moves the rows of each part together, in place and in their own order.
void group_rows(TableRows& table, const std::vector<std::size_t>& parts) {
    std::vector<std::size_t> next(*std::max_element(parts.begin(), parts.end()) + 1);
    for (const std::size_t part : parts) {
        ++next[part];
    }
    std::exclusive_scan(next.begin(), next.end(), next.begin(), std::size_t{0});
    std::vector<std::size_t> places(parts.size());
    std::transform(parts.begin(), parts.end(), places.begin(),
                   [&](std::size_t part) { return next[part]++; });
    const std::size_t width = table.features + 1;
    double* const values = table.values->data();
    for (std::size_t row = 0; row < places.size(); ++row) {
        while (places[row] != row) {
            std::swap_ranges(values + row * width, values + (row + 1) * width,
                             values + places[row] * width);
            std::swap(places[row], places[places[row]]);
        }
    }
}

}  // namespace

TableRows TableRows::testing_on(std::size_t test_fold) const {
    TableRows view = *this;
    view.fold = test_fold;
    view.test = {divide_up(test_fold * rows(), folds), divide_up((test_fold + 1) * rows(), folds)};
    return view;
}

std::pair<TableRows, TableFacts> load_table_rows(const Resampling& request, std::uint64_t seed,
                                                 const Poll& poll) {
    LoadedTables loaded = load_tables(request, poll);
    TableRows table;
    table.features = loaded.feature_names.size();
    table.folds = request.folds;
    *table.values = std::move(loaded.rows);
    TableFacts facts;
    const std::size_t rows = table.rows();
    if (request.test_file.empty()) {
        const bool has_folds = table.folds > 1;
        const std::vector<std::size_t> parts =
            has_folds ? deal_folds(table, seed) : hold_out(rows, request.test_fraction, seed);
        for (std::size_t row = 0; row < rows; ++row) {
            if (has_folds || parts[row] == 1) {
                facts.test_row_numbers.push_back(static_cast<double>(loaded.row_numbers[row]));
            }
        }
        group_rows(table, parts);
        table.test = {rows - facts.test_row_numbers.size(), rows};
        if (has_folds) {
            facts.test_row_folds.assign(parts.begin(), parts.end());
            table = table.testing_on(0);
        }
    } else {
        table.values->insert(table.values->end(), loaded.test_rows.begin(), loaded.test_rows.end());
        table.test = {rows, table.rows()};
    }
    const std::string split =
        table.folds > 1 ? fmt::format("{} in {} folds", counted(rows, "row"), table.folds)
                        : fmt::format("{}, {}", counted(table.training_rows(), "training row"),
                                      counted(table.test_rows(), "test row"));
    facts.summary = fmt::format("{}, {}: {}", split, counted(table.features, "feature"),
                                excerpt(fmt::format("{}", fmt::join(loaded.feature_names, ", "))));
    facts.feature_names = std::move(loaded.feature_names);
    facts.checksum = loaded.checksum;
    facts.notes = loaded.notes;
    facts.warnings = loaded.warnings;
    return {table, facts};
}

}  // namespace bvsweep
