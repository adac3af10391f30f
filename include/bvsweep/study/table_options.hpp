#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "bvsweep/study/options.hpp"
#include "bvsweep/study/settings.hpp"

namespace bvsweep {

/// Which table to read, and how.
struct TableRequest {
    enum class Header { found, first_line, absent };

    std::filesystem::path file;
    std::filesystem::path test_file;  ///< empty if the test rows come from `file`
    std::string target;
    std::vector<std::string> features;  ///< empty for all other columns
    std::vector<std::string> excluded;
    std::vector<std::string> categorical;
    std::string groups;                ///< a column or "none"; empty for the copies of a row
    std::vector<std::string> missing;  ///< further spellings of a missing value
    std::string encoding;              ///< empty for UTF-8
    std::string sheet;                 ///< of a workbook, by name or number; empty for the first
    std::string python;     ///< that reads a workbook or Parquet; empty for the usual ones
    char decimal_mark = 0;  ///< the other mark then separates thousands; 0 if none is given
    Header header = Header::found;
    std::size_t skipped_lines = 0;
    bool drop_missing = false;
    bool missing_as_level = false;
    bool for_estimator = false;  ///< which needs neither indicators nor complete rows
};

/// The options that fill a `TableRequest`.
std::span<const Option> table_options();

/// For settings that have `--data`. Throws `InputError`.
TableRequest resolve_table_request(const Settings& settings);

}  // namespace bvsweep
