#pragma once

#include <memory>
#include <string>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/worker/process.hpp"

namespace bvsweep {

/// A worker that has greeted. If `named` is empty it runs in the first Python that has the package:
/// the one beside the program, that of the PATH, or that of a checkout's .venv.
/// Throws `InputError` with what is wrong with each.
std::unique_ptr<WorkerProcess> start_python(const std::string& named, const Poll& poll);

}  // namespace bvsweep
