#pragma once

#include <string>
#include <vector>

#include "bvsweep/study/study.hpp"
#include "bvsweep/study/warning.hpp"

namespace bvsweep {

/// A line for each, with its cells, its cause and the remedy.
std::vector<std::string> word_warnings(const Study& study, const Warnings& warnings);

}  // namespace bvsweep
