#pragma once

#include <vector>

#include "bvsweep/learn/knn/lanes/shortlist.hpp"
#include "bvsweep/vector/floats.hpp"

namespace bvsweep::BVSWEEP_PATH {

/// With many inputs a tree spares nothing. A matrix product in single precision then rules out all
/// but a few sites for each query, allowing for its own rounding, and those are measured exactly.
class Screen {
public:
    void load(const Sites& sites);

    /// Fills a shortlist that has just been reset, for the team of the `queries` from `first` on.
    /// The teams must come in turn.
    void select(const Inputs& queries, std::size_t first, std::size_t wanted,
                const PerQuery& rounding, Shortlist& shortlist);

private:
    static constexpr std::size_t panel = 3;   ///< vectors of sites that are multiplied together
    static constexpr double farthest = 1e12;  ///< for a query beyond this, all sites are measured

    void load_few(const double* values, std::size_t first, Floats* out);
    void multiply(const Inputs& queries, std::size_t first);
    [[nodiscard]] float bound_on_nearest(const Floats* rough, std::size_t wanted);
    [[nodiscard]] double distance_to(std::size_t site) const;

    std::size_t sites_ = 0;
    std::size_t dimension_ = 0;
    std::size_t together_ = 0;  ///< queries that share a pass over the sites
    std::vector<double> centre_;
    LaneVector exact_;            ///< `[site][axis]`
    LaneVector query_;            ///< the one in hand, likewise
    FloatsVector panels_;         ///< `[panel][axis][vector]`, from the centre
    FloatsVector norms_;          ///< squared; infinite in the padding
    std::vector<float> factors_;  ///< `[group][axis][query]`: −2 times the queries, from the centre
    FloatsVector rough_;          ///< `[query][site]`: the squared distance, less the query's norm
    FloatsVector minima_;
    std::vector<std::uint32_t> candidates_;
};

}  // namespace bvsweep::BVSWEEP_PATH
