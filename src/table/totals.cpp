#include "bvsweep/table/totals.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bvsweep/core/text.hpp"

namespace bvsweep {

void warn_of_totals(const Body& body, const std::vector<std::size_t>& rows, Remarks& remarks) {
    std::vector<double> sums;
    std::size_t numeric_columns = 0;
    for (const Column& column : body.columns) {
        sums.push_back(0);
        for (const double number : column.numbers()) {
            sums.back() += std::isnan(number) ? 0 : number;
        }
        numeric_columns += column.number_count > 0 ? 1 : 0;
    }
    const auto is_sum_of_others = [&](std::size_t column, std::size_t row) {
        constexpr double rounding = 2e-3;  // published figures are rounded one by one
        const double own = body.columns[column].numbers()[row];
        return std::abs(sums[column] - 2 * own) < rounding * std::abs(own);
    };
    const auto holds_sums = [&](std::size_t row) {
        constexpr std::size_t least_rows = 5;  // among fewer, a sum comes about by chance
        if (body.rows() < least_rows || !is_sum_of_others(sums.size() - 1, row)) {
            return false;
        }
        std::size_t matches = 0;
        for (std::size_t column = 0; column < sums.size(); ++column) {
            matches += is_sum_of_others(column, row) ? 1 : 0;
        }
        return matches >= 2 && 2 * matches >= numeric_columns;
    };

    std::vector<std::size_t> lines;
    for (const std::size_t row : rows) {
        if (std::ranges::binary_search(body.lines_called_total, body.lines[row]) ||
            holds_sums(row)) {
            lines.push_back(body.lines[row]);
        }
    }
    if (!lines.empty()) {
        remarks.warnings.push_back(fmt::format(
            "line {} looks like a row of totals{}, and was read as data; delete it if it is one",
            lines.front(),
            lines.size() > 1 ? fmt::format(" (as do {} more)", with_commas(lines.size() - 1))
                             : ""));
    }
}

}  // namespace bvsweep
