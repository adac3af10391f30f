// Sorting doubles one query at a time would take most of a search. So the distances are rounded to
// integers and sorted for the whole team at once, and only a query whose order that leaves in
// doubt is sorted again, by its exact distances.
#include "bvsweep/learn/knn/lanes/shortlist.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace bvsweep::BVSWEEP_PATH {
namespace {

constexpr double least_reach = 1e-290;
constexpr std::size_t team_parts = team_size / lane_count;

/// How much farther a site may be, and still tie with one at `distance`.
template <class Number>
Number leeway(Number distance, Number rounding) {
    constexpr double of_the_arithmetic = 1e-12;
    return distance * of_the_arithmetic + (2.0 * xsimd::sqrt(distance) + rounding) * rounding;
}

}  // namespace

void Shortlist::reset(std::size_t wanted, const PerQuery& rounding) {
    rounding_ = rounding;
    wanted_ = wanted;
    has_reach_ = false;
    longest_ = 0;
    tighten_at_ = std::bit_ceil(wanted + 1);
}

void Shortlist::reserve(std::size_t slots) {
    if (distances_.size() < slots) {
        distances_.resize(slots);
        sites_.resize(slots);
    }
}

PerQuery* Shortlist::add_for_all(std::size_t first_site, std::size_t count) {
    const std::size_t first_slot = longest_;
    longest_ += count;
    lengths_.fill(longest_);
    reserve(longest_ + 3);
    SiteNumbers* const numbers = &sites_[first_slot];
    for (std::size_t i = 0; i < count; ++i) {
        SortKeys(static_cast<std::int32_t>(first_site + i)).store_unaligned(numbers[i].data());
    }
    return &distances_[first_slot];
}

void Shortlist::add(std::size_t query, std::size_t first_site, std::size_t count,
                    const double* distances) {
    const double reach = reach_[query];
    std::array<std::uint32_t, Sites::shelf_size> near;
    std::size_t found = 0;
    for (std::uint32_t i = 0; i < count; ++i) {
        near[found] = i;
        found += static_cast<std::size_t>(distances[i] <= reach);
    }
    std::size_t slot = lengths_[query];
    for (std::size_t i = 0; i < found; ++i, ++slot) {
        distances_[slot][query] = distances[near[i]];
        sites_[slot][query] = static_cast<std::int32_t>(first_site + near[i]);
    }
    lengths_[query] = slot;
    longest_ = std::max(longest_, slot);
}

void Shortlist::add_screened(std::size_t query, std::size_t site, double distance) {
    if (!has_reach_) {
        has_reach_ = true;
        lengths_.fill(0);
        reach_.parts.fill(Lanes(least_reach));
    }
    const std::size_t slot = lengths_[query]++;
    longest_ = std::max(longest_, slot + 1);
    reserve(longest_);
    distances_[slot][query] = distance;
    sites_[slot][query] = static_cast<std::int32_t>(site);
    reach_[query] = std::max(reach_[query], distance + leeway(distance, rounding_[query]));
}

void Shortlist::make_room() {
    if (longest_ >= tighten_at_) {
        tighten();
    }
    reserve(longest_ + Sites::shelf_size);
}

/// Sorts the keys of the nearest `wanted_ + 1` sites, and draws the reach in to fit.
void Shortlist::sort_keys() {
    const std::size_t slots = longest_;
    if (has_reach_) {
        for (std::size_t query = 0; query < team_size; ++query) {
            for (std::size_t slot = lengths_[query]; slot < slots; ++slot) {
                distances_[slot][query] = 1.5 * reach_[query];
            }
        }
    } else {
        Lanes low_farthest(least_reach);
        Lanes high_farthest(least_reach);
        for (std::size_t slot = 0; slot < slots; ++slot) {
            low_farthest = xsimd::max(low_farthest, distances_[slot].parts[0]);
            high_farthest = xsimd::max(high_farthest, distances_[slot].parts[1]);
        }
        reach_.parts = {low_farthest + leeway(low_farthest, rounding_.parts[0]),
                        high_farthest + leeway(high_farthest, rounding_.parts[1])};
    }
    const int bits = slot_bits_ = static_cast<int>(std::bit_width(slots - 1));
    PerQuery scale;
    for (std::size_t p = 0; p < team_parts; ++p) {
        scale.parts[p] = Lanes(static_cast<double>((1 << 30) >> bits)) / reach_.parts[p];
        const Lanes widest = leeway(reach_.parts[p], rounding_.parts[p]);
        tie_steps_.parts[p] = xsimd::floor(widest * scale.parts[p]) + 2.0;
    }
    keys_.resize(std::max(keys_.size(), slots));
    SortKeys* const keys = keys_.data();
    const PerQuery* const distances = distances_.data();
    for (std::size_t slot = 0; slot < slots; ++slot) {
        std::array<std::int32_t, team_size> steps;
#pragma GCC unroll 1  // unrolled, it would not be vectorised
        for (std::size_t query = 0; query < team_size; ++query) {
            steps[query] = static_cast<std::int32_t>(distances[slot][query] * scale[query]);
        }
        keys[slot] = (SortKeys::load_unaligned(steps.data()) << bits) |
                     SortKeys(static_cast<std::int32_t>(slot));
    }
    sort_smallest(keys_, slots, wanted_ + 1);

    // One step makes up for the rounding down, and the others take in the ties.
    std::array<std::int32_t, team_size> last;
    (keys_[wanted_ - 1] >> bits).store_unaligned(last.data());
    for (std::size_t query = 0; query < team_size; ++query) {
        reach_[query] = std::clamp((last[query] + tie_steps_[query]) / scale[query], least_reach,
                                   reach_[query]);
    }
    has_reach_ = true;
}

