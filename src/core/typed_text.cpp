#include "bvsweep/core/typed_text.hpp"

#include <algorithm>
#include <array>

namespace bvsweep {
namespace {

/// Characters from `first` to `last`, which are equally long in UTF-8.
struct Lookalikes {
    std::string_view first;
    std::string_view last;
    std::string_view typed;
};

constexpr auto lookalikes = std::to_array<Lookalikes>({
    {"\u00a0", "\u00a0", " "},   // no-break space
    {"\u2000", "\u200a", " "},   // spaces of set widths
    {"\u202f", "\u202f", " "},   // narrow no-break space
    {"\u205f", "\u205f", " "},   // mathematical space
    {"\u3000", "\u3000", " "},   // ideographic space
    {"\u00ad", "\u00ad", ""},    // soft hyphen
    {"\u200b", "\u200f", ""},    // zero-width spaces and marks of direction
    {"\u2060", "\u2061", ""},    // word joiner, and the mark after a function's name
    {"\ufeff", "\ufeff", ""},    // byte-order mark
    {"\u2010", "\u2015", "-"},   // hyphens and dashes
    {"\u2212", "\u2212", "-"},   // minus
    {"\u00b7", "\u00b7", "*"},   // middle dot
    {"\u00d7", "\u00d7", "*"},   // times
    {"\u2217", "\u2217", "*"},   // asterisk operator
    {"\u22c5", "\u22c5", "*"},   // dot operator
    {"\u00f7", "\u00f7", "/"},   // division
    {"\u2260", "\u2260", "!="},  // not equal
    {"\u2264", "\u2264", "<="},  // at most
    {"\u2265", "\u2265", ">="},  // at least
    {"\u03c0", "\u03c0", "pi"},
});

}  // namespace

std::string as_typed(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const auto is_ascii = [](unsigned char c) { return c < 0x80U; };
        const auto plain = std::ranges::find_if_not(text, is_ascii) - text.begin();
        if (plain > 0) {
            result += text.substr(0, static_cast<std::size_t>(plain));
            text.remove_prefix(static_cast<std::size_t>(plain));
            continue;
        }
        const auto starts_text = [&](const Lookalikes& range) {
            const std::string_view letter = text.substr(0, range.first.size());
            return letter.size() == range.first.size() && range.first <= letter &&
                   letter <= range.last;
        };
        const auto* const found = std::find_if(lookalikes.begin(), lookalikes.end(), starts_text);
        const bool replaced = found != lookalikes.end();
        result += replaced ? found->typed : text.substr(0, 1);
        text.remove_prefix(replaced ? found->first.size() : 1);
    }
    return result;
}

}  // namespace bvsweep
