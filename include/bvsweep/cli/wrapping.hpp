#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace bvsweep {

/// Of the terminal that `stream` leads to, or 0 for a file or a pipe.
std::size_t terminal_width(std::FILE* stream);

/// Tells the ranks that this process starts, whose streams are pipes, how wide its terminal is.
void pass_on_terminal_width();

/// Breaks long lines between words. The rows of tables and example commands stay whole, and a
/// width of 0 changes nothing.
std::string wrap(std::string_view text, std::size_t width);

std::size_t letters_in(std::string_view utf8);

}  // namespace bvsweep
