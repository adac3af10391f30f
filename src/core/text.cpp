#include "bvsweep/core/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/locale/utf.hpp>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>
#include <fstream>

#include "bvsweep/core/errors.hpp"

namespace bvsweep {

std::string_view trim(std::string_view text) {
    constexpr std::string_view no_break_space = "\u00a0";
    const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
    while (!text.empty() && (is_space(text.front()) || text.starts_with(no_break_space))) {
        text.remove_prefix(is_space(text.front()) ? 1 : no_break_space.size());
    }
    while (!text.empty() && (is_space(text.back()) || text.ends_with(no_break_space))) {
        text.remove_suffix(is_space(text.back()) ? 1 : no_break_space.size());
    }
    return text;
}

std::string lowercase(std::string_view text) {
    std::string result(text);
    for (char& c : result) {
        c = 'A' <= c && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    }
    return result;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    for (auto at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
        result.append(text.substr(0, at)).append(to);
        text.remove_prefix(at + from.size());
    }
    return result.append(text);
}

std::vector<std::string> split(std::string_view text, char separator) {
    std::vector<std::string> pieces;
    for (;;) {
        const auto at = text.find(separator);
        pieces.emplace_back(trim(text.substr(0, at)));
        if (at == std::string_view::npos) {
            return pieces;
        }
        text.remove_prefix(at + 1);
    }
}

std::optional<double> to_number(std::string_view text) {
    constexpr std::string_view typeset_minus = "\u2212";
    double sign = 1;
    if (text.starts_with(typeset_minus) || text.starts_with('+')) {
        sign = text.front() == '+' ? 1 : -1;
        text.remove_prefix(sign > 0 ? 1 : typeset_minus.size());
        if (text.starts_with('-')) {
            return std::nullopt;
        }
    }
    double value = 0;
    const char* const end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data(), end, value);
    if (parsed.ec != std::errc{} || parsed.ptr != end) {
        return std::nullopt;
    }
    return sign * value + 0.0;  // adding zero turns -0 into 0
}

std::string excerpt(std::string_view text) {
    constexpr std::size_t end_length = 40;
    const auto next_character = [&](std::size_t position) {
        while (position < text.size() &&
               (static_cast<unsigned char>(text[position]) & 0xC0U) == 0x80U) {
            ++position;
        }
        return position;
    };
    // The middle goes, since the end of a path names its file.
    std::string result = text.size() <= 2 * end_length
                             ? std::string(text)
                             : fmt::format("{}...{}", text.substr(0, next_character(end_length)),
                                           text.substr(next_character(text.size() - end_length)));
    std::replace_if(
        result.begin(), result.end(), [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
    return result;
}

std::string with_commas(std::size_t count) {
    return count < 1000 ? std::to_string(count)
                        : fmt::format("{},{:03}", with_commas(count / 1000), count % 1000);
}

std::string list_runs(const std::vector<std::size_t>& numbers, std::string_view separator) {
    std::string text;
    for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
        while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) {
            ++last;
        }
        text += fmt::format("{}{}", first == 0 ? "" : separator, numbers[first]);
        text += first == last ? "" : fmt::format("-{}", numbers[last]);
    }
    return text;
}

std::string to_digits(double value, int digits) {
    const std::string text = fmt::format("{:.{}g}", value, digits);
    const bool is_whole = text.find("e+") != std::string::npos && std::abs(value) < 1e6;
    return is_whole ? fmt::format("{:g}", std::stod(text)) : text;
}

std::string counted(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string format_bytes(double bytes) {
    constexpr std::array units{"kB", "MB", "GB", "TB"};
    std::size_t unit = 0;
    for (bytes /= 1000; bytes >= 999.5 && unit + 1 < units.size(); bytes /= 1000) {
        ++unit;
    }
    return fmt::format("{:.3g} {}", bytes, units.at(unit));
}

std::string format_duration(double seconds) {
    if (seconds < 120) {
        return fmt::format("{:.{}f} s", seconds, seconds < 1 ? 2 : 1);
    }
    if (seconds < 7200) {
        return fmt::format("{:.1f} min", seconds / 60);
    }
    return seconds < 172800 ? fmt::format("{:.1f} h", seconds / 3600)
                            : fmt::format("{:.1f} days", seconds / 86400);
}

std::string read_file(const std::filesystem::path& path, std::size_t limit) {
    const auto too_large = [&] {
        return InputError(fmt::format("'{}' is larger than the limit of {}", path.string(),
                                      format_bytes(static_cast<double>(limit))));
    };
    const std::size_t size = std::filesystem::is_regular_file(path) ? file_size(path) : 0;
    if (size > limit) {
        throw too_large();
    }
    std::ifstream stream(path, std::ios::binary);
    std::string bytes;
    bytes.reserve(size);
    std::array<char, 65536> chunk{};
    while (stream.read(chunk.data(), chunk.size()) || stream.gcount() > 0) {
        bytes.append(chunk.data(), static_cast<std::size_t>(stream.gcount()));
        if (bytes.size() > limit) {
            throw too_large();
        }
    }
    if (!stream.eof()) {
        throw InputError(fmt::format("cannot read '{}': {}", path.string(), std::strerror(errno)));
    }
    return bytes;
}

std::string_view as_text(std::string_view bytes, std::string_view source) {
    namespace utf = boost::locale::utf;
    for (const auto* at = bytes.begin(); at != bytes.end();) {
        const utf::code_point code = utf::utf_traits<char>::decode(at, bytes.end());
        if (code == utf::illegal || code == utf::incomplete || code == 0) {
            throw InputError(fmt::format("{}, line {}: this is not UTF-8 text; save it as UTF-8",
                                         source, 1 + std::count(bytes.begin(), at - 1, '\n')));
        }
    }
    constexpr std::string_view byte_order_mark = "\ufeff";
    return bytes.substr(bytes.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

}  // namespace bvsweep
