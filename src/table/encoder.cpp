#include "bvsweep/table/encoder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/core/typed_text.hpp"
#include "bvsweep/study/limits.hpp"
#include "bvsweep/table/names.hpp"

namespace bvsweep {
namespace {

constexpr std::size_t most_levels_shown = 8;

/// The gaps come after the column's own levels.
std::size_t level_at(const Column& column, std::size_t row) {
    const double value = column.values[row];
    return std::isnan(value) ? column.levels.size() : static_cast<std::size_t>(value);
}

std::string level_name(const Column& column, std::size_t level) {
    return level < column.levels.size() ? column.levels[level] : "(missing)";
}

std::vector<std::string> levels_in(const Column& column, const RowNumbers& rows) {
    std::vector<bool> is_seen(column.levels.size() + 1);
    std::vector<std::string> names;
    for (const std::size_t row : rows) {
        if (const std::size_t level = level_at(column, row); !is_seen[level]) {
            is_seen[level] = true;
            names.push_back(level_name(column, level));
        }
    }
    return names;
}

/// For each level of `column`, its place in `known`, or the size of that.
std::vector<std::size_t> indicators_of(const Column& column,
                                       const std::vector<std::string>& known) {
    std::map<std::string, std::size_t> places;
    for (std::size_t place = 0; place < known.size(); ++place) {
        places.emplace(known[place], place);
    }
    std::vector<std::size_t> indicators;
    for (std::size_t level = 0; level <= column.levels.size(); ++level) {
        const auto found = places.find(level_name(column, level));
        indicators.push_back(found == places.end() ? known.size() : found->second);
    }
    return indicators;
}

}  // namespace

void warn_of_like_levels(const std::string& column, const std::vector<std::string>& levels,
                         Remarks& remarks) {
    std::map<std::string, std::string> spellings;
    for (const std::string& level : levels) {
        const std::string stem = level.substr(0, level.find(" #"));
        const bool has_comment = stem != level && std::ranges::count(levels, stem) > 0;
        std::string plain = replace_all(lowercase(as_typed(has_comment ? stem : level)), " ", "");
        plain.erase(plain.find_last_not_of('.') + 1);
        if (const auto [other, is_new] = spellings.emplace(plain, level); !is_new) {
            remarks.warnings.push_back(fmt::format(
                "in '{}', '{}' and '{}' are two levels; spell them alike if they are one",
                excerpt(column), excerpt(other->second), excerpt(level)));
            return;
        }
    }
}

Encoder::Encoder(const TypedTable& training, const RowNumbers& rows, Levels form, Remarks& remarks)
    : form_(form) {
    for (const Column& column : training.features) {
        std::vector<std::string>& levels = levels_.emplace_back();
        if (!column.has_levels()) {
            feature_names_.push_back(column.name);
            continue;
        }
        levels = levels_in(column, rows);
        if (form == Levels::codes) {
            feature_names_.push_back(column.name);
            continue;
        }
        if (levels.size() > limits::inputs) {
            throw InputError(fmt::format(
                "'{}' has more levels than the limit of {}; leave it out with --exclude",
                excerpt(column.name), counted(limits::inputs, "input")));
        }
        if (levels.size() == 1) {
            remarks.notes.push_back(fmt::format("left out '{}', which is always '{}'",
                                                excerpt(column.name), excerpt(levels.front())));
            levels.clear();
            continue;
        }
        for (const std::string& level : levels) {
            feature_names_.push_back(fmt::format("{}={}", column.name, on_one_line(level)));
        }
        warn_of_like_levels(column.name, levels, remarks);
        remarks.notes.push_back(fmt::format("encoded '{}' as {}: {}", excerpt(column.name),
                                            counted(levels.size(), "indicator column"),
                                            quoted_list(levels, most_levels_shown)));
    }
    if (feature_names_.empty() || feature_names_.size() > limits::inputs) {
        throw InputError(fmt::format("once encoded, the columns make {}, and 1 to {} are allowed",
                                     counted(feature_names_.size(), "input"),
                                     with_commas(limits::inputs)));
    }
}

bool Encoder::has_room(const TypedTable& training, std::size_t rows) {
    std::size_t inputs = 0;
    for (const Column& column : training.features) {
        inputs += column.levels.size() + 1;
    }
    return inputs <= limits::inputs && rows * (inputs + 1) <= limits::table_values;
}

std::vector<double> Encoder::encode(const TypedTable& table, const RowNumbers& rows,
                                    Remarks& remarks) const {
    const std::size_t width = feature_names_.size() + 1;
    check_table_size(rows.size(), width);
    std::vector<std::vector<std::size_t>> indicators;
    indicators.reserve(levels_.size());
    for (std::size_t i = 0; i < levels_.size(); ++i) {
        indicators.push_back(indicators_of(table.features[i], levels_[i]));
    }
    std::vector<RowNumbers> with_new_level(levels_.size());
    std::vector<double> values(rows.size() * width);
    double* out = values.data();
    for (const std::size_t row : rows) {
        for (std::size_t i = 0; i < levels_.size(); ++i) {
            const Column& column = table.features[i];
            if (!column.has_levels()) {
                *out++ = column.values[row];
                continue;
            }
            const std::size_t own = indicators[i][level_at(column, row)];
            if (form_ == Levels::codes) {
                *out++ = static_cast<double>(own);
                continue;
            }
            if (own < levels_[i].size()) {
                out[own] = 1;
            } else if (!levels_[i].empty()) {
                with_new_level[i].push_back(row);
            }
            out += levels_[i].size();
        }
        *out++ = table.target.values[row];
    }
    for (std::size_t i = 0; i < levels_.size(); ++i) {
        if (!with_new_level[i].empty()) {
            remarks.warnings.push_back(fmt::format(
                "in {}, '{}' has a level that the training table lacks ({}). All its indicators "
                "are 0 there",
                counted(with_new_level[i].size(), "row"), excerpt(table.features[i].name),
                quoted_list(levels_in(table.features[i], with_new_level[i]), most_levels_shown)));
        }
    }
    return values;
}

}  // namespace bvsweep
