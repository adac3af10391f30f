#include "bvsweep/table/column_kinds.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "bvsweep/core/text.hpp"
#include "bvsweep/table/word_forms.hpp"

namespace bvsweep {
namespace {

/// More levels than this are encoded only on request.
constexpr std::size_t most_levels = 100;

std::vector<const FieldColumn::Word*> real_words(const FieldColumn& column) {
    std::vector<const FieldColumn::Word*> words;
    for (const FieldColumn::Word& word : column.words()) {
        if (!word.is_none) {
            words.push_back(&word);
        }
    }
    return words;
}

/// Exact up to `most_levels`, and above that beyond it.
std::size_t distinct_numbers(const FieldColumn& column) {
    std::set<double> distinct;
    for (std::size_t row = 0; row < column.numbers().size() && distinct.size() <= most_levels;
         ++row) {
        if (!std::isnan(column.numbers()[row])) {
            distinct.insert(column.numbers()[row]);
        }
    }
    return distinct.size();
}

/// A lone F or N may as well be "female" or "north", so a letter needs its opposite.
bool holds_booleans(const FieldColumn& column) {
    std::set<std::string> spellings;
    for (const FieldColumn::Word* word : real_words(column)) {
        if (!to_boolean(word->text)) {
            return false;
        }
        spellings.insert(lowercase(word->text));
    }
    const auto is_paired = [&](const char* yes, const char* no) {
        return spellings.contains(yes) == spellings.contains(no);
    };
    return is_paired("t", "f") && is_paired("y", "n") &&
           std::ranges::none_of(column.numbers(),
                                [](double x) { return x < 0 || (x > 0 && x != 1); });
}

/// Gathers the columns that cannot be used, for one message.
class Objections {
public:
    /// For words where numbers belong.
    void add_stray_words(const FieldColumn& column,
                         const std::vector<const FieldColumn::Word*>& words, bool is_target) {
        const FieldColumn::Word& first = *words.front();
        const bool is_infinite = to_number(first.text).has_value();
        const bool is_decorated = is_number_with_decoration(first.text);
        const char* const fault = is_infinite ? "is infinite" : "is not a number";
        causes_.push_back(fmt::format("{}: {}'{}' {}", column.place(first.line),
                                      is_target ? "the target " : "", excerpt(first.text), fault));
        has_decorated_numbers_ = has_decorated_numbers_ || is_decorated;
        for (const FieldColumn::Word* word : words) {
            if (!is_decorated && strays_.size() < most_strays_shown &&
                std::ranges::find(strays_, word->text) == strays_.end()) {
                strays_.push_back(word->text);
            }
        }
        if (!is_target) {
            excludable_.push_back(column.name);
            if (!is_infinite && distinct_numbers(column) + words.size() <= 10) {
                encodable_.push_back(column.name);
            }
        }
    }

    /// For a column of words that are no levels.
    void add_text(const FieldColumn& column, std::string_view content, std::size_t levels) {
        causes_.push_back(fmt::format("'{}' holds {}, such as '{}'", excerpt(column.name), content,
                                      excerpt(real_words(column).front()->text)));
        excludable_.push_back(column.name);
        if (levels < column.word_count && levels < FieldColumn::most_words) {
            encodable_.push_back(column.name);
        }
    }

    void add_decorated_numbers(const FieldColumn& column, std::size_t levels) {
        add_text(column, "numbers with units or separators", levels);
        has_decorated_numbers_ = true;
    }

    void add_text_target(const FieldColumn& column) {
        const FieldColumn::Word& first = *real_words(column).front();
        has_decorated_numbers_ = has_decorated_numbers_ || is_number_with_decoration(first.text);
        causes_.push_back(fmt::format(
            "the target '{}' holds text, such as '{}' on line {}, but regression needs a --target "
            "of numbers",
            excerpt(column.name), excerpt(first.text), first.line));
    }

