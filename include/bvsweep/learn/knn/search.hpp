#pragma once

#include <memory>
#include <span>

#include "bvsweep/learn/knn/sites.hpp"
#include "bvsweep/vector/path.hpp"

namespace bvsweep {

/// Finds the training rows nearest to some queries, and averages their targets.
class NeighbourSearch {
public:
    virtual ~NeighbourSearch() = default;

    /// Comes before `average` on new sites. A screen needs them in one box.
    virtual void load(const Sites& sites, bool screens) = 0;

    /// Writes the mean target of the `ks[k]` rows nearest to each query to `out[k * stride +
    /// output * stride / outputs + query]`. Rows at equal distances each count with the mean of
    /// their targets. `ks` ascends, from 1 to at most the number of rows. It is quickest if
    /// consecutive queries lie close together.
    virtual void average(const Sites& sites, const Inputs& queries, std::span<const std::size_t> ks,
                         double* out, std::size_t stride, Pacer& pacer) = 0;
};

BVSWEEP_ON_EVERY_PATH(std::unique_ptr<NeighbourSearch> make_neighbour_search())

}  // namespace bvsweep
