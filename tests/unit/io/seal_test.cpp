#include "bvsweep/io/seal.hpp"

#include "catch.hpp"
#include "scratch_folder.hpp"

using namespace bvsweep;

TEST_CASE("a seal holds the standard CRC-32, and no bit before it can change unnoticed") {
    const ScratchFolder folder;
    const auto path = folder.path() / "file";
    const std::string text = "123456789";
    folder.write("file", text);
    CHECK(read_seal(path).empty());
    append_seal(path);
    const std::string seal = read_seal(path);
    CHECK(seal == "\nbvsweep crc32 cbf43926\n");
    CHECK_NOTHROW(verify_seal(path));
    for (std::size_t bit = 0; bit < 8 * text.size(); ++bit) {
        std::string flipped = text;
        flipped[bit / 8] = static_cast<char>(flipped[bit / 8] ^ (1 << bit % 8));
        folder.write("file", flipped + seal);
        CHECK_THROWS(verify_seal(path));
    }
}
