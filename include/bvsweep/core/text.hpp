#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bvsweep {

/// Without the white space at both ends, no-break spaces included.
std::string_view trim(std::string_view text);
std::string lowercase(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// The trimmed pieces between separators; empty pieces are kept.
std::vector<std::string> split(std::string_view text, char separator);

/// The whole of `text` as a number, which may be infinite or NaN.
std::optional<double> to_number(std::string_view text);

/// Shortened, and without control characters, for use inside a one-line message.
std::string excerpt(std::string_view text);

/// "1 trial", "10,000 trials".
std::string counted(std::size_t count, std::string_view noun);
std::string with_commas(std::size_t count);
/// Ascending numbers as in "0, 3-7".
std::string list_runs(const std::vector<std::size_t>& numbers, std::string_view separator);
/// Rounded to so many significant digits, as "180" rather than "1.8e+02".
std::string to_digits(double value, int digits);
std::string format_bytes(double bytes);
std::string format_duration(double seconds);

/// A file's bytes. Throws `InputError` if it is unreadable or larger than `limit`.
std::string read_file(const std::filesystem::path& path, std::size_t limit);

/// `bytes` without a byte-order mark. Throws `InputError`, naming `source`, unless it is UTF-8.
std::string_view as_text(std::string_view bytes, std::string_view source);

}  // namespace bvsweep
