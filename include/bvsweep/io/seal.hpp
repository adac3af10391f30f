#pragma once

#include <filesystem>
#include <string>

/// HDF5 leaves parts of a file without checksums, and can loop for ever on a damaged one. So a
/// result ends in a seal: one line of text with the CRC-32 of all that comes before it.
///
/// The seal lies past the end that HDF5 records, where readers never look. HDF5 cuts it off when it
/// edits the file, which is then read unchecked, as are those of bvsweep 1.0.
namespace bvsweep {

/// Throws `std::system_error` if the file cannot be read or extended.
void append_seal(const std::filesystem::path& path);

/// Empty if the file has no seal, or is not there.
std::string read_seal(const std::filesystem::path& path);

/// Throws `std::runtime_error` if the file does not match its seal, or the seal itself is damaged.
void verify_seal(const std::filesystem::path& path);

}  // namespace bvsweep
