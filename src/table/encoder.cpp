#include "bvsweep/table/encoder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "bvsweep/core/text.hpp"
#include "bvsweep/core/typed_text.hpp"
#include "bvsweep/study/limits.hpp"

namespace bvsweep {
namespace {

constexpr std::size_t most_levels_shown = 8;

/// For a column of numbers or booleans, in a row where it has a value.
double value_at(const Column& column, std::size_t row) {
    const double number = column.numbers()[row];
    if (!std::isnan(number)) {
        return number;
    }
    return to_boolean(column.word(row)->text).value_or(false) ? 1 : 0;
}

std::string describe_boolean(const Column& column) {
    std::vector<std::string> meanings;
    for (const bool value : {true, false}) {
        const auto word = std::ranges::find_if(
            column.words(), [&](const Column::Word& own) { return to_boolean(own.text) == value; });
        if (word != column.words().end()) {
            meanings.push_back(fmt::format("'{}' is {:d}", word->text, value));
        }
    }
    return fmt::format("encoded '{}': {}", excerpt(column.name), fmt::join(meanings, " and "));
}

/// Of levels that differ only in letter case, spacing or a full stop.
void warn_of_like_levels(const std::string& column, const std::vector<std::string>& levels,
                         Remarks& remarks) {
    std::map<std::string, std::string> spellings;
    for (const std::string& level : levels) {
        std::string plain = replace_all(lowercase(as_typed(level)), " ", "");
        plain.erase(plain.find_last_not_of('.') + 1);
        if (const auto [other, is_new] = spellings.emplace(plain, level); !is_new) {
            remarks.warnings.push_back(fmt::format(
                "in '{}', '{}' and '{}' are two levels; spell them alike if they are one",
                excerpt(column), excerpt(other->second), excerpt(level)));
            return;
        }
    }
}

}  // namespace

Encoder::Encoder(const Body& training, std::vector<ColumnKind> kinds, const TableRequest& request,
                 Remarks& remarks)
    : kinds_(std::move(kinds)),
      categories_(kinds_.size()),
      drop_missing_(request.drop_missing),
      missing_as_level_(request.missing_as_level) {
    for (std::size_t i = 0; i < kinds_.size(); ++i) {
        categories_[i].none_is_level =
            kinds_[i] == ColumnKind::category && training.columns[i].word_count > 0;
    }
    const std::vector<std::size_t> rows = complete_rows(training);
    for (std::size_t i = 0; i < kinds_.size(); ++i) {
        if (kinds_[i] == ColumnKind::category) {
            find_levels(training, i, rows, remarks);
            continue;
        }
        if (kinds_[i] == ColumnKind::boolean) {
            remarks.notes.push_back(describe_boolean(training.columns[i]));
        }
        if (i + 1 < kinds_.size()) {
            feature_names_.push_back(training.columns[i].name);
        }
    }
    if (feature_names_.empty() || feature_names_.size() > limits::inputs) {
        throw InputError(fmt::format("once encoded, the columns make {}, and 1 to {} are allowed",
                                     counted(feature_names_.size(), "input"),
                                     with_commas(limits::inputs)));
    }
}

std::string Encoder::name_of(const Level& level) {
    if (const auto* const number = std::get_if<double>(&level)) {
        return fmt::to_string(*number);
    }
    const auto* const word = std::get_if<std::string>(&level);
    return word != nullptr ? on_one_line(*word) : "(missing)";
}

Encoder::Level Encoder::level_at(const Body& body, std::size_t column, std::size_t row) const {
    const Column& own = body.columns[column];
    if (!std::isnan(own.numbers()[row])) {
        return own.numbers()[row];
    }
    const Column::Word* const word = own.word(row);
    if (word != nullptr && (!word->is_none || categories_[column].none_is_level)) {
        return word->text;
    }
    return std::monostate();
}

bool Encoder::lacks_value(const Body& body, std::size_t column, std::size_t row) const {
    const Column& own = body.columns[column];
    if (!std::isnan(own.numbers()[row]) ||
        (missing_as_level_ && kinds_[column] == ColumnKind::category)) {
        return false;
    }
    const Column::Word* const word = own.word(row);
    return word == nullptr || (word->is_none && !categories_[column].none_is_level);
}

void Encoder::find_levels(const Body& body, std::size_t column,
                          const std::vector<std::size_t>& rows, Remarks& remarks) {
    const std::string& name = body.columns[column].name;
    std::map<Level, std::size_t>& ranks = categories_[column].ranks;
    for (const std::size_t row : rows) {
        ranks.try_emplace(level_at(body, column, row), 0);
        if (ranks.size() > limits::inputs ||
            body.columns[column].words().size() > Column::most_words) {
            throw InputError(fmt::format(
                "'{}' has more levels than the limit of {}; leave it out with --exclude",
                excerpt(name), counted(limits::inputs, "input")));
        }
    }
    std::vector<std::string> levels;
    for (auto& [level, rank] : ranks) {
        rank = levels.size();
        levels.push_back(name_of(level));
        if (rank > 0) {
            feature_names_.push_back(fmt::format("{}={}", name, levels.back()));
        }
    }
    warn_of_like_levels(name, levels, remarks);
    const std::string baseline = excerpt(levels.front());
    levels.erase(levels.begin());
    remarks.notes.push_back(
        levels.empty() ? fmt::format("left out '{}', which is always '{}'", excerpt(name), baseline)
                       : fmt::format("encoded '{}' as {}: {}, against '{}'", excerpt(name),
                                     counted(levels.size(), "indicator column"),
                                     quoted_list(levels, most_levels_shown), baseline));
}

std::vector<std::size_t> Encoder::complete_rows(const Body& body) const {
    std::vector<bool> is_incomplete(body.rows());
    for (std::size_t i = 0; i < kinds_.size(); ++i) {
        for (std::size_t row = 0; body.columns[i].number_count < body.rows() && row < body.rows();
             ++row) {
            if (lacks_value(body, i, row)) {
                is_incomplete[row] = true;
            }
        }
    }
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < body.rows(); ++row) {
        if (!is_incomplete[row]) {
            rows.push_back(row);
        }
    }
    if (body.rows() == 0) {
        throw InputError("there is no complete row below the header");
    }
    if (rows.empty() || (rows.size() < body.rows() && !drop_missing_)) {
        refuse_gaps(body, rows.size());
    }
    return rows;
}

