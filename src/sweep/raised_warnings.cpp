#include "bvsweep/sweep/raised_warnings.hpp"

#include <utility>

#include "bvsweep/parallel/gather.hpp"

namespace bvsweep {

void gather_raised_warnings(const World& world, const Study& study, State& state) {
    for (Warnings* const warnings : {&state.body_warnings, &state.remainder_warnings}) {
        const std::string own = format_warning_records(std::exchange(*warnings, {}));
        for (const auto& part : gather_on_root(world, std::vector(own.begin(), own.end()))) {
            add_warnings(*warnings,
                         parse_warning_records({part.data(), part.size()}, study.grid.size()));
        }
    }
}

}  // namespace bvsweep
