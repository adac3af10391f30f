#pragma once

#include <map>
#include <string>
#include <vector>

#include "bvsweep/parallel/world.hpp"

namespace bvsweep {

/// The warnings that fits have raised, with their counts.
using Notices = std::map<std::string, std::size_t>;

/// On rank 0, one line for each warning, with its count over all ranks and the `earlier` lines.
/// Collective.
std::vector<std::string> gather_notices(const World& world, const std::vector<Notices>& own,
                                        const std::vector<std::string>& earlier);

}  // namespace bvsweep
