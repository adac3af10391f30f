#include "bvsweep/study/table_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "bvsweep/core/text.hpp"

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

std::string columns_identity(const Settings& settings, std::string_view name) {
    return settings.has(name)
               ? fmt::format("{}", fmt::join(settings.parse(name, parse_columns), "\n"))
               : "";
}

}  // namespace

std::span<const Option> table_options() {
    constexpr auto table = Option::Group::table;
    static constexpr auto rows = std::to_array<Option>({
        {table, "data", "", "FILE", "", identity::file, "resample this CSV or TSV table"},
        {table, "target", "", "COL", "", identity::text, "the column to predict"},
        {table, "features", "", "COLS", "", columns_identity,
         "the input columns, in order (default: all others)"},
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
    if (settings.has("features")) {
        request.features = settings.parse("features", parse_columns);
    }
    request.drop_missing = settings.flag("drop-missing");
    return request;
}

}  // namespace bvsweep
