#include "bvsweep/study/table_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <set>

#include "bvsweep/core/text.hpp"
#include "bvsweep/study/limits.hpp"
#include "bvsweep/study/values.hpp"

namespace bvsweep {
namespace {

/// One CSV record: a name that starts with a double quote runs to the closing one, and holds a
/// quote as two. A quote anywhere else is part of the name.
std::vector<std::string> parse_columns(std::string_view text) {
    std::vector<std::string> names(1);
    bool quoted = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        if (quoted && text.substr(at).starts_with("\"\"")) {
            names.back() += text[at++];
        } else if (letter == '"' && (quoted || trim(names.back()).empty())) {
            quoted = !quoted;
        } else if (letter == ',' && !quoted) {
            names.emplace_back();
        } else {
            names.back() += letter;
        }
    }
    for (std::string& name : names) {
        name = std::string(trim(name));
        if (name.empty()) {
            throw InputError("an item of the list is empty");
        }
    }
    return names;
}

std::vector<std::string> items_of(const Settings& settings, std::string_view name) {
    return settings.has(name) ? settings.parse(name, parse_columns) : std::vector<std::string>();
}

std::string columns_identity(const Settings& settings, std::string_view name) {
    return fmt::format("{}", fmt::join(items_of(settings, name), "\n"));
}

std::string unordered_identity(const Settings& settings, std::string_view name) {
    const std::vector<std::string> items = items_of(settings, name);
    return fmt::format("{}", fmt::join(std::set(items.begin(), items.end()), "\n"));
}

/// In lower case, and empty for UTF-8, which needs no conversion.
std::string encoding_of(const Settings& settings, std::string_view name) {
    const std::string encoding = lowercase(trim(settings.text(name)));
    if (encoding.find('/') != encoding.npos) {
        settings.refuse(name, "give the name alone; a suffix such as //IGNORE would lose text");
    }
    return encoding == "utf-8" || encoding == "utf8" ? "" : encoding;
}

}  // namespace

std::span<const Option> table_options() {
    constexpr auto table = Option::Group::table;
    static constexpr auto rows = std::to_array<Option>({
        {table, "data", "", "FILE", "", identity::file,
         "resample this table: text, gzipped text, .xlsx or Parquet"},
        {table, "sheet", "", "NAME", "", identity::text,
         "of a workbook, or its number from 1 (default: the first)"},
        {table, "target", "", "COL", "", identity::text, "the column to predict"},
        {table, "features", "", "COLS", "", columns_identity,
         "the input columns, in order (default: all others)"},
        {table, "exclude", "", "COLS", "", unordered_identity, "columns to leave out"},
        {table, "categorical", "", "COLS", "", unordered_identity,
         "columns to treat as categories, though they hold numbers or many texts"},
        {table, "groups", "", "COL", "", identity::text,
         "rows that share a value of COL stay on one side of every split; or none (default: a "
         "row's copies)"},
        {table, "no-header", "", "", "", identity::flag, "the columns are named 1, 2, ..."},
        {table, "header", "", "", "", identity::flag,
         "the first line is the header, even if it looks like data"},
        {table, "skip-lines", "", "COUNT", "0", identity::words, "ignore so many lines at the top"},
        {table, "encoding", "", "NAME", "UTF-8", encoding_of, "of the table, as iconv names it"},
        {table, "decimal", "", "MARK", "", identity::words,
         "point or comma; the other mark then separates thousands"},
        {table, "missing", "", "TEXTS", "", unordered_identity,
         "further spellings of a missing value"},
        {table, "missing-as-level", "", "", "", identity::flag,
         "a missing category is a level of its own"},
        {table, "drop-missing", "", "", "", identity::flag, "drop incomplete rows"},
        {table, "test-data", "", "FILE", "", identity::file, "a second table, of test rows"},
    });
    return rows;
}

TableRequest resolve_table_request(const Settings& settings) {
    if (!settings.has("target")) {
        settings.refuse("data", "name the column to predict with --target");
    }
    TableRequest request;
    request.file = settings.text("data");
    request.test_file = settings.text("test-data");
    request.target = trim(settings.text("target"));
    request.features = items_of(settings, "features");
    request.excluded = items_of(settings, "exclude");
    request.categorical = items_of(settings, "categorical");
    request.groups = trim(settings.text("groups"));
    request.missing = items_of(settings, "missing");
    request.encoding = encoding_of(settings, "encoding");
    request.sheet = settings.text("sheet");
    request.python = settings.text("python");
    request.for_estimator = settings.has("estimator");
    if (settings.has("decimal")) {
        const std::vector<std::string_view> marks{"point", "comma"};
        request.decimal_mark = settings.parse("decimal", parse_choice, marks) == 0 ? '.' : ',';
    }
    if (settings.flag("no-header")) {
        if (settings.flag("header")) {
            settings.refuse("header", "it contradicts --no-header; give one of them");
        }
        request.header = TableRequest::Header::absent;
    } else if (settings.flag("header")) {
        request.header = TableRequest::Header::first_line;
    }
    request.skipped_lines = settings.parse("skip-lines", parse_count, 0U, limits::table_bytes);
    request.missing_as_level = settings.flag("missing-as-level");
    request.drop_missing = settings.flag("drop-missing");
    return request;
}

}  // namespace bvsweep
