#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>

#include <array>

#include "bvsweep/core/text.hpp"
#include "bvsweep/study/limits.hpp"
#include "bvsweep/table/table.hpp"

namespace bvsweep {

std::string sha256(std::string_view bytes) {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
    return fmt::format("{:02x}", fmt::join(digest, ""));
}

LoadedTables load_tables(const TableRequest& request, const Poll& poll) {
    std::string bytes = read_file(request.file, limits::table_bytes);
    std::string checksum = sha256(bytes);
    std::optional<std::string> test_bytes;
    if (!request.test_file.empty()) {
        poll();
        test_bytes = read_file(request.test_file, limits::table_bytes);
        checksum += " " + sha256(*test_bytes);
    }
    poll();
    LoadedTables tables = parse_tables(std::move(bytes), std::move(test_bytes), request, poll);
    tables.checksum = std::move(checksum);
    return tables;
}

}  // namespace bvsweep
