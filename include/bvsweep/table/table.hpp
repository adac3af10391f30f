#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/study/table_options.hpp"

/// A table is typed `columns`. `text_table` makes them of text and `column_file` of a frame, and
/// `conversion` turns a workbook or Parquet into one of those. Then `totals`, `leaks`,
/// `objections`, `gaps` and `groups` settle which rows and columns are used, and `encoder` makes
/// inputs of them.
namespace bvsweep {

/// The table of `--data`, and that of `--test-data` in the same columns.
struct LoadedTables {
    std::vector<std::string> feature_names;  ///< an indicator column is called `COLUMN=LEVEL`
    std::vector<double> rows;                ///< row by row: the features, then the target
    std::vector<double> test_rows;
    /// Each of `rows`' place among the file's data rows, from 0, with dropped rows counted.
    std::vector<std::size_t> row_numbers;
    /// Each of `rows`' group, numbered from 0 in their order of appearance. The rows of a group
    /// stay on one side of every split. Empty if each row is on its own.
    std::vector<std::uint32_t> groups;
    bool groups_are_copies = false;  ///< the rows of a group are equal in all their values
    /// What the target's values 0, 1, … stand for; empty if it holds numbers.
    std::vector<std::string> target_words;
    bool needs_classes = false;  ///< as all words but true and false do
    std::string checksum;        ///< SHA-256 of the file; with a test file, both, a space between
    std::vector<std::string> notes;  ///< what was skipped or encoded, for the summary
    std::vector<std::string> warnings;

    /// For a Python estimator, the parts of the worker's request `table`.
    std::vector<std::string> estimator_table;
};

/// In hexadecimal.
std::string sha256(std::string_view bytes);

/// Reads the files that `request` names. Throws `InputError`.
LoadedTables load_tables(
    const TableRequest& request, const Poll& poll = [] {});

/// The same from the files' bytes, and without the checksum.
LoadedTables parse_tables(
    std::string bytes, std::optional<std::string> test_bytes, const TableRequest& request,
    const Poll& poll = [] {});

}  // namespace bvsweep
