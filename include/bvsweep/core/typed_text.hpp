#pragma once

#include <string>
#include <string_view>

namespace bvsweep {

/// Text pasted from a document or a web page, as it would be typed: typeset spaces, dashes and
/// signs become their ASCII forms, and invisible characters go. Not for names or paths.
std::string as_typed(std::string_view text);

}  // namespace bvsweep
