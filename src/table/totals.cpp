#include "bvsweep/table/totals.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/core/text.hpp"

namespace bvsweep {
namespace {

/// In how many columns a row holds the sum of the others.
struct SumEvidence {
    std::size_t sums = 0;
    std::size_t outliers = 0;  ///< sums that are larger than all their terms
    bool in_target = false;
};

bool is_sum_of_others(double own, double sum_of_all) {
    constexpr double rounding = 2e-3;  // published figures are rounded one by one
    return std::abs(sum_of_all - 2 * own) < rounding * std::abs(own);
}

void gather_sums(const Column& column, bool is_target, std::map<std::size_t, SumEvidence>& found) {
    double sum = 0;
    double largest = 0;
    double second = 0;
    for (const double value : column.values) {
        if (!std::isnan(value)) {
            sum += value;
            second = std::abs(value) > std::abs(second) ? value : second;
            if (std::abs(second) > std::abs(largest)) {
                std::swap(largest, second);
            }
        }
    }
    // In 1, 2, 4, 8, ... every value is the sum of those before it, and none is a total.
    if (is_sum_of_others(largest, sum) && is_sum_of_others(second, sum - largest)) {
        return;
    }
    for (std::size_t row = 0; row < column.values.size(); ++row) {
        if (is_sum_of_others(column.values[row], sum)) {
            SumEvidence& evidence = found[row];
            ++evidence.sums;
            evidence.outliers += std::abs(column.values[row]) > std::abs(second) ? 1 : 0;
            evidence.in_target = evidence.in_target || is_target;
        }
    }
}

/// Small whole numbers add up by chance, so a row without a label must also stand out.
bool is_row_of_totals(const TypedTable& table, std::size_t row, const SumEvidence& evidence) {
    const auto filled =
        static_cast<std::size_t>(std::ranges::count_if(table.variables(), [&](const Column* own) {
            return own->kind == Column::Kind::number && !std::isnan(own->values[row]);
        }));
    if (std::ranges::binary_search(table.rows_called_total, row)) {
        return evidence.in_target || 2 * evidence.sums >= filled;
    }
    if (filled == 1) {
        return table.rows() >= 10 && evidence.in_target && evidence.outliers == 1;
    }
    const bool stands_out = evidence.outliers >= (evidence.in_target ? 1 : 2);
    return table.rows() >= 5 && evidence.sums >= 2 && 2 * evidence.sums >= filled &&
           (stands_out || (evidence.sums == filled && filled >= 4));
}

}  // namespace

bool is_total_label(std::string_view text) {
    constexpr auto labels = std::to_array<std::string_view>(
        {"total", "totals", "total:", "sum", "subtotal", "grand total"});
    return !text.empty() && text.size() <= labels.back().size() && text.front() > '9' &&
           std::ranges::find(labels, lowercase(text)) != labels.end();
}

RowNumbers rows_without_totals(const TypedTable& table, Remarks& remarks) {
    std::map<std::size_t, SumEvidence> found;
    for (const Column* column : table.variables()) {
        if (column->kind == Column::Kind::number) {
            gather_sums(*column, column == &table.target, found);
        }
    }
    RowNumbers rows(table.rows());
    std::iota(rows.begin(), rows.end(), 0);
    const auto total = std::find_if(found.rbegin(), found.rend(), [&](const auto& candidate) {
        return is_row_of_totals(table, candidate.first, candidate.second);
    });
    if (total != found.rend()) {
        std::erase(rows, total->first);
        remarks.notes.push_back(fmt::format("dropped {}, which holds the totals of the other rows",
                                            table.place(total->first)));
    }
    for (const std::size_t row : table.rows_called_total) {
        if (std::ranges::binary_search(rows, row)) {
            throw InputError(fmt::format(
                "{} is labelled as a row of totals, but does not hold the sums of the others. "
                "Delete it; if it is data, change its label or list that column in --categorical",
                table.place(row)));
        }
    }
    return rows;
}

}  // namespace bvsweep
