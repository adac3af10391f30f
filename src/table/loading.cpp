#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>

#include <array>

#include "bvsweep/core/text.hpp"
#include "bvsweep/study/limits.hpp"
#include "bvsweep/table/decoding.hpp"
#include "bvsweep/table/table.hpp"

namespace bvsweep {

std::string sha256(std::string_view bytes) {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
    return fmt::format("{:02x}", fmt::join(digest, ""));
}

LoadedTables load_tables(const TableRequest& request, const Poll& poll) {
    // The checksum is of the unzipped bytes, since gzip stores the time at which it ran.
    const auto contents = [&](const std::filesystem::path& file) {
        std::string bytes = read_file(file, limits::table_bytes);
        try {
            return unzipped(std::move(bytes), poll);
        } catch (const InputError& error) {
            throw InputError(fmt::format("{}: {}", file.string(), error.what()));
        }
    };
    std::string bytes = contents(request.file);
    std::string checksum = sha256(bytes);
    std::optional<std::string> test_bytes;
    if (!request.test_file.empty()) {
        poll();
        test_bytes = contents(request.test_file);
        checksum += " " + sha256(*test_bytes);
    }
    poll();
    LoadedTables tables = parse_tables(std::move(bytes), std::move(test_bytes), request, poll);
    tables.checksum = std::move(checksum);
    return tables;
}

}  // namespace bvsweep
