#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "bvsweep/learn/knn/lanes/sorting_network.hpp"
#include "bvsweep/learn/knn/sites.hpp"
#include "bvsweep/vector/lanes.hpp"

namespace bvsweep::BVSWEEP_PATH {

/// Queries are searched for in teams, one to each lane of the sorting network.
constexpr std::size_t team_size = SortKeys::size;

/// A number for each query of a team.
struct PerQuery {
    std::array<Lanes, team_size / lane_count> parts;

    double& operator[](std::size_t query) { return doubles(parts.data())[query]; }
    double operator[](std::size_t query) const { return doubles(parts.data())[query]; }
};

/// For each query of a team, the sites met so far that may be among its nearest.
/// All distances here are squared.
class Shortlist {
public:
    /// Starts a search for the `wanted` nearest sites, and for all that tie with them to within
    /// `rounding`, which is not squared.
    void reset(std::size_t wanted, const PerQuery& rounding);

    /// Until it holds enough sites, the list takes every site for every query.
    [[nodiscard]] bool takes_all() const { return !has_reach_; }
    /// Adds sites for all queries. The caller writes their distances, and may write three more.
    PerQuery* add_for_all(std::size_t first_site, std::size_t count);

    /// After that, no site that is farther than this matters.
    [[nodiscard]] const PerQuery& reach() const { return reach_; }
    /// Adds those of a shelf's sites that are within the query's reach.
    void add(std::size_t query, std::size_t first_site, std::size_t count, const double* distances);

    /// In place of all that: adds a site, of a few that are known to include all that matter.
    void add_screened(std::size_t query, std::size_t site, double distance);

    /// Called before each box is added: draws the reach in, if the lists have grown enough.
    void make_room();

    /// Ends the search.
    void finish();
    /// After that: writes the targets of the nearest `rows` rows, nearest first, with their
    /// mean in place of the targets of rows at equal distances. `out` has room for `rows + 3`.
    void rank_targets(const Sites& sites, std::size_t output, std::size_t rows, PerQuery* out);

private:
    using SiteNumbers = std::array<std::int32_t, team_size>;

    void reserve(std::size_t slots);
    void sort_keys();
    void tighten();
    [[nodiscard]] std::size_t slot_at(std::size_t rank, std::size_t query) const;
    void rank_exactly(const Sites& sites, const double* targets, std::size_t query,
                      std::size_t rows, PerQuery* out);

    PerQuery reach_{};
    PerQuery tie_steps_{};  ///< keys that are fewer steps apart may be of tied sites
    PerQuery rounding_{};
    std::size_t wanted_ = 0;
    bool has_reach_ = false;
    std::array<std::size_t, team_size> lengths_{};
    std::array<std::int32_t, team_size> least_gaps_{};  ///< between the sorted keys, in steps
    std::size_t longest_ = 0;
    std::size_t tighten_at_ = 0;
    std::vector<PerQuery> distances_;  ///< by slot
    std::vector<SiteNumbers> sites_;   ///< by slot
    /// The distance, in whole steps of a small share of the reach, and then the slot's bits.
    std::vector<SortKeys> keys_;
    int slot_bits_ = 0;
    std::vector<std::pair<double, std::uint32_t>> exact_;
};

}  // namespace bvsweep::BVSWEEP_PATH
