#include "bvsweep/cli/wrapping.hpp"

#include <sys/ioctl.h>

#include <algorithm>
#include <cstdlib>

namespace bvsweep {
namespace {

constexpr const char* width_variable = "BVSWEEP_COLUMNS";

/// Where the further lines of a broken line begin: under the second of two columns, or else a
/// little further in than the first line. `npos` for a line that must stay whole.
std::size_t hanging_indent(std::string_view line) {
    const std::size_t start = line.find_first_not_of(' ');
    const std::size_t gap = line.find("  ", start);
    const std::size_t second = line.find_first_not_of(' ', gap);
    if (line.starts_with("  bvsweep") || line.find("  ", second) != line.npos) {
        return line.npos;
    }
    return second == line.npos ? start + 2 : letters_in(line.substr(0, second));
}

std::string wrap_line(std::string_view line, std::size_t width) {
    const std::size_t indent = hanging_indent(line);
    if (letters_in(line) <= width || indent == line.npos || indent + 20 > width) {
        return std::string(line);
    }
    std::string text;
    for (std::size_t used = 0; !line.empty();) {
        const std::string_view word = line.substr(0, line.find(' ', line.find_first_not_of(' ')));
        line.remove_prefix(word.size());
        if (used > indent && used + letters_in(word) > width) {
            text += "\n" + std::string(used = indent - 1, ' ');  // the word brings a space
        }
        text += word;
        used += letters_in(word);
    }
    return text;
}

}  // namespace

std::size_t letters_in(std::string_view utf8) {
    return static_cast<std::size_t>(
        std::ranges::count_if(utf8, [](unsigned char byte) { return (byte & 0xC0U) != 0x80; }));
}

std::size_t terminal_width(std::FILE* stream) {
    if (const char* const given = std::getenv(width_variable)) {
        return std::strtoul(given, nullptr, 10);
    }
    winsize size{};
    return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

void pass_on_terminal_width() {
    const std::size_t width = std::min(terminal_width(stdout), terminal_width(stderr));
    setenv(width_variable, std::to_string(width).c_str(), 1);
}

std::string wrap(std::string_view text, std::size_t width) {
    std::string wrapped;
    for (std::size_t end = text.find('\n'); width > 0 && end != text.npos; end = text.find('\n')) {
        wrapped += wrap_line(text.substr(0, end), width) + "\n";
        text.remove_prefix(end + 1);
    }
    return wrapped.append(text);
}

}  // namespace bvsweep
