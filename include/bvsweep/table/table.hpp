#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "bvsweep/study/table_options.hpp"

namespace bvsweep {

/// The chosen columns of a CSV file.
struct Table {
    std::vector<std::string> feature_names;
    std::vector<double> values;  ///< row by row: the features, then the target
    std::vector<std::size_t> row_numbers;
    std::size_t dropped_rows = 0;
};

/// Reads the columns that `request` names from CSV text. Throws `InputError`.
Table parse_table(std::string_view text, const TableRequest& request);

/// The table of `--data`, and that of `--test-data` in the same columns.
struct LoadedTables {
    std::vector<std::string> feature_names;
    std::vector<double> rows;  ///< as in `Table`
    std::vector<double> test_rows;
    /// Each of `rows`' place among the file's data rows, from 0, with dropped rows counted.
    std::vector<std::size_t> row_numbers;
    std::string checksum;  ///< SHA-256 of the file; with a test file, both, a space between
    std::vector<std::string> notes;  ///< what was skipped or encoded, for the summary
    std::vector<std::string> warnings;
};

/// In hexadecimal.
std::string sha256(std::string_view bytes);

/// Throws `InputError`.
LoadedTables load_tables(const TableRequest& request);

}  // namespace bvsweep
