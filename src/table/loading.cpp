#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>

#include <array>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/study/limits.hpp"
#include "bvsweep/table/table.hpp"

namespace bvsweep {
namespace {

Table load_table(const std::filesystem::path& path, const TableRequest& request,
                 LoadedTables& loaded) {
    const std::string bytes = read_file(path, limits::table_bytes);
    const std::string_view text = as_text(bytes, path.string());
    try {
        Table table = parse_table(text, request);
        loaded.checksum += (loaded.checksum.empty() ? "" : " ") + sha256(bytes);
        if (table.dropped_rows > 0) {
            loaded.warnings.push_back("dropped " + counted(table.dropped_rows, "incomplete row"));
        }
        return table;
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", path.string(), error.what()));
    }
}

}  // namespace

std::string sha256(std::string_view bytes) {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
    return fmt::format("{:02x}", fmt::join(digest, ""));
}

LoadedTables load_tables(const TableRequest& request) {
    LoadedTables loaded;
    Table table = load_table(request.file, request, loaded);
    loaded.feature_names = table.feature_names;
    loaded.rows = std::move(table.values);
    loaded.row_numbers = std::move(table.row_numbers);
    if (!request.test_file.empty()) {
        TableRequest same_columns = request;
        same_columns.features = table.feature_names;
        loaded.test_rows = load_table(request.test_file, same_columns, loaded).values;
    }
    return loaded;
}

}  // namespace bvsweep
