#include "bvsweep/sweep/notices.hpp"

#include <fmt/format.h>

#include "bvsweep/core/text.hpp"
#include "bvsweep/parallel/gather.hpp"

namespace bvsweep {
namespace {

std::string as_line(const std::string& text, std::size_t count) {
    return fmt::format("{} ({})", trim(replace_all(text, "\n", " ")), counted(count, "time"));
}

void add_line(const std::string& line, Notices& counts) {
    if (const std::size_t bracket = line.rfind(" ("); bracket != std::string::npos) {
        const std::string count =
            split(replace_all(line.substr(bracket + 2), ",", ""), ' ').front();
        counts[line.substr(0, bracket)] += static_cast<std::size_t>(to_number(count).value_or(1));
    }
}

}  // namespace

std::vector<std::string> gather_notices(const World& world, const std::vector<Notices>& own,
                                        const std::vector<std::string>& earlier) {
    std::string sent;
    for (const Notices& notices : own) {
        for (const auto& [text, count] : notices) {
            sent += as_line(text, count) + "\n";
        }
    }
    Notices counts;
    for (const auto& part : gather_on_root(world, std::vector(sent.begin(), sent.end()))) {
        for (const std::string& line : split({part.data(), part.size()}, '\n')) {
            add_line(line, counts);
        }
    }
    for (const std::string& line : earlier) {
        add_line(line, counts);
    }
    std::vector<std::string> lines;
    for (const auto& [text, count] : counts) {
        lines.push_back(as_line(text, count));
    }
    return lines;
}

}  // namespace bvsweep
