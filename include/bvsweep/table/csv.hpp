#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace bvsweep {

struct CsvRecord {
    std::span<const std::string> cells;  ///< without the empty ones at the end
    std::size_t line = 0;                ///< where the record starts
    std::size_t next_line = 0;
    std::string_view rest;  ///< the text after the record
};

struct CsvHeader {
    char delimiter = ',';
    std::vector<std::string> names;
    std::size_t body_line = 1;
    std::string_view body;
};

/// Finds the delimiter and the header below any title: the widest early record that names
/// `column`, or else the widest of all.
CsvHeader find_header(std::string_view text, std::string_view column);

/// Visits each record below the header that is not blank. Throws `InputError` for a stray quote.
void read_records(const CsvHeader& header, const std::function<void(const CsvRecord&)>& visit);

}  // namespace bvsweep
