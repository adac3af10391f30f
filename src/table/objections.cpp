#include "bvsweep/table/objections.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "bvsweep/core/text.hpp"
#include "bvsweep/study/limits.hpp"
#include "bvsweep/table/fields.hpp"
#include "bvsweep/table/names.hpp"
#include "bvsweep/table/word_forms.hpp"

namespace bvsweep {
namespace {

/// More levels than this are encoded only on request.
constexpr std::size_t most_levels = 100;

/// Exact up to `most`.
std::size_t count_distinct(const Column& column, const RowNumbers& rows, std::size_t most) {
    std::set<double> distinct;
    for (const std::size_t row : rows) {
        if (!std::isnan(column.values[row]) && distinct.size() <= most) {
            distinct.insert(column.values[row]);
        }
    }
    return distinct.size();
}

class Objections {
public:
    Objections(const TypedTable& table, const RowNumbers& rows) : table_(table), rows_(rows) {}

    void add_strays(const Column& column) {
        std::vector<Column::Stray> strays = column.strays;
        std::erase_if(strays,
                      [&](const auto& own) { return !std::ranges::binary_search(rows_, own.row); });
        if (strays.empty()) {
            return;
        }
        const Column::Stray& first = strays.front();
        if (strays.size() <= 2) {
            add_line_of_words(first);
        }
        const std::optional number = to_number(first.text);
        std::string fault = "is not a number";
        if (number) {
            fault = std::isinf(*number)
                        ? "is infinite"
                        : fmt::format("is beyond the limit of {}", limits::magnitude);
        } else if (column.kind == Column::Kind::boolean) {
            fault = "is neither true nor false, as all of the training table's column is";
        }
        const bool is_target = &column == &table_.target;
        causes_.push_back(fmt::format("{}: {}'{}' {}", table_.place(first.row, column),
                                      is_target ? "the target " : "", excerpt(first.text), fault));
        const bool is_decorated = is_number_with_decoration(first.text) && !number;
        has_decorated_numbers_ = has_decorated_numbers_ || is_decorated;
        for (const Column::Stray& stray : strays) {
            if (!is_decorated && strays_.size() < 10 &&
                std::ranges::count(strays_, stray.text) == 0) {
                strays_.push_back(stray.text);
            }
        }
        if (!is_target) {
            excludable_.push_back(column.name);
            if (!number && count_distinct(column, rows_, 10) < 10) {
                encodable_.push_back(column.name);
            }
        }
    }

    void add_unless_levels(const Column& column) {
        const auto filled = static_cast<std::size_t>(std::ranges::count_if(
            rows_, [&](std::size_t row) { return !std::isnan(column.values[row]); }));
        const std::size_t levels = count_distinct(column, rows_, limits::inputs);
        std::string content(column.other_content);
        if (content.empty() && levels > 2 && 2 * levels > filled) {
            content = "identifiers or free text";
        } else if (content.empty() && levels > most_levels) {
            content = fmt::format("more than {} different texts", most_levels);
        }
        if (content.empty() || levels == 0) {
            return;
        }
        causes_.push_back(fmt::format("'{}' holds {}, such as '{}'", excerpt(column.name), content,
                                      excerpt(column.levels.front())));
        has_decorated_numbers_ = has_decorated_numbers_ || content.starts_with("numbers");
        excludable_.push_back(column.name);
        if (levels < filled && levels <= limits::inputs) {
            encodable_.push_back(column.name);
        }
    }

    /// Words are classes, unless they look like amounts or names.
    void add_unless_classes() {
        const Column& target = table_.target;
        const std::size_t levels = count_distinct(target, rows_, limits::classes);
        const auto amount = std::ranges::find_if(target.levels, [](const std::string& level) {
            return is_number_with_decoration(level) && !to_number(level);
        });
        const bool has_amounts = levels > 10 && amount != target.levels.end();
        if (target.has_levels() && levels > 0 &&
            (has_amounts || (levels > 10 && 2 * levels > rows_.size()))) {
            has_decorated_numbers_ = has_decorated_numbers_ || has_amounts;
            causes_.push_back(fmt::format(
                "the target '{}' holds text, such as '{}', that is neither numbers nor a few "
                "classes",
                excerpt(target.name), excerpt(has_amounts ? *amount : target.levels.front())));
        }
    }

    [[nodiscard]] std::string message() const {
        if (!no_row_.empty()) {
            return no_row_;
        }
        std::string message = fmt::format("{}", fmt::join(causes_, "; "));
        if (has_decorated_numbers_) {
            message +=
                ". Write plain numbers, without units; for thousands separators, give --decimal "
                "point or --decimal comma";
        }
        if (!strays_.empty()) {
            message +=
                fmt::format(". To drop the rows with such fields, give --missing {} --drop-missing",
                            as_option_value(strays_));
        }
        if (!excludable_.empty()) {
            message += fmt::format(
                ". To do without {}, give --exclude {}, or list the others in --features",
                excludable_.size() == 1 ? "the column" : "these columns",
                as_option_value(excludable_));
        }
        if (!encodable_.empty()) {
            message += fmt::format(". To make each value a level, give --categorical {}",
                                   as_option_value(encodable_));
        }
        return message;
    }

private:
    /// A line that has no number in any of several columns of numbers is not a row with a bad
    /// field.
    void add_line_of_words(const Column::Stray& stray) {
        std::size_t numeric = 0;
        for (const Column* column : table_.variables()) {
            if (!column->has_levels() && !std::isnan(column->values[stray.row])) {
                return;
            }
            numeric += column->has_levels() ? 0 : 1;
        }
        if (numeric > 1 && no_row_.empty() && !table_.lines.empty()) {
            no_row_ = fmt::format(
                "{} has '{}' where numbers belong, and looks like {}; delete the line, or start it "
                "with '# '",
                table_.place(stray.row), excerpt(stray.text),
                stray.row == 0 ? "a row of units or a second header"
                               : "a note, or the header of another table");
        }
    }

    const TypedTable& table_;
    const RowNumbers& rows_;
    std::string no_row_;
    std::vector<std::string> causes_;
    std::vector<std::string> strays_;
    std::vector<std::string> excludable_;
    std::vector<std::string> encodable_;
    bool has_decorated_numbers_ = false;
};

}  // namespace

std::string objections_to(const TypedTable& table, const RowNumbers& rows, TextUse use) {
    Objections objections(table, rows);
    for (const Column& feature : table.features) {
        objections.add_strays(feature);
        if (feature.kind == Column::Kind::text && use == TextUse::levels) {
            objections.add_unless_levels(feature);
        }
    }
    objections.add_strays(table.target);
    objections.add_unless_classes();
    return objections.message();
}

}  // namespace bvsweep
