#include "bvsweep/io/seal.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <numeric>
#include <system_error>

namespace bvsweep {
namespace {

constexpr std::string_view seal_opening = "\nbvsweep crc32 ";
constexpr std::streamoff seal_size = seal_opening.size() + 9;  // eight digits and a newline

std::streamoff length_of(std::istream& file) {
    return file.seekg(0, std::ios::end).tellg();
}

/// Cut short where the file ends or cannot be read.
std::string bytes_at(std::istream& file, std::streamoff offset, std::streamoff count) {
    std::string bytes(static_cast<std::size_t>(count), '\0');
    file.seekg(offset).read(bytes.data(), count);
    bytes.resize(static_cast<std::size_t>(file.gcount()));
    file.clear();
    return bytes;
}

std::string seal_found_in(std::istream& file) {
    const std::streamoff length = length_of(file);
    const std::string tail =
        length < seal_size ? "" : bytes_at(file, length - seal_size, seal_size);
    return tail.starts_with(seal_opening) ? tail : "";
}

/// The seal that is due to the first `length` bytes.
std::string seal_due_to(std::istream& file, std::streamoff length) {
    constexpr std::streamoff piece = std::streamoff{1} << 18U;
    uLong checksum = 0;
    for (std::streamoff at = 0; at < length; at += piece) {
        const std::streamoff count = std::min(piece, length - at);
        const std::string bytes = bytes_at(file, at, count);
        if (std::ssize(bytes) != count) {
            throw std::system_error(EIO, std::generic_category());
        }
        checksum = crc32_z(checksum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
    }
    return fmt::format("{}{:08x}\n", seal_opening, checksum);
}

/// Whether the file goes on past the end that its HDF5 superblock states, by at most a seal.
bool has_remains_of_seal(std::istream& file) {
    // The signature, version 2, and addresses of eight bytes, of which the third is the end.
    const std::string superblock = bytes_at(file, 0, 36);
    if (superblock.size() < 36 || !superblock.starts_with("\x89HDF\r\n\x1a\n\x02\x08")) {
        return false;
    }
    const std::uint64_t end =
        std::accumulate(superblock.rbegin(), superblock.rbegin() + 8, std::uint64_t{0},
                        [](std::uint64_t high, unsigned char byte) { return high << 8U | byte; });
    const auto length = static_cast<std::uint64_t>(length_of(file));
    return end < length && length - end <= seal_size;
}

}  // namespace

void append_seal(const std::filesystem::path& path) {
    std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
    if (file) {
        const std::string seal = seal_due_to(file, length_of(file));
        file.seekp(0, std::ios::end) << seal;
        file.close();
    }
    if (!file) {
        throw std::system_error(errno, std::generic_category());
    }
}

std::string read_seal(const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    return seal_found_in(file);
}

void verify_seal(const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    const std::string seal = seal_found_in(file);
    if (seal.empty() && has_remains_of_seal(file)) {
        throw std::runtime_error("the checksum at its end is lost");
    }
    if (!seal.empty() && seal != seal_due_to(file, length_of(file) - seal_size)) {
        throw std::runtime_error("its bytes have changed since bvsweep wrote it");
    }
}

}  // namespace bvsweep
