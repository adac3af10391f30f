#pragma once

#include <cstddef>
#include <filesystem>
#include <string_view>

namespace bvsweep {

/// What --covariance asks for.
struct CovarianceSpec {
    enum class Kind { ar1, equal, power, file };

    Kind kind = Kind::file;
    double parameter = 0;
    std::filesystem::path file;

    /// As far as can be told without reading a file.
    [[nodiscard]] bool may_be_singular(std::size_t dimension) const;
};

/// Whether the text is a path, rather than KIND:NUMBER.
bool names_covariance_file(std::string_view text);

/// Reads no file. Throws `InputError`.
CovarianceSpec parse_covariance(std::string_view text, std::size_t dimension);

}  // namespace bvsweep
