#include "bvsweep/study/warning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <iterator>
#include <stdexcept>
#include <tuple>

#include "bvsweep/core/text.hpp"

namespace bvsweep {
namespace {

constexpr auto warning_names = std::to_array<std::string_view>(
    {"infinite_variance",     "no_standard_error", "failed_fits",     "unreliable_mean",
     "unreliable_error_bars", "diagnostic",        "tuned_caution",   "few_trials",
     "infinite_test_average", "rare_test_values",  "few_test_points", "undefined_test_average",
     "coarse_inputs",         "repeated_rows",     "raised",          "vector_paths",
     "precision_given_up",    "precision_missed",  "precision_floor", "prose"});
static_assert(warning_names.size() == static_cast<std::size_t>(Warning::Kind::prose) + 1);

/// One whose cells are unknown stays apart, or its count would be put down to the others' cells.
auto likeness(const Warning& warning) {
    return std::tuple(warning.kind, std::string_view(warning.detail), warning.cells.empty());
}

[[noreturn]] void refuse_record(std::string_view text) {
    throw std::runtime_error(fmt::format("the record of a warning has '{}'", excerpt(text)));
}

std::size_t number_below(std::size_t limit, std::string_view text) {
    std::size_t number = 0;
    const char* const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, number);
    if (error != std::errc() || stop != end || number >= limit) {
        refuse_record(text);
    }
    return number;
}

std::vector<std::size_t> parse_runs(const std::string& text, std::size_t limit) {
    std::vector<std::size_t> cells;
    for (const std::string& run : text.empty() ? std::vector<std::string>{} : split(text, ',')) {
        const std::vector<std::string> ends = split(run, '-');
        const std::size_t first = number_below(limit, ends.front());
        if (!cells.empty() && first <= cells.back()) {
            refuse_record(run);
        }
        for (std::size_t cell = first, last = number_below(limit, ends.back()); cell <= last;) {
            cells.push_back(cell++);
        }
    }
    return cells;
}

}  // namespace

void add_warnings(Warnings& sum, const Warnings& added) {
    for (const Warning& warning : added) {
        const auto like = std::ranges::lower_bound(sum, likeness(warning), {}, likeness);
        if (like == sum.end() || likeness(*like) != likeness(warning)) {
            sum.insert(like, warning);
            continue;
        }
        like->count += warning.count;
        std::vector<std::size_t> cells;
        std::ranges::set_union(like->cells, warning.cells, std::back_inserter(cells));
        like->cells = std::move(cells);
    }
}

std::string format_warning_records(const Warnings& warnings) {
    std::string text;
    for (const Warning& warning : warnings) {
        text += fmt::format("{}\t{}\t{}\t{}\n",
                            warning_names.at(static_cast<std::size_t>(warning.kind)), warning.count,
                            list_runs(warning.cells, ","),
                            replace_all(replace_all(warning.detail, "\n", " "), "\t", " "));
    }
    return text;
}

Warnings parse_warning_records(std::string_view text, std::size_t cells) {
    Warnings warnings;
    for (const std::string& line : split(text, '\n')) {
        if (line.empty()) {
            continue;
        }
        const std::vector<std::string> fields = split(line, '\t');
        const auto* const name = std::ranges::find(warning_names, fields.front());
        if (fields.size() != 4 || name == warning_names.end()) {
            refuse_record(line);
        }
        add_warnings(warnings, {{static_cast<Warning::Kind>(name - warning_names.begin()),
                                 number_below(SIZE_MAX, fields[1]), parse_runs(fields[2], cells),
                                 fields[3]}});
    }
    return warnings;
}

}  // namespace bvsweep
