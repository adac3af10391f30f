#include "bvsweep/learn/knn/lanes/screen.hpp"

#include <bit>
#include <cmath>

#include "bvsweep/core/prefetch.hpp"

namespace bvsweep::BVSWEEP_PATH {

void Screen::load(const Sites& sites) {
    constexpr std::size_t width = panel * Singles::size;
    sites_ = sites.size();
    dimension_ = sites.dimension;
    centre_.resize(dimension_);
    for (std::size_t axis = 0; axis < dimension_; ++axis) {  // any point among the sites will do
        constexpr std::size_t some = 32;
        double sum = 0;
        for (std::size_t i = 0; i < some; ++i) {
            sum += sites.coordinates_of(i * sites_ / some)[axis * Sites::shelf_size];
        }
        centre_[axis] = sum / some;
    }
    query_.assign(divide_up(dimension_, lane_count), Lanes(0.0));
    exact_.resize(sites_ * query_.size());
    norms_.assign(divide_up(sites_, width) * panel, Singles(HUGE_VALF));
    panels_.assign(norms_.size() * dimension_, Singles(0.0F));
    // A few sites at a time, which lie side by side in a shelf and in a panel.
    constexpr std::size_t few = Singles::size;
    for (std::size_t first = 0; first < sites_; first += few) {
        const double* const values = sites.coordinates_of(first);
        float* const out = reinterpret_cast<float*>(panels_.data()) +
                           first / width * width * dimension_ + first % width;
        std::array<double, few> norms{};
        for (std::size_t axis = 0; axis < dimension_; ++axis) {
            _Pragma("GCC unroll 1") for (std::size_t i = 0; i < few; ++i) {
                const double value = values[axis * Sites::shelf_size + i] - centre_[axis];
                out[axis * width + i] = static_cast<float>(std::clamp(value, -farthest, farthest));
                norms[i] += value * value;
            }
        }
        for (std::size_t i = 0; i < std::min(few, sites_ - first); ++i) {
            reinterpret_cast<float*>(norms_.data())[first + i] = static_cast<float>(norms[i]);
            Lanes* const own = exact_.data() + (first + i) * query_.size();
            std::fill_n(own + dimension_ / lane_count, query_.size() - dimension_ / lane_count,
                        Lanes(0.0));
            for (std::size_t axis = 0; axis < dimension_; ++axis) {
                doubles(own)[axis] = values[axis * Sites::shelf_size + i];
            }
        }
    }
    together_ = team_size * std::clamp<std::size_t>(dimension_ / (4 * team_size), 1, 5);
    factors_.resize(dimension_ * together_);
    rough_.resize(together_ * norms_.size());
}

void Screen::multiply(const Inputs& queries, std::size_t first_query) {
    const std::size_t count =
        std::min(together_, divide_up(queries.count - first_query, team_size) * team_size);
    for (std::size_t axis = 0; axis < dimension_; ++axis) {
        for (std::size_t query = 0; query < count; ++query) {
            const double value =
                queries.column(axis)[std::min(first_query + query, queries.count - 1)];
            factors_[axis * count + query] =
                static_cast<float>(-2 * std::clamp(value - centre_[axis], -farthest, farthest));
        }
    }
    constexpr std::size_t together = lane_count >= 8 ? 8 : 4;
    const std::size_t vectors = norms_.size();
    for (std::size_t first = 0; first < vectors; first += panel) {
        for (std::size_t query = 0; query < count; query += together) {
            std::array<Singles, together * panel> sums;
            for_each_index<together * panel>(
                [&](std::size_t i) { sums[i] = norms_[first + i % panel]; });
            const Singles* sites = panels_.data() + first * dimension_;
            const float* factors = factors_.data() + query;
            for (std::size_t left = dimension_; left > 0;
                 --left, sites += panel, factors += count) {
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
void Screen::select(const Inputs& queries, std::size_t first, std::size_t wanted,
                    const PerQuery& rounding, Shortlist& shortlist) {
    const double error = 1.2e-7 * as_double(dimension_ + 8);
    if (first % together_ == 0) {
        multiply(queries, first);
    }
    for (std::size_t query = 0; query < team_size; ++query) {
        double norm = 0;
        for (std::size_t axis = 0; axis < dimension_; ++axis) {
            const double value = queries.column(axis)[std::min(first + query, queries.count - 1)];
            doubles(query_.data())[axis] = value;
            norm += (value - centre_[axis]) * (value - centre_[axis]);
        }
        const Singles* const rough = rough_.data() + (first % together_ + query) * norms_.size();
        const double slack = 3 * error * norm + 1e-30;
        const double nearest = (bound_on_nearest(rough, wanted) + norm + slack) / (1 - 2 * error);
        const double reach = std::sqrt(nearest) + 4 * rounding[query];
        const double most = reach * reach * (1 + 3 * error) + slack - norm;
        const float limit = norm < farthest * farthest ? static_cast<float>(most)
                                                       : std::numeric_limits<float>::max();
        for (std::size_t vector = 0; vector < norms_.size(); ++vector) {
            if (xsimd::any(rough[vector] <= Singles(limit))) {
                const auto* const values = reinterpret_cast<const float*>(rough + vector);
                std::uint32_t near = 0;
                for (std::size_t lane = 0; lane < Singles::size; ++lane) {
                    near |= static_cast<std::uint32_t>(values[lane] <= limit) << lane;
                }
                for (; near != 0; near &= near - 1) {
                    candidates_.push_back(static_cast<std::uint32_t>(vector * Singles::size) +
                                          static_cast<std::uint32_t>(std::countr_zero(near)));
                    prefetch_line(exact_.data() + candidates_.back() * query_.size());
                }
            }
        }
        for (const std::uint32_t site : candidates_) {
            shortlist.add_screened(query, site, distance_to(site));
        }
        candidates_.clear();
    }
}

}  // namespace bvsweep::BVSWEEP_PATH