std::string Encoder::describe_gaps(const Body& body) const {
    std::vector<std::pair<std::size_t, std::size_t>> gaps;  // how many, and in which column
    bool in_category = false;
    for (std::size_t i = 0; i < kinds_.size(); ++i) {
        std::size_t count = 0;
        for (std::size_t row = 0; row < body.rows(); ++row) {
            count += lacks_value(body, i, row) ? 1 : 0;
        }
        if (count > 0) {
            gaps.emplace_back(count, i);
            in_category = in_category || kinds_[i] == ColumnKind::category;
        }
    }
    std::ranges::stable_sort(gaps, std::greater<>(), [](const auto& gap) { return gap.first; });
    std::vector<std::string> counts;
    for (std::size_t i = 0; i < std::min(gaps.size(), most_levels_shown); ++i) {
        counts.push_back(fmt::format("'{}' lacks {}", excerpt(body.columns[gaps[i].second].name),
                                     with_commas(gaps[i].first)));
    }
    return fmt::format(
        "Of {}, {}{}{}", counted(body.rows(), "value"), fmt::join(counts, ", "),
        gaps.size() > counts.size() ? ", and more columns have gaps" : "",
        in_category ? ". With --missing-as-level, a missing category is a level of its own" : "");
}

void Encoder::refuse_gaps(const Body& body, std::size_t complete) const {
    for (std::size_t row = 0; complete > 0; ++row) {
        for (std::size_t i = 0; i < kinds_.size(); ++i) {
            if (lacks_value(body, i, row)) {
                throw InputError(fmt::format(
                    "{}: the value is missing ('{}'); fill it in, or drop the {} with "
                    "--drop-missing. {}",
                    body.columns[i].place(body.lines[row]), excerpt(body.columns[i].first_missing),
                    counted(body.rows() - complete, "incomplete row"), describe_gaps(body)));
            }
        }
    }
    throw InputError(
        fmt::format("there is no complete row; leave out the emptiest columns with --exclude. {}",
                    describe_gaps(body)));
}

std::vector<double> Encoder::encode(const Body& body, const std::vector<std::size_t>& rows,
                                    Remarks& remarks) const {
    if (const std::size_t dropped = body.rows() - rows.size(); dropped > 0) {
        const bool are_most = dropped > rows.size();
        remarks.warnings.push_back("dropped " + counted(dropped, "incomplete row") +
                                   (are_most ? ". " + describe_gaps(body) : ""));
    }
    const std::size_t width = feature_names_.size() + 1;
    check_table_size(rows.size(), width);
    std::vector<double> values(rows.size() * width);
    std::vector<std::set<std::string>> new_levels(kinds_.size());
    std::vector<std::size_t> rows_with_new_level(kinds_.size());
    double* out = values.data();
    for (const std::size_t row : rows) {
        for (std::size_t i = 0; i < kinds_.size(); ++i) {
            if (kinds_[i] != ColumnKind::category) {
                *out++ = value_at(body.columns[i], row);
                continue;
            }
            const Level level = level_at(body, i, row);
            const auto known = categories_[i].ranks.find(level);
            if (known == categories_[i].ranks.end()) {
                new_levels[i].insert(name_of(level));
                ++rows_with_new_level[i];
            } else if (known->second > 0) {
                out[known->second - 1] = 1;
            }
            out += categories_[i].ranks.size() - 1;
        }
    }
    for (std::size_t i = 0; i < kinds_.size(); ++i) {
        if (!new_levels[i].empty()) {
            remarks.warnings.push_back(fmt::format(
                "in {}, '{}' has a level that the training table lacks ({}). All its indicators "
                "are 0 there, as for '{}'",
                counted(rows_with_new_level[i], "row"), excerpt(body.columns[i].name),
                quoted_list({new_levels[i].begin(), new_levels[i].end()}, most_levels_shown),
                excerpt(name_of(categories_[i].ranks.begin()->first))));
        }
    }
    return values;
}

}  // namespace bvsweep
