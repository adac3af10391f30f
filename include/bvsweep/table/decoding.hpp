#pragma once

#include <string>

#include "bvsweep/core/errors.hpp"

namespace bvsweep {

/// A file's bytes, unzipped if they are gzip, and converted from `encoding` to UTF-8 unless that
/// is empty. Throws `InputError`, also if the text outgrows the limit of a table.
std::string decode_table(std::string bytes, const std::string& encoding, const Poll& poll);

}  // namespace bvsweep
