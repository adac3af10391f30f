#include "bvsweep/learn/knn/lanes/screen.hpp"

#include <bit>
#include <cmath>

#include "bvsweep/core/prefetch.hpp"

namespace bvsweep::BVSWEEP_PATH {

/// For some sites that lie side by side, in a shelf and in a panel.
void Screen::load_few(const double* values, std::size_t first, Floats* out) {
    const std::size_t count = std::min(float_lanes, sites_ - first);
    std::array<double, float_lanes> norms{};
    constexpr std::size_t stretch = 32;  // axes that stay in the nearest cache for their second use
    for (std::size_t begin = 0; begin < dimension_; begin += stretch) {
        const std::size_t end = std::min(dimension_, begin + stretch);
        for (std::size_t axis = begin; axis < end; ++axis) {
            const double centre = centre_[axis];
            _Pragma("GCC unroll 1") for (std::size_t i = 0; i < float_lanes; ++i) {
                const double value = values[axis * Sites::shelf_size + i] - centre;
                const double low = value < farthest ? value : farthest;
                floats(out + axis * panel)[i] =
                    static_cast<float>(low > -farthest ? low : -farthest);
                norms[i] += value * value;
            }
        }
        for (std::size_t i = 0; i < count; ++i) {
            double* const own = doubles(&exact_[(first + i) * query_.size()]);
            _Pragma("GCC unroll 4") for (std::size_t axis = begin; axis < end; ++axis) {
                own[axis] = values[axis * Sites::shelf_size + i];
            }
        }
    }
    for (std::size_t i = 0; i < count; ++i) {
        floats(norms_.data())[first + i] = static_cast<float>(norms[i]);
        double* const own = doubles(&exact_[(first + i) * query_.size()]);
        std::fill(own + dimension_, own + query_.size() * lane_count, 0.0);
    }
}

void Screen::load(const Sites& sites) {
    constexpr std::size_t width = panel * float_lanes;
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
    norms_.assign(divide_up(sites_, width) * panel, Floats(HUGE_VALF));
    panels_.resize(norms_.size() * dimension_);
    for (std::size_t first = 0; first < norms_.size() * float_lanes; first += float_lanes) {
        Floats* const out =
            &panels_[first / width * panel * dimension_ + first % width / float_lanes];
        if (first < sites_) {
            load_few(sites.coordinates_of(first), first, out);
        }
        for (std::size_t axis = 0; first >= sites_ && axis < dimension_; ++axis) {
            out[axis * panel] = Floats(0.0F);
        }
    }
    together_ = team_size * std::clamp<std::size_t>(dimension_ / (4 * team_size), 1, 5);
    factors_.resize(dimension_ * together_);
    rough_.resize(together_ * norms_.size());
}

void Screen::multiply(const Inputs& queries, std::size_t first_query) {
    constexpr std::size_t together = lane_count >= 8 ? 8 : 4;
    const std::size_t count =
        std::min(together_, divide_up(queries.count - first_query, team_size) * team_size);
    for (std::size_t axis = 0; axis < dimension_; ++axis) {
        for (std::size_t query = 0; query < count; ++query) {
            const double value =
                queries.column(axis)[std::min(first_query + query, queries.count - 1)];
            factors_[(query / together * dimension_ + axis) * together + query % together] =
                static_cast<float>(-2 * std::clamp(value - centre_[axis], -farthest, farthest));
        }
    }
    const std::size_t vectors = norms_.size();
    for (std::size_t first = 0; first < vectors; first += panel) {
        for (std::size_t query = 0; query < count; query += together) {
            std::array<Floats, together * panel> sums;
            for_each_index<together * panel>(
                [&](std::size_t i) { sums[i] = norms_[first + i % panel]; });
            const Floats* sites = panels_.data() + first * dimension_;
            const float* factors = factors_.data() + query * dimension_;
            for (std::size_t left = dimension_; left > 0;
                 --left, sites += panel, factors += together) {
                for_each_index<together * panel>([&](std::size_t i) {
                    sums[i] = xsimd::fma(Floats(factors[i / panel]), sites[i % panel], sums[i]);
                });
            }
            Floats* const out = rough_.data() + query * vectors + first;
            for_each_index<together * panel>(
                [&](std::size_t i) { out[i / panel * vectors + i % panel] = sums[i]; });
        }
    }
}

/// The least of each of some groups of sites are as many different sites, and seldom far ones.
float Screen::bound_on_nearest(const Floats* rough, std::size_t wanted) {
    const std::size_t groups = std::min(norms_.size(), divide_up(4 * wanted, float_lanes));
    minima_.assign(rough, rough + groups);
    for (std::size_t first = groups; first < norms_.size(); first += groups) {
        for (std::size_t i = 0, count = std::min(groups, norms_.size() - first); i < count; ++i) {
            minima_[i] = xsimd::min(minima_[i], rough[first + i]);
        }
    }
    auto* const values = floats(minima_.data());
    std::nth_element(values, values + wanted - 1, values + groups * float_lanes);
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
        const Floats* const rough = rough_.data() + (first % together_ + query) * norms_.size();
        const double slack = 3 * error * norm + 1e-30;
        const double nearest = (bound_on_nearest(rough, wanted) + norm + slack) / (1 - 2 * error);
        const double reach = std::sqrt(nearest) + 4 * rounding[query];
        const double most = reach * reach * (1 + 3 * error) + slack - norm;
        const float limit = norm < farthest * farthest ? static_cast<float>(most)
                                                       : std::numeric_limits<float>::max();
        for (std::size_t vector = 0; vector < norms_.size(); ++vector) {
            if (xsimd::any(rough[vector] <= Floats(limit))) {
                const auto* const values = reinterpret_cast<const float*>(rough + vector);
                std::uint32_t near = 0;
                for (std::size_t lane = 0; lane < float_lanes; ++lane) {
                    near |= static_cast<std::uint32_t>(values[lane] <= limit) << lane;
                }
                for (; near != 0; near &= near - 1) {
                    candidates_.push_back(static_cast<std::uint32_t>(vector * float_lanes) +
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
