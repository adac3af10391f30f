#include "bvsweep/problem/table_rows.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "bvsweep/core/text.hpp"
#include "bvsweep/problem/splits.hpp"
#include "bvsweep/study/limits.hpp"
#include "bvsweep/table/table.hpp"

namespace bvsweep {
namespace {

std::vector<Interval> ranges_of_all_rows(const TableRows& table) {
    std::vector<Interval> ranges(table.features, {HUGE_VAL, -HUGE_VAL});
    for (std::size_t place = 0; place < table.rows(); ++place) {
        for (std::size_t input = 0; input < ranges.size(); ++input) {
            ranges[input].low = std::min(ranges[input].low, table.row(place)[input]);
            ranges[input].high = std::max(ranges[input].high, table.row(place)[input]);
        }
    }
    return ranges;
}

/// What few or uneven groups do to the estimates.
void remark_on_groups(const TableRows& table, TableFacts& facts) {
    constexpr std::size_t enough_groups = 20;
    if (table.groups->empty()) {
        return;
    }
    if (const std::size_t groups = std::ranges::max(*table.groups) + 1; groups < enough_groups) {
        facts.warnings.push_back(
            fmt::format("the error bars rest on only {}, and may be far too small",
                        counted(groups, table.groups_are_copies ? "distinct row" : "group")));
    }
    const std::size_t smallest = table.rows() - table.most_test_rows();
    std::size_t largest = smallest;
    for (std::size_t fold = 0; table.folds > 1 && fold < table.folds; ++fold) {
        largest = std::max(largest, table.rows() - table.part(fold).size());
    }
    if (10 * largest > 11 * smallest) {
        facts.warnings.push_back(
            fmt::format("the groups are uneven, so the folds leave {} to {} rows for training. "
                        "The whole pool is called n = {}, but each fold trains on all of its own",
                        smallest, largest, smallest));
    }
}

RowList first_split(const TableRows& table, const Resampling& request, std::uint64_t seed) {
    if (table.folds > 1) {
        // A bootstrap takes the error of the test rows within each fold.
        require_enough_for_folds(table, request.with_replacement ? 2 : 1);
        return deal_folds(table, seed, 0);
    }
    return hold_out(table, request.test_fraction, seed);
}

void split_table(const Resampling& request, std::uint64_t seed, TableRows& table,
                 TableFacts& facts) {
    const std::size_t rows = facts.row_numbers.size();
    RowList parts(rows, 0);
    facts.test_row_numbers.clear();
    if (request.test_file.empty()) {
        parts = first_split(table, request, seed);
        for (std::size_t row = 0; row < rows; ++row) {
            if (table.folds > 1 || parts[row] == 1) {
                facts.test_row_numbers.push_back(as_double(facts.row_numbers[row]));
            }
        }
        if (table.folds > 1) {
            facts.test_row_folds.assign(parts.begin(), parts.end());
        }
    }
    parts.resize(table.rows(), 1);
    table.split(parts);
    if (!request.with_replacement) {
        require_enough_for_halves(table);
    }
    const std::string split =
        table.folds > 1 ? fmt::format("{} in {} folds", counted(rows, "row"), table.folds)
                        : fmt::format("{}, {}", counted(table.training_rows(), "training row"),
                                      counted(table.test().size(), "test row"));
    facts.summary = fmt::format("{}, {}: {}", split, counted(table.features, "feature"),
                                excerpt(fmt::format("{}", fmt::join(facts.feature_names, ", "))));
}

}  // namespace

std::size_t TableRows::most_test_rows() const {
    std::size_t most = test().size();
    for (std::size_t index = 0; folds > 1 && index < folds; ++index) {
        most = std::max(most, part(index).size());
    }
    return most;
}

TableRows TableRows::testing_on(std::size_t test_fold) const {
    TableRows view = *this;
    view.test_part = test_fold;
    return view;
}

void TableRows::split(const RowList& parts) {
    RowList starts(std::max<std::size_t>(folds, 2) + 1);
    for (const std::size_t index : parts) {
        ++starts[index + 1];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    part_starts = std::make_shared<RowList>(starts);
    order = std::make_shared<RowList>(parts.size());
    for (std::uint32_t place = 0; place < parts.size(); ++place) {
        (*order)[starts[parts[place]]++] = place;
    }
    test_part = folds > 1 ? 0 : 1;
}

TableShape TableRows::shape() const {
    const std::size_t own_rows = folds > 1 ? rows() : training_rows();
    const auto own_target = [&](std::size_t index) {
        return target(folds > 1 ? index : training_place(index));
    };
    double mean = 0;
    for (std::size_t index = 0; index < own_rows; ++index) {
        mean += own_target(index) / as_double(own_rows);
    }
    double norm = 0;
    for (std::size_t index = 0; index < own_rows; ++index) {
        norm = std::hypot(norm, own_target(index) - mean);
    }
    return {.features = features,
            .rows = own_rows,
            .pool = rows() - most_test_rows(),
            .target_deviation = norm / std::sqrt(as_double(own_rows)),
            .first_input_range = ranges_of_all_rows(*this).front().width()};
}

std::vector<std::size_t> TableRows::canonical_order() const {
    const std::vector<Interval> ranges = ranges_of_all_rows(*this);
    const auto share = [&](std::size_t input, std::size_t place) {
        constexpr double steps = 1'000'003;  // a prime, so that round values lie far from an edge
        const Interval range = ranges[input];
        const double distance = row(place)[input] - range.low;
        return range.width() > 0 ? std::floor(distance / range.width() * steps + 0.37) : 0;
    };
    std::vector<std::size_t> inputs(features);
    std::iota(inputs.begin(), inputs.end(), 0);
    std::ranges::stable_sort(inputs, [&](std::size_t left, std::size_t right) {
        for (std::size_t place = 0; place < rows(); ++place) {
            if (share(left, place) != share(right, place)) {
                return share(left, place) < share(right, place);
            }
        }
        return false;
    });
    return inputs;
}

std::pair<TableRows, TableFacts> load_table_rows(const Resampling& request, std::uint64_t seed,
                                                 const Poll& poll) {
    LoadedTables loaded = load_tables(request, poll);
    TableRows table;
    table.features = loaded.feature_names.size();
    table.folds = request.folds;
    *table.values = std::move(loaded.rows);
    *table.groups = std::move(loaded.groups);
    table.groups_are_copies = loaded.groups_are_copies;
    TableFacts facts;
    facts.row_numbers = std::move(loaded.row_numbers);
    facts.target_words = std::move(loaded.target_words);
    facts.needs_classes = loaded.needs_classes;
    facts.feature_names = std::move(loaded.feature_names);
    facts.estimator_table = std::move(loaded.estimator_table);
    facts.checksum = loaded.checksum;
    facts.notes = loaded.notes;
    facts.warnings = loaded.warnings;
    table.values->insert(table.values->end(), loaded.test_rows.begin(), loaded.test_rows.end());
    split_table(request, seed, table, facts);
    remark_on_groups(table, facts);
    return {table, facts};
}

void remark_on_codes(const TableRows& table, TableFacts& facts) {
    constexpr std::size_t most_codes = 10;
    std::set<double> values;
    for (std::size_t place = 0; place < table.rows() && values.size() <= most_codes; ++place) {
        values.insert(table.target(place));
    }
    if (values.size() > 1 && values.size() <= std::min(most_codes, table.rows() / 5) &&
        std::ranges::all_of(values, [](double value) { return value == std::round(value); })) {
        facts.notes.push_back(
            fmt::format("the target's {} values are taken as numbers, with the squared error; if "
                        "they are classes, add --metric kohavi-wolpert",
                        values.size()));
    }
}

void use_classes(const Resampling& request, std::uint64_t seed, TableRows& table,
                 TableFacts& facts) {
    const std::vector<std::string>& words = facts.target_words;
    const auto name_of_value = [&](double value) {
        return words.empty() ? fmt::to_string(value + 0) : words[static_cast<std::size_t>(value)];
    };
    std::map<double, std::size_t> counts;
    for (std::size_t place = 0; place < table.rows(); ++place) {
        ++counts[table.target(place)];
    }
    if (counts.size() < 2 || counts.size() > limits::classes) {
        throw InputError(fmt::format(
            "the target '{}' has {}, and classification takes 2 to {}", excerpt(request.target),
            counts.size() == 1
                ? fmt::format("one class, '{}'", excerpt(name_of_value(table.target(0))))
                : counted(counts.size(), "different value"),
            limits::classes));
    }
    if (counts.size() > 20 && std::ranges::any_of(counts, [](const auto& own) {
            return own.first != std::round(own.first);
        })) {
        throw InputError(
            fmt::format("the target '{}' has {} different values, with fractions, so it is a "
                        "measurement and no set of classes; use a regressor",
                        excerpt(request.target), counts.size()));
    }
    std::vector<std::pair<double, std::size_t>> classes(counts.begin(), counts.end());
    if (!words.empty()) {
        std::ranges::sort(classes, {}, [&](const auto& own) { return name_of_value(own.first); });
    }
    std::map<double, double> labels;
    std::vector<std::string> listed;
    for (const auto& [value, count] : classes) {
        labels[value] = as_double(table.class_names.size());
        listed.push_back(fmt::format("{} ({})",
                                     excerpt(table.class_names.emplace_back(name_of_value(value))),
                                     with_commas(count)));
    }
    for (std::size_t at = table.features; at < table.values->size(); at += table.features + 1) {
        (*table.values)[at] = labels[(*table.values)[at]];
    }
    listed.resize(std::min<std::size_t>(listed.size(), 12));
    facts.notes.push_back(fmt::format("the target has {} classes: {}{}", classes.size(),
                                      fmt::join(listed, ", "),
                                      classes.size() > listed.size() ? ", ..." : ""));
    split_table(request, seed, table, facts);
}

}  // namespace bvsweep
