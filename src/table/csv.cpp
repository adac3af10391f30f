#include "bvsweep/table/csv.hpp"

#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/core/text.hpp"

namespace bvsweep {
namespace {

/// Filled by libcsv's callbacks. The strings are reused from record to record.
struct Cells {
    std::vector<std::string> values;
    std::size_t seen = 0;
    std::size_t filled = 0;
    bool ended = false;
};

void on_cell(void* data, std::size_t size, void* context) {
    Cells& cells = *static_cast<Cells*>(context);
    cells.values.resize(std::max(cells.values.size(), cells.seen + 1));
    std::string& cell = cells.values[cells.seen++];
    cell = trim({static_cast<const char*>(data), size});
    cells.filled = cell.empty() ? cells.filled : cells.seen;
}

void on_record_end(int /*terminator*/, void* context) {
    static_cast<Cells*>(context)->ended = true;
}

std::size_t first_line_length(std::string_view text) {
    const auto* const end =
        std::find_if(text.begin(), text.end(), [](char c) { return c == '\n' || c == '\r'; });
    const auto length = static_cast<std::size_t>(end - text.begin());
    return std::min(text.size(), length + (text.substr(length).starts_with("\r\n") ? 2 : 1));
}

/// libcsv counts no lines, so it is fed one at a time. `visit` returns whether to go on.
template <class Visit>
void parse(std::string_view text, char delimiter, bool strict, std::size_t line, Visit visit) {
    csv_parser parser{};
    csv_init(&parser, CSV_REPALL_NL | (strict ? CSV_STRICT | CSV_STRICT_FINI : 0));
    const std::unique_ptr<csv_parser, void (*)(csv_parser*)> cleanup(&parser, csv_free);
    csv_set_delim(&parser, static_cast<unsigned char>(delimiter));
    csv_set_blk_size(&parser, 1U << 20U);
    Cells cells;
    for (std::size_t start = line; !text.empty();) {
        const std::size_t length = first_line_length(text);
        const bool parsed =
            csv_parse(&parser, text.data(), length, on_cell, on_record_end, &cells) == length;
        text.remove_prefix(length);
        ++line;
        if (!parsed || (text.empty() && csv_fini(&parser, on_cell, on_record_end, &cells) != 0)) {
            throw InputError(fmt::format(
                "line {}: a quote is out of place or not closed; double it inside a quoted cell",
                start));
        }
        if (std::exchange(cells.ended, false)) {
            if (cells.filled > 0 &&
                !visit(CsvRecord{{cells.values.data(), cells.filled}, start, line, text})) {
                return;
            }
            cells.seen = cells.filled = 0;
            start = line;
        }
    }
}

}  // namespace

CsvHeader find_header(std::string_view text, std::string_view column) {
    constexpr std::size_t lines_searched = 200;
    const std::string wanted = lowercase(column);
    CsvHeader best;
    std::pair<bool, std::size_t> best_score{false, 0};
    for (const char delimiter : {',', ';', '\t', '|'}) {
        parse(text, delimiter, false, 1, [&](const CsvRecord& record) {
            const auto count = [&](auto predicate) {
                return static_cast<std::size_t>(
                    std::count_if(record.cells.begin(), record.cells.end(), predicate));
            };
            const std::pair score{
                count([&](const std::string& cell) { return lowercase(cell) == wanted; }) > 0,
                count([](const std::string& cell) { return !cell.empty() && !to_number(cell); })};
            if (score > best_score) {
                best_score = score;
                best = {delimiter,
                        {record.cells.begin(), record.cells.end()},
                        record.next_line,
                        record.rest};
            }
            return record.line < lines_searched;
        });
    }
    return best;
}

void read_records(const CsvHeader& header, const std::function<void(const CsvRecord&)>& visit) {
    parse(header.body, header.delimiter, true, header.body_line, [&](const CsvRecord& record) {
        visit(record);
        return true;
    });
}

}  // namespace bvsweep
