#include "bvsweep/table/column_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <unordered_map>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/study/limits.hpp"

namespace bvsweep {
namespace {

constexpr std::string_view column_file_mark =
    "\x89"
    "bvsweep columns";
constexpr auto kind_names =
    std::to_array<std::string_view>({"number", "boolean", "category", "text"});

class Unpacker {
public:
    explicit Unpacker(std::string_view bytes) : rest_(bytes) {}

    static void require(bool is_right) {
        if (!is_right) {
            throw InputError("its columns are damaged, or were written by another release");
        }
    }

    std::string_view take(std::uint64_t count, std::size_t size) {
        require(count <= rest_.size() / size);
        const std::string_view taken = rest_.substr(0, count * size);
        rest_.remove_prefix(taken.size());
        return taken;
    }

    std::uint64_t count() {
        std::uint64_t value = 0;
        std::memcpy(&value, take(1, sizeof value).data(), sizeof value);
        return value;
    }

    std::string_view text() { return take(count(), 1); }

private:
    std::string_view rest_;
};

struct PackedColumn {
    std::string_view type;
    std::vector<std::string_view> levels;
    std::string_view values;
};

/// Gives the column a level for each of its different values.
template <class Spell>
void make_levels(Column& column, const std::vector<double>& bits, Spell spell) {
    std::unordered_map<std::uint64_t, double> codes;
    for (std::size_t row = 0; row < bits.size(); ++row) {
        if (!std::isnan(column.values[row])) {
            const auto [code, is_new] = codes.try_emplace(std::bit_cast<std::uint64_t>(bits[row]),
                                                          static_cast<double>(codes.size()));
            if (is_new) {
                column.levels.push_back(spell(bits[row]));
            }
            column.values[row] = code->second;
        }
    }
}

void take_levels(Column& column, const PackedColumn& packed, const TableRequest& request) {
    column.levels.assign(packed.levels.begin(), packed.levels.end());
    column.other_content = packed.type == "time" ? "dates or times" : "";
    for (double& code : column.values) {
        if (!std::isnan(code)) {
            Unpacker::require(code >= 0 && code < static_cast<double>(column.levels.size()));
            if (std::ranges::count(request.missing, column.levels[static_cast<std::size_t>(code)]) >
                0) {
                code = std::nan("");
            }
        }
    }
}

void take_numbers(Column& column, bool are_integers, bool needs_levels,
                  const TableRequest& request) {
    // Codes of 19 digits differ as integers, though not as doubles.
    const std::vector<double> bits = needs_levels ? column.values : std::vector<double>();
    std::vector<double> missing;
    for (const std::string& text : request.missing) {
        missing.push_back(to_number(text).value_or(std::nan("")));
    }
    for (std::size_t row = 0; row < column.values.size(); ++row) {
        double& value = column.values[row];
        if (const auto whole = std::bit_cast<std::int64_t>(value); are_integers) {
            value = whole == INT64_MIN ? std::nan("") : static_cast<double>(whole);
        }
        if (std::ranges::count(missing, value) > 0) {
            value = std::nan("");
        } else if (std::abs(value) > limits::magnitude && !needs_levels) {
            if (column.strays.size() < Column::most_strays) {
                column.strays.push_back({row, fmt::to_string(value)});
            }
            value = std::nan("");
        }
    }
    make_levels(column, bits, [&](double own) {
        return are_integers ? fmt::to_string(std::bit_cast<std::int64_t>(own))
                            : fmt::to_string(own);
    });
}

Column unpack_column(const PackedColumn& packed, const ColumnChoice::Use& use,
                     const TableRequest& request) {
    Column column;
    column.position = use.position;
    column.values.resize(packed.values.size() / sizeof(double));
    std::ranges::copy(packed.values, reinterpret_cast<char*>(column.values.data()));
    const std::string_view kind = packed.type == "time"      ? "text"
                                  : packed.type == "integer" ? "number"
                                                             : packed.type;
    const auto* const found = std::ranges::find(kind_names, kind);
    Unpacker::require(found != kind_names.end());
    column.kind = static_cast<Column::Kind>(found - kind_names.begin());
    if (column.has_levels()) {
        take_levels(column, packed, request);
    } else {
        take_numbers(column, packed.type == "integer", use.needs_levels(), request);
    }
    if (use.needs_levels()) {
        column.kind = *use.kind;
    }
    return column;
}

}  // namespace

bool is_column_file(std::string_view bytes) {
    return bytes.starts_with(column_file_mark);
}

TypedTable read_column_file(std::string_view bytes, const TableRequest& request,
                            const ColumnChooser& choose) {
    Unpacker file(bytes.substr(column_file_mark.size()));
    const std::uint64_t rows = file.count();
    std::vector<std::string> written;
    std::vector<PackedColumn> packed;
    for (std::uint64_t left = file.count(); left > 0; --left) {
        written.emplace_back(file.text());
        PackedColumn& column = packed.emplace_back();
        column.type = file.text();
        for (std::uint64_t levels = file.count(); levels > 0; --levels) {
            column.levels.push_back(file.text());
        }
        column.values = file.take(rows, sizeof(double));
    }
    const ColumnNames names(written, 0);
    const ColumnChoice choice = choose(names);
    check_table_size(rows, choice.used.size());
    std::vector<Column> columns;
    for (const ColumnChoice::Use& use : choice.used) {
        Column& column = columns.emplace_back(unpack_column(packed[use.position], use, request));
        column.name = names[use.position];
        if (use.kind && !use.needs_levels() && column.has_levels()) {
            throw InputError(
                fmt::format("'{}' holds text or categories, and in the training table numbers",
                            excerpt(column.name)));
        }
    }
    return {std::move(columns), choice.has_groups};
}

std::string write_column_file(std::span<const Column> columns) {
    std::string bytes(column_file_mark);
    const auto put_count = [&](std::uint64_t count) {
        bytes.append(reinterpret_cast<const char*>(&count), sizeof count);
    };
    const auto put_text = [&](std::string_view text) {
        put_count(text.size());
        bytes += text;
    };
    const std::size_t rows = columns.front().values.size();
    put_count(rows);
    put_count(columns.size());
    for (const Column& column : columns) {
        put_text(column.name);
        put_text(kind_names.at(static_cast<std::size_t>(column.kind)));
        put_count(column.levels.size());
        std::ranges::for_each(column.levels, put_text);
        bytes.append(reinterpret_cast<const char*>(column.values.data()), rows * sizeof(double));
    }
    return bytes;
}

}  // namespace bvsweep
