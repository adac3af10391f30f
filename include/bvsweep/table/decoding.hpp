#pragma once

#include <string>

#include "bvsweep/core/errors.hpp"

namespace bvsweep {

/// Bytes that are not gzip stay as they are. Throws `InputError`.
std::string unzipped(std::string bytes, const Poll& poll);

/// A file's bytes, `unzipped` and converted from `encoding` to UTF-8 unless that
/// is empty. Throws `InputError`, also if the text outgrows the limit of a table.
std::string decode_table(std::string bytes, const std::string& encoding, const Poll& poll);

}  // namespace bvsweep
