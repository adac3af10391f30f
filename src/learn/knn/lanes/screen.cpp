#include "bvsweep/learn/knn/lanes/screen.hpp"

#include <bit>
#include <cmath>

namespace bvsweep::BVSWEEP_PATH {

void Screen::load(const Sites& sites) {
    constexpr std::size_t width = panel * Singles::size;
    sites_ = sites.size();
    dimension_ = sites.dimension;
    centre_.assign(dimension_, 0);
    query_.assign(divide_up(dimension_, lane_count), Lanes(0.0));
    exact_.assign(sites_ * query_.size(), Lanes(0.0));
    for (std::size_t site = 0; site < sites_; ++site) {
        double* const own = doubles(exact_.data() + site * query_.size());
        for (std::size_t axis = 0; axis < dimension_; ++axis) {
            own[axis] = sites.coordinates_of(site)[axis * Sites::shelf_size];
            centre_[axis] += own[axis] / as_double(sites_);
        }
    }
    norms_.assign(divide_up(sites_, width) * panel, Singles(HUGE_VALF));
    panels_.assign(norms_.size() * dimension_, Singles(0.0F));
    for (std::size_t site = 0; site < sites_; ++site) {
        const double* const own = doubles(exact_.data() + site * query_.size());
        float* const out = reinterpret_cast<float*>(panels_.data()) +
                           site / width * width * dimension_ + site % width;
        double norm = 0;
        for (std::size_t axis = 0; axis < dimension_; ++axis) {
            const double value = own[axis] - centre_[axis];
            out[axis * width] = static_cast<float>(value);
            norm += value * value;
        }
        reinterpret_cast<float*>(norms_.data())[site] = static_cast<float>(norm);
    }
    factors_.resize(dimension_ * team_size);
    rough_.resize(team_size * norms_.size());
}

void Screen::multiply() {
    constexpr std::size_t together = lane_count >= 8 ? 8 : 4;
    const std::size_t vectors = norms_.size();
    for (std::size_t first = 0; first < vectors; first += panel) {
        for (std::size_t query = 0; query < team_size; query += together) {
            std::array<Singles, together * panel> sums;
            for_each_index<together * panel>(
                [&](std::size_t i) { sums[i] = norms_[first + i % panel]; });
            const Singles* sites = panels_.data() + first * dimension_;
            const float* factors = factors_.data() + query;
            for (std::size_t left = dimension_; left > 0;
                 --left, sites += panel, factors += team_size) {
                for_each_index<together * panel>([&](std::size_t i) {
                    sums[i] = xsimd::fma(Singles(factors[i / panel]), sites[i % panel], sums[i]);
                });
            }
            Singles* const out = rough_.data() + query * vectors + first;
            for_each_index<together * panel>(
                [&](std::size_t i) { out[i / panel * vectors + i % panel] = sums[i]; });
        }
    }
}

/// The least of each of some groups of sites are as many different sites, and seldom far ones.
float Screen::bound_on_nearest(const Singles* rough, std::size_t wanted) {
    const std::size_t groups = std::min(norms_.size(), divide_up(4 * wanted, Singles::size));
    minima_.assign(rough, rough + groups);
    for (std::size_t first = groups; first < norms_.size(); first += groups) {
        for (std::size_t i = 0, count = std::min(groups, norms_.size() - first); i < count; ++i) {
            minima_[i] = xsimd::min(minima_[i], rough[first + i]);
        }
    }
    auto* const values = reinterpret_cast<float*>(minima_.data());
    std::nth_element(values, values + wanted - 1, values + groups * Singles::size);
    return values[wanted - 1];
}

double Screen::distance_to(std::size_t site) const {
    const Lanes* const own = exact_.data() + site * query_.size();
    return sum_of_lanes(sum_in_chains(query_.size(), [&](std::size_t i, Lanes sum) {
        return xsimd::fma(own[i] - query_[i], own[i] - query_[i], sum);
    }));
}

// A rough squared distance is within ε (|q|² + |s|²) of the true d², and |s|² ≤ 2|q|² + 2d².
void Screen::select(std::span<const PerQuery> team, std::size_t wanted, const PerQuery& rounding,
                    Shortlist& shortlist) {
    constexpr double farthest = 1e12;  // beyond which all sites are measured
    const double error = 1.2e-7 * as_double(dimension_ + 8);
    std::array<double, team_size> norms{};
    for (std::size_t i = 0; i < factors_.size(); ++i) {
        const double value = team[i / team_size][i % team_size] - centre_[i / team_size];
        factors_[i] = static_cast<float>(-2 * std::clamp(value, -farthest, farthest));
        norms[i % team_size] += value * value;
    }
    multiply();
    for (std::size_t query = 0; query < team_size; ++query) {
        for (std::size_t axis = 0; axis < dimension_; ++axis) {
            doubles(query_.data())[axis] = team[axis][query];
        }
        const Singles* const rough = rough_.data() + query * norms_.size();
        const double slack = 3 * error * norms[query] + 1e-30;
        const double nearest =
            (bound_on_nearest(rough, wanted) + norms[query] + slack) / (1 - 2 * error);
        const double reach = std::sqrt(nearest) + 4 * rounding[query];
        const double most = reach * reach * (1 + 3 * error) + slack - norms[query];
        const float limit = norms[query] < farthest * farthest ? static_cast<float>(most)
                                                               : std::numeric_limits<float>::max();
        for (std::size_t vector = 0; vector < norms_.size(); ++vector) {
            if (xsimd::any(rough[vector] <= Singles(limit))) {
                const auto* const values = reinterpret_cast<const float*>(rough + vector);
                std::uint32_t near = 0;
                for (std::size_t lane = 0; lane < Singles::size; ++lane) {
                    near |= static_cast<std::uint32_t>(values[lane] <= limit) << lane;
                }
                for (; near != 0; near &= near - 1) {
                    const std::size_t site =
                        vector * Singles::size + static_cast<std::size_t>(std::countr_zero(near));
                    shortlist.add_screened(query, site, distance_to(site));
                }
            }
        }
    }
}

}  // namespace bvsweep::BVSWEEP_PATH
