#include "bvsweep/vector/path.hpp"

#include <algorithm>
#include <cstdlib>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/study/values.hpp"

namespace bvsweep {

// Not one instruction of a path may run before the processor is known to have it.
BVSWEEP_ON_EVERY_PATH(const ArrayMath& lane_math())

const std::vector<VectorPath>& available_paths() {
    static const std::vector<VectorPath> available = [] {
        std::vector<VectorPath> paths{{"baseline", 0, 2, baseline::lane_math()}};
#ifdef __x86_64__
        if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
            paths.push_back({"avx2", 1, 4, avx2::lane_math()});
            if (__builtin_cpu_supports("avx512f")) {
                paths.push_back({"avx512", 2, 8, avx512::lane_math()});
            }
        }
#endif
        return paths;
    }();
    return available;
}

std::size_t choose_path(std::string_view preferred) {
    std::vector<std::string_view> names;
    for (const VectorPath& path : available_paths()) {
        names.push_back(path.name);
    }
    const char* const asked = std::getenv("BVSWEEP_ISA");
    if (asked == nullptr || trim(asked).empty()) {
        return static_cast<std::size_t>(std::find(names.begin(), names.end() - 1, preferred) -
                                        names.begin());
    }
    try {
        return parse_choice(asked, names);
    } catch (const InputError& error) {
        throw InputError(
            std::string("BVSWEEP_ISA must name a vector path that this processor has: ") +
            error.what());
    }
}

}  // namespace bvsweep
