#include "bvsweep/sweep/schedule.hpp"

#include <algorithm>
#include <cmath>

namespace bvsweep {

IndexRange units_in_share(const std::vector<double>& tile_costs, std::size_t blocks,
                          Interval share) {
    std::vector<double> middles;
    double total = 0;
    for (const double cost : tile_costs) {
        middles.push_back(total + cost / 2);
        total += cost;
    }
    const auto first_unit_from = [&](double fraction) {
        const double position = fraction * static_cast<double>(blocks);
        const double block = std::floor(position);
        const auto tile =
            std::lower_bound(middles.begin(), middles.end(), (position - block) * total);
        return static_cast<std::size_t>(block) * tile_costs.size() +
               static_cast<std::size_t>(tile - middles.begin());
    };
    return {first_unit_from(share.low), first_unit_from(share.high)};
}

std::size_t blocks_in_round(const RoundOutlook& outlook, std::size_t blocks_left) {
    constexpr double units_for_balance = 32;
    const auto ranks = static_cast<double>(outlook.ranks);
    const auto tiles = static_cast<double>(outlook.tiles);
    const double usual =
        std::clamp(2 * outlook.seconds_so_far, 0.02, 0.5) * outlook.blocks_per_second;
    const double balanced = outlook.seconds_so_far > 0 ? units_for_balance * ranks / tiles : 0;
    const double wanted =
        std::min(std::max(usual, balanced), outlook.longest * outlook.blocks_per_second);
    // A whole number of units for each rank, and at least one.
    const double per_rank = std::max(1.0, std::floor(wanted * tiles / ranks));
    const double blocks = std::ceil(per_rank * ranks / tiles);
    return static_cast<std::size_t>(std::min(blocks, static_cast<double>(blocks_left)));
}

}  // namespace bvsweep