    void raise() const {
        if (causes_.empty()) {
            return;
        }
        std::string message = fmt::format("{}", fmt::join(causes_, "; "));
        if (has_decorated_numbers_) {
            message += ". Write plain numbers, without units or thousands separators";
        }
        if (!strays_.empty()) {
            message += fmt::format(
                ". To drop the rows with such fields, give --missing {} "
                "--drop-missing",
                as_option_value(strays_));
        }
        if (!excludable_.empty()) {
            message += fmt::format(
                ". To do without {}, give --exclude {}, or list the others in "
                "--features",
                excludable_.size() == 1 ? "the column" : "these columns",
                as_option_value(excludable_));
        }
        if (!encodable_.empty()) {
            message += fmt::format(". To make each value a level, give --categorical {}",
                                   as_option_value(encodable_));
        }
        throw InputError(message);
    }

private:
    static constexpr std::size_t most_strays_shown = 10;

    std::vector<std::string> causes_;
    std::vector<std::string> strays_;
    std::vector<std::string> excludable_;
    std::vector<std::string> encodable_;
    bool has_decorated_numbers_ = false;
};

bool is_mostly_numbers(const FieldColumn& column) {
    return column.number_count >= column.word_count ||
           distinct_numbers(column) >= real_words(column).size();
}

/// A line that has words in columns of numbers, and no number at all, is not a row with a bad
/// field.
void refuse_line_of_words(const Body& body, std::size_t row, std::string_view nature) {
    std::vector<std::string> words;
    std::size_t numeric_columns = 0;
    for (const FieldColumn& column : body.columns) {
        if (!std::isnan(column.numbers()[row])) {
            return;
        }
        const FieldColumn::Word* const word = column.word(row);
        const bool is_numeric = column.number_count > column.word_count;
        numeric_columns += is_numeric ? 1 : 0;
        if (is_numeric && word != nullptr && !word->is_none && column.word_count <= 2) {
            words.push_back(word->text);
        }
    }
    if (!words.empty() && numeric_columns > 1) {
        throw InputError(fmt::format(
            "line {} has {} where numbers belong, and looks like {}; delete the line, or start it "
            "with '# '",
            body.lines[row], quoted_list(words, 5), nature));
    }
}

void refuse_lines_that_are_no_rows(const Body& body) {
    if (body.rows() < 2) {
        return;
    }
    refuse_line_of_words(body, 0, "a row of units or a second header");
    for (std::size_t row = body.rows() - std::min<std::size_t>(body.rows() - 1, 5);
         row < body.rows(); ++row) {
        refuse_line_of_words(body, row, "a note below the table");
    }
    for (const FieldColumn& column : body.columns) {
        const auto words = real_words(column);
        if (column.position == 0 && column.number_count > column.word_count && !words.empty() &&
            std::ranges::binary_search(body.lines_called_total, words[0]->line)) {
            throw InputError(fmt::format(
                "line {} starts with '{}', and looks like a row of totals; delete the line",
                words[0]->line, excerpt(words[0]->text)));
        }
    }
}

void object_unless_levels(const FieldColumn& column, Objections& objections) {
    const std::vector<const FieldColumn::Word*> words = real_words(column);
    const auto most_words_are = [&](auto predicate) {
        const std::span first(words.data(), std::min(words.size(), most_levels));
        return 2 * static_cast<std::size_t>(std::ranges::count_if(
                       first, [&](const auto* word) { return predicate(word->text); })) >
               first.size();
    };
    const std::size_t levels = words.size() + distinct_numbers(column);
    const std::size_t filled = column.word_count + column.number_count;
    const std::string unit = decoration_of(words.front()->text);
    if (most_words_are(is_date_or_time)) {
        objections.add_text(column, "dates or times", levels);
    } else if (most_words_are([&](const std::string& word) {
                   return is_number_with_decoration(word) && decoration_of(word) == unit;
               }) &&
               words.size() > 1) {
        objections.add_decorated_numbers(column, levels);
    } else if (most_words_are(is_prose)) {
        objections.add_text(column, "free text", levels);
    } else if (levels > 2 && 2 * levels > filled) {
        objections.add_text(column, "identifiers or free text", levels);
    } else if (levels > most_levels) {
        objections.add_text(column, fmt::format("more than {} different texts", most_levels),
                            levels);
    }
}

/// All the numbers of a table must agree on the decimal mark.
void check_decimal_marks(const Body& body, const std::vector<ColumnKind>& kinds) {
    struct Use {
        std::string first;
        bool is_decimal = false;
    };
    const auto use_of = [&](DecimalMark FieldColumn::*member) {
        Use use;
        std::size_t line = 0;
        for (std::size_t i = 0; i < kinds.size(); ++i) {
            const DecimalMark& mark = body.columns[i].*member;
            if (kinds[i] != ColumnKind::number || mark.example.empty()) {
                continue;
            }
            use.is_decimal = use.is_decimal || mark.is_decimal;
            if (use.first.empty() || mark.line < line) {
                line = mark.line;
                use.first =
                    fmt::format("{} has '{}'", body.columns[i].place(line), excerpt(mark.example));
            }
        }
        return use;
    };
    const Use point = use_of(&FieldColumn::point);
    const Use comma = use_of(&FieldColumn::comma);
    if (!point.first.empty() && !comma.first.empty()) {
        throw InputError(fmt::format("{}, but {}; use one decimal mark and no thousands separators",
                                     point.first, comma.first));
    }
    // Semicolons go with decimal commas, and the other delimiters with points.
    const Use& foreign = body.delimiter == ';' ? point : comma;
    if (!foreign.first.empty() && !foreign.is_decimal) {
        throw InputError(fmt::format(
            "{}, which is ambiguous: the mark could be decimal or separate thousands; save the "
            "table with commas between fields, decimal points and no thousands separators",
            foreign.first));
    }
}

}  // namespace

std::vector<ColumnKind> find_column_kinds(const Body& body, const ColumnChoice& choice) {
    std::vector<ColumnKind> kinds;
    Objections objections;
    bool has_strays = false;
    for (const FieldColumn& column : body.columns) {
        const bool is_target = &column == &body.columns.back();
        const std::vector<const FieldColumn::Word*> words = real_words(column);
        const auto is_logical = [](const auto* word) { return is_true_or_false(word->text); };
        kinds.push_back(ColumnKind::category);
        if (std::ranges::binary_search(choice.categorical, column.position)) {
            continue;
        }
        if (words.empty()) {
            kinds.back() = ColumnKind::number;
        } else if (holds_booleans(column) &&
                   (!is_target || std::ranges::all_of(words, is_logical))) {
            kinds.back() = ColumnKind::boolean;
        } else if (is_mostly_numbers(column)) {
            has_strays = true;
            objections.add_stray_words(column, words, is_target);
        } else if (is_target) {
            objections.add_text_target(column);
        } else {
            object_unless_levels(column, objections);
        }
    }
    if (has_strays) {
        refuse_lines_that_are_no_rows(body);
    }
    objections.raise();
    check_decimal_marks(body, kinds);
    return kinds;
}

void check_column_kinds(const Body& body, const std::vector<ColumnKind>& kinds) {
    Objections objections;
    for (std::size_t i = 0; i < kinds.size(); ++i) {
        const FieldColumn& column = body.columns[i];
        if (kinds[i] == ColumnKind::number && column.word_count > 0) {
            refuse_lines_that_are_no_rows(body);
            objections.add_stray_words(column, real_words(column), i + 1 == kinds.size());
        }
        for (std::size_t row = 0; kinds[i] == ColumnKind::boolean && row < body.rows(); ++row) {
            const FieldColumn::Word* const word = column.word(row);
            const double number = column.numbers()[row];
            if (word != nullptr ? !word->is_none && !to_boolean(word->text)
                                : !std::isnan(number) && number != 0 && number != 1) {
                throw InputError(fmt::format(
                    "{}: '{}' is neither true nor false, as all of the training table's column is; "
                    "correct it, or name it with --missing",
                    column.place(body.lines[row]),
                    word != nullptr ? excerpt(word->text) : fmt::to_string(number)));
            }
        }
    }
    objections.raise();
    check_decimal_marks(body, kinds);
}

}  // namespace bvsweep
