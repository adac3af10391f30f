#pragma once

#include <string>
#include <vector>

namespace bvsweep {

/// What the user is told about the reading of a table.
struct Remarks {
    std::vector<std::string> notes;     ///< what was skipped, left out or encoded
    std::vector<std::string> warnings;  ///< what may not be as the user meant it
};

}  // namespace bvsweep
