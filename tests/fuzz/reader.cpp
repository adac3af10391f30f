// Whatever the bytes, the reader gives a sound table or an `InputError`.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <functional>

#include "bvsweep/core/text.hpp"
#include "bvsweep/problem/covariance.hpp"
#include "bvsweep/table/conversion.hpp"
#include "bvsweep/table/table.hpp"

namespace bvsweep {
namespace {

void require(bool holds) {
    if (!holds) {
        std::abort();
    }
}

TableRequest request_for(unsigned switches) {
    const auto next = [&] { return ((switches >>= 1U) & 1U) != 0; };
    TableRequest request;
    request.target = "y";
    if (next()) {
        request.target = "2";
        request.header = next() ? TableRequest::Header::absent : TableRequest::Header::found;
    } else if (next()) {
        request.header = TableRequest::Header::first_line;
    }
    request.drop_missing = next();
    request.missing_as_level = next();
    request.for_estimator = next();
    request.skipped_lines = next() ? 1 : 0;
    request.groups = next() ? "a" : "";
    request.encoding = next() ? "cp1252" : "";
    if (next()) {
        request.categorical = {"a"};
    }
    if (next()) {
        request.missing = {"-999", "***"};
    }
    if (next()) {
        request.decimal_mark = next() ? '.' : ',';
    }
    return request;
}

void check(const LoadedTables& tables, const TableRequest& request) {
    const std::size_t width = tables.feature_names.size() + 1;
    const std::vector<std::size_t>& numbers = tables.row_numbers;
    require(width > 1 && !numbers.empty() && tables.rows.size() == numbers.size() * width);
    require(tables.test_rows.size() % width == 0);
    require(tables.groups.empty() || tables.groups.size() == numbers.size());
    require(std::ranges::adjacent_find(numbers, std::greater_equal<>()) == numbers.end());
    for (const auto* values : {&tables.rows, &tables.test_rows}) {
        for (std::size_t i = 0; i < values->size(); ++i) {
            require(std::isfinite((*values)[i]) || (request.for_estimator && (i + 1) % width != 0));
        }
    }
}

}  // namespace
}  // namespace bvsweep

/// Two bytes choose the options. A form feed ends the table, and starts a test table.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace bvsweep;
    if (size < 2) {
        return 0;
    }
    const std::string bytes(data + 2, data + size);
    const std::size_t end = bytes.find('\f');
    const std::optional test =
        end == bytes.npos ? std::nullopt : std::optional(bytes.substr(end + 1));
    const auto needs_python = [](const std::string& own) {
        return is_workbook(own) || is_parquet(own);
    };
    if (needs_python(bytes) || needs_python(test.value_or(""))) {
        return 0;  // other projects' libraries read these
    }
    try {
        const TableRequest request = request_for((data[0] + 256U * data[1]) << 1U);
        check(parse_tables(bytes.substr(0, end), test, request), request);
    } catch (const InputError&) {
    }
    try {
        require(parse_matrix(as_text(bytes, "it"), 3).size() == 9);
    } catch (const InputError&) {
    }
    return 0;
}
