#include "bvsweep/table/gaps.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/table/names.hpp"

namespace bvsweep {
namespace {

struct Gaps {
    const Column* column = nullptr;
    std::size_t count = 0;
    bool could_be_level = false;
};

std::string describe_gaps(std::vector<Gaps> gaps, std::size_t rows) {
    constexpr std::size_t most_shown = 8;
    std::ranges::stable_sort(gaps, std::greater<>(), &Gaps::count);
    std::vector<std::string> counts;
    for (std::size_t i = 0; i < std::min(gaps.size(), most_shown); ++i) {
        counts.push_back(fmt::format("'{}' lacks {}", excerpt(gaps[i].column->name),
                                     with_commas(gaps[i].count)));
    }
    return fmt::format("Of {}, {}{}{}", counted(rows, "value"), fmt::join(counts, ", "),
                       gaps.size() > counts.size() ? ", and more columns have gaps" : "",
                       std::ranges::any_of(gaps, &Gaps::could_be_level)
                           ? ". With --missing-as-level, a missing category is a level of its own"
                           : "");
}

std::vector<Gaps> find_gaps(const TypedTable& table, const RowNumbers& rows,
                            const TableRequest& request) {
    std::vector<Gaps> gaps;
    const auto look_in = [&](const Column& column, bool could_be_level) {
        const auto count = static_cast<std::size_t>(std::ranges::count_if(
            rows, [&](std::size_t row) { return std::isnan(column.values[row]); }));
        if (count > 0 && !(could_be_level && request.missing_as_level)) {
            gaps.push_back({&column, count, could_be_level});
        }
    };
    for (const Column& feature : table.features) {
        if (!request.for_estimator || request.drop_missing) {
            look_in(feature, feature.has_levels());
        }
    }
    look_in(table.target, false);
    if (table.groups) {
        look_in(*table.groups, false);
    }
    return gaps;
}

void note_gaps_for_estimator(const TypedTable& table, Remarks& remarks) {
    std::vector<std::string> names;
    for (const Column& feature : table.features) {
        if (std::ranges::any_of(feature.values, [](double value) { return std::isnan(value); })) {
            names.push_back(feature.name);
        }
    }
    if (!names.empty()) {
        remarks.notes.push_back(fmt::format(
            "the estimator gets the gaps in {} as they are; --drop-missing drops those rows",
            quoted_list(names, 8)));
    }
}

}  // namespace

void leave_out_empty_features(TypedTable& table, const RowNumbers& rows, Remarks& remarks) {
    const auto is_empty = [&](const Column& column) {
        return column.strays.empty() && std::ranges::all_of(rows, [&](std::size_t row) {
                   return std::isnan(column.values[row]);
               });
    };
    std::vector<std::string> names;
    for (const Column& feature : table.features) {
        if (is_empty(feature)) {
            names.push_back(feature.name);
        }
    }
    if (!names.empty() && names.size() < table.features.size()) {
        std::erase_if(table.features, is_empty);
        remarks.notes.push_back(fmt::format("left out {}, which {} empty", quoted_list(names, 8),
                                            names.size() == 1 ? "is" : "are"));
    }
}

RowNumbers complete_rows(const TypedTable& table, const RowNumbers& rows,
                         const TableRequest& request, Remarks& remarks) {
    if (rows.empty()) {
        throw InputError("there is no complete row below the header");
    }
    const std::vector<Gaps> gaps = find_gaps(table, rows, request);
    if (request.for_estimator && !request.drop_missing) {
        note_gaps_for_estimator(table, remarks);
    }
    const auto first_gap = [&](std::size_t row) {
        return std::ranges::find_if(
            gaps, [&](const Gaps& own) { return std::isnan(own.column->values[row]); });
    };
    const auto is_incomplete = [&](std::size_t row) { return first_gap(row) != gaps.end(); };
    RowNumbers complete = rows;
    const std::size_t dropped = std::erase_if(complete, is_incomplete);
    if (complete.empty()) {
        throw InputError(
            "there is no complete row; leave out the emptiest columns with --exclude. " +
            describe_gaps(gaps, rows.size()));
    }
    if (dropped > 0 && !request.drop_missing) {
        const std::size_t row = *std::ranges::find_if(rows, is_incomplete);
        const Column& column = *first_gap(row)->column;
        throw InputError(fmt::format(
            "{}: the value is missing{}; fill it in, or drop the {} with --drop-missing. {}",
            table.place(row, column),
            column.first_missing.empty() ? ""
                                         : fmt::format(" ('{}')", excerpt(column.first_missing)),
            counted(dropped, "incomplete row"), describe_gaps(gaps, rows.size())));
    }
    if (dropped > 0) {
        remarks.warnings.push_back(
            "dropped " + counted(dropped, "incomplete row") +
            (dropped > complete.size() ? ". " + describe_gaps(gaps, rows.size()) : ""));
    }
    return complete;
}

}  // namespace bvsweep
