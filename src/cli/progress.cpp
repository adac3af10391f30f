#include "bvsweep/cli/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "bvsweep/cli/commands.hpp"
#include "bvsweep/core/text.hpp"

namespace bvsweep {
namespace {

constexpr std::string_view clear_line = "\r\033[K";

std::string rounded(double count) {
    return count < 100 ? fmt::format("{:.3g}", count)
                       : with_commas(static_cast<std::size_t>(count));
}

}  // namespace

ProgressPrinter::ProgressPrinter(double trials_at_start)
    : trials_at_start_(trials_at_start),
      rewrites_(isatty(STDERR_FILENO) != 0),
      is_watched_(rewrites_ || std::getenv("BVSWEEP_PROGRESS_BAR") != nullptr),
      next_time_(is_watched_ ? 0.2 : 1) {}

ProgressPrinter::~ProgressPrinter() {
    if (line_is_open_) {
        print_note(clear_line);
    }
}

void ProgressPrinter::update(const Progress& progress) {
    const double now = watch_.seconds();
    if (now < next_time_) {
        return;
    }
    next_time_ = now + (is_watched_ ? 0.2 : std::clamp(now / 2, 2.0, 60.0));
    const double work = progress.trials_done + progress.trials_under_way;
    const double rate = (work - trials_at_start_) / now;
    const double expected = std::max({progress.trials_expected, work, 1.0});
    std::string line = fmt::format("{:3.0f}%  {} of {}{} trials", 100 * work / expected,
                                   rounded(progress.trials_done),
                                   progress.note.empty() ? "" : "about ", rounded(expected));
    if (rate > 0) {
        line += fmt::format(", {}/s, {} left", rounded(rate),
                            format_duration((expected - work) / rate));
    }
    if (!progress.note.empty()) {
        line += "; " + progress.note;
    }
    // Wrapping is off while the line is written, or a narrow terminal would scroll.
    print_note(rewrites_ ? fmt::format("{}\033[?7l{}\033[?7h", clear_line, line) : line + "\n");
    line_is_open_ = rewrites_;
}

}  // namespace bvsweep
