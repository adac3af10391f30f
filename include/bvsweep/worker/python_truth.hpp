#pragma once

#include <cstddef>
#include <string>

#include "bvsweep/study/study.hpp"

/// The function of `--truth python:EXPR`, which lives in this rank's worker.
namespace bvsweep {

/// Loads it, tries it on a few points, and returns the versions of the packages that it loaded.
/// Throws `InputError`.
std::string load_python_truth(const Study& study);

/// Reads `inputs[input * count + i]`.
void evaluate_python_truth(const Study& study, const double* inputs, std::size_t count,
                           double* out);

}  // namespace bvsweep
