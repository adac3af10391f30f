#pragma once

#include <string>
#include <vector>

#include "bvsweep/study/study.hpp"

namespace bvsweep {

/// The functions of a problem that are written `python:EXPR`. They live in this rank's worker.
/// Arrays of points hold one input after another, and results one column after another.

/// Loads the truth or the probabilities, and tries them on a few points within `intervals`.
/// Returns the number of columns that they give. Throws `InputError`.
std::size_t load_python_truth(const Study& study, std::span<const Interval> intervals);

void evaluate_python_truth(const Study& study, const double* inputs, std::size_t count,
                           std::span<double> out);

/// `count` rows from a generator with this seed. Throws `InputError`, which names `option`.
std::vector<double> draw_python_inputs(const Study& study, std::string_view option,
                                       const std::string& seed, std::size_t count);

/// The versions of the packages that those have loaded.
std::string python_packages();

}  // namespace bvsweep