void Shortlist::tighten() {
    sort_keys();
    longest_ = 0;
    for (std::size_t query = 0; query < team_size; ++query) {
        const double reach = reach_[query];
        std::size_t kept = 0;
        for (std::size_t slot = 0, length = lengths_[query]; slot < length; ++slot) {
            const double distance = distances_[slot][query];
            distances_[kept][query] = distance;
            sites_[kept][query] = sites_[slot][query];
            kept += static_cast<std::size_t>(distance <= reach);
        }
        lengths_[query] = kept;
        longest_ = std::max(longest_, kept);
    }
    tighten_at_ = 2 * longest_ + 8;
}

std::size_t Shortlist::slot_at(std::size_t rank, std::size_t query) const {
    std::uint32_t key = 0;
    std::memcpy(&key, reinterpret_cast<const char*>(&keys_[rank]) + query * sizeof key, sizeof key);
    return key & ((1U << slot_bits_) - 1);
}

void Shortlist::finish() {
    sort_keys();
    SortKeys closest(1 << 30);
    for (std::size_t rank = 0; rank < wanted_; ++rank) {
        closest =
            xsimd::min(closest, (keys_[rank + 1] >> slot_bits_) - (keys_[rank] >> slot_bits_));
    }
    closest.store_unaligned(least_gaps_.data());
}

void Shortlist::rank_targets(const Sites& sites, std::size_t output, std::size_t rows,
                             PerQuery* out) {
    const double* const targets = &sites.targets[output * sites.size()];
    for (std::size_t query = 0; query < team_size; ++query) {
        if (least_gaps_[query] < tie_steps_[query]) {
            rank_exactly(sites, targets, query, rows, out);
        } else if (!sites.has_copies) {
            for (std::size_t rank = 0; rank < rows; ++rank) {
                out[rank][query] = targets[sites_[slot_at(rank, query)][query]];
            }
        } else {
            for (std::size_t rank = 0, row = 0; row < rows; ++rank) {
                const std::uint32_t site = sites_[slot_at(rank, query)][query];
                const double target = targets[site];
                const std::size_t end = std::min(rows, row + sites.copies[site]);
                do {  // four at a time, which nearly always is once
                    for (std::size_t i = 0; i < 4; ++i) {
                        out[row++][query] = target;
                    }
                } while (row < end);
                row = end;
            }
        }
    }
}

void Shortlist::rank_exactly(const Sites& sites, const double* targets, std::size_t query,
                             std::size_t rows, PerQuery* out) {
    exact_.resize(lengths_[query]);
    std::size_t count = 0;
    for (std::size_t slot = 0; slot < exact_.size(); ++slot) {
        exact_[count] = {distances_[slot][query], sites_[slot][query]};
        count += static_cast<std::size_t>(distances_[slot][query] <= reach_[query]);
    }
    std::sort(exact_.data(), exact_.data() + count,
              [](const auto& a, const auto& b) { return a.first < b.first; });
    for (std::size_t next = 0, row = 0; row < rows;) {
        const double limit = exact_[next].first + leeway(exact_[next].first, rounding_[query]);
        const double origin = targets[exact_[next].second];
        std::size_t tied = 0;
        double sum = 0;
        for (; next < count && exact_[next].first <= limit; ++next) {
            const std::uint32_t site = exact_[next].second;
            tied += sites.copies[site];
            sum += sites.copies[site] * (targets[site] - origin);
        }
        const double mean = origin + sum / static_cast<double>(tied);
        for (const std::size_t end = std::min(rows, row + tied); row < end; ++row) {
            out[row][query] = mean;
        }
    }
}

}  // namespace bvsweep::BVSWEEP_PATH
