#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bvsweep {

namespace exit_status {
constexpr int done = 0;
constexpr int failure = 1;
constexpr int bad_input = 2;
constexpr int incomplete = 75;
}  // namespace exit_status

using Words = std::vector<std::string>;

/// Each takes the words after its name, and returns the exit status.
int run_command(const Words& words);
int show_command(const Words& words);
int merge_command(const Words& words);

/// `run_command`, in this process or on the ranks that `--ranks` asks for.
int start_run(const Words& words);

std::string general_help();
std::string run_help();
std::string show_help();
std::string merge_help();

void print_data(std::string_view text);    ///< to stdout, as it is; the others wrap to a terminal
void print_result(std::string_view text);  ///< to stdout
void print_note(std::string_view text);    ///< the others to stderr
void print_warning(std::string_view text);

/// Prints the error, and returns the exit status that goes with it.
int print_error(const std::exception& error);

}  // namespace bvsweep
