#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "bvsweep/basis/basis.hpp"
#include "bvsweep/problem/problem.hpp"
#include "bvsweep/stats/cell_layout.hpp"

namespace bvsweep {

/// Cells that are fitted together from one design matrix: some K and λ at one n, with every
/// intercept and σ.
struct Tile {
    std::size_t n = 0;  ///< position on the axis, as are the ranges
    IndexRange ks;
    IndexRange lambdas;

    /// At least as many features as samples, so the n × n dual system is the smaller one.
    bool wide = false;
    /// Tridiagonalise at each K, which makes λ cheap, rather than factorise at each λ, which
    /// makes K cheap.
    bool spectral = false;

    std::shared_ptr<const Basis> basis;  ///< of the largest K
    /// Its features at the study's chosen points, `[feature][point]`.
    std::shared_ptr<const std::vector<double>> point_features;

    double cost = 0;   ///< estimated multiply-adds for one trial
    double bytes = 0;  ///< working memory for one trial
};

/// The tiles have no bases yet, so that those of a study too large to run are still cheap.
std::vector<Tile> cut_into_tiles(const Study& study, std::size_t dimension);
void attach_bases(std::vector<Tile>& tiles, const Problem& problem);

Blocking choose_blocking(const Study& study, const std::vector<Tile>& tiles);

}  // namespace bvsweep
