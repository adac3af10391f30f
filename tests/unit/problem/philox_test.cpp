#include "bvsweep/problem/philox.hpp"

#include <vector>

#include "bvsweep/problem/random.hpp"
#include "bvsweep/vector/path.hpp"
#include "catch.hpp"

using namespace bvsweep;

TEST_CASE("Philox gives the answers of Random123, its authors' library") {
    CHECK(philox({0, 0, 0, 0}, {0, 0}) == PhiloxBlock{0x16554D9ECA36314C, 0xDB20FE9D672D0FDC,
                                                      0xD7E772CEE186176B, 0x7E68B68AEC7BA23B});

    constexpr std::uint64_t ones = ~std::uint64_t{0};
    CHECK(philox({ones, ones, ones, ones}, {ones, ones}) ==
          PhiloxBlock{0x87B092C3013FE90B, 0x438C3C67BE8D0224, 0x9CC7D7C69CD777B6,
                      0xA09CAEBF594F0BA0});

    CHECK(philox({0x243F6A8885A308D3, 0x13198A2E03707344, 0xA4093822299F31D0, 0x082EFA98EC4E6C89},
                 {0x452821E638D01377, 0xBE5466CF34E90C6C}) ==
          PhiloxBlock{0xA528F45403E61D95, 0x38C72DBD566E9788, 0xA5A1610E72FD18B5,
                      0x57BD43B5E52B7FE6});
}

TEST_CASE("every vector path draws what the scalar code does") {
    const std::size_t count = GENERATE(2U, 7U, 24U, 46U);
    for (const VectorPath& path : available_paths()) {
        CAPTURE(path.name, count);
        const Draws draws{Purpose::noise, 3, 0xFFFFFFFE, path.lanes, 0x400000000, count};
        Random scalar(0xFEDCBA9876543210, scalar_math());
        Random vector(0xFEDCBA9876543210, path.math);
        std::vector<double> expected(count * path.lanes);
        std::vector<double> found(expected.size());
        scalar.uniform(draws, expected.data());
        vector.uniform(draws, found.data());
        REQUIRE(found == expected);
        scalar.normal(draws, expected.data());
        vector.normal(draws, found.data());
        for (std::size_t i = 0; i < found.size(); ++i) {
            REQUIRE_THAT(found[i], WithinRel(expected[i], 2e-15));
        }
    }
}
