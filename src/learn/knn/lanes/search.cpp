#include "bvsweep/learn/knn/search.hpp"

#include <algorithm>
#include <limits>

#include "bvsweep/learn/knn/lanes/screen.hpp"

namespace bvsweep::BVSWEEP_PATH {
namespace {

/// Takes a team of queries through the k-d tree together, so that they share each load of a site.
/// Distances come from differences: |a|² + |b|² − 2a·b would cancel away from the origin.
class TeamSearch final : public NeighbourSearch {
public:
    void load(const Sites& sites, bool screens) override {
        screens_ = screens;
        if (screens) {
            screen_.load(sites);
        }
    }

    void average(const Sites& sites, const Inputs& queries, std::span<const std::size_t> ks,
                 double* out, std::size_t stride, Pacer& pacer) override {
        team_.resize(sites.dimension);
        ranked_.resize(ks.back() + 3);
        for (std::size_t first = 0; first < queries.count; first += team_size) {
            const std::size_t size = std::min(team_size, queries.count - first);
            for (std::size_t axis = 0; axis < sites.dimension; ++axis) {
                for (std::size_t query = 0; query < team_size; ++query) {
                    team_[axis][query] = queries.column(axis)[first + std::min(query, size - 1)];
                }
            }
            const std::size_t wanted = std::min(ks.back(), sites.size());
            const PerQuery doubt = rounding(sites);
            shortlist_.reset(wanted, doubt);
            if (screens_) {
                screen_.select(queries, first, wanted, doubt, shortlist_);
                pacer.advance(sites.size() * (sites.dimension + 4) / 2);
            } else {
                visit(sites, 0, pacer);
            }
            shortlist_.finish();
            for (std::size_t output = 0; output < sites.outputs; ++output) {
                shortlist_.rank_targets(sites, output, ks.back(), ranked_.data());
                write_means(ks, size, out + output * (stride / sites.outputs) + first, stride);
                pacer.advance(50 * ks.back());
            }
        }
    }

private:
    /// How far the rounding of the inputs can part two equal distances near each query. 2000.2 lies
    /// midway between 2000.1 and 2000.3, but their doubles do not.
    [[nodiscard]] PerQuery rounding(const Sites& sites) const {
        PerQuery sizes;
        for (std::size_t p = 0; p < sizes.parts.size(); ++p) {
            Lanes squares(0.0);
            for (const PerQuery& coordinate : team_) {
                squares = xsimd::fma(coordinate.parts[p], coordinate.parts[p], squares);
            }
            sizes.parts[p] =
                (xsimd::sqrt(squares) + sites.shift) * (2 * std::numeric_limits<double>::epsilon());
        }
        return sizes;
    }

    void visit(const Sites& sites, std::size_t index, Pacer& pacer) {
        const Sites::Box& box = sites.boxes[index];
        if (box.lower == 0) {
            shortlist_.make_room();
        }
        if (!shortlist_.takes_all()) {
            const PerQuery gaps = distances_to_box(sites, index);
            std::size_t askers = 0;
            std::array<std::size_t, team_size> asking;
            for (std::size_t query = 0; query < team_size; ++query) {
                asking[askers] = query;
                askers += static_cast<std::size_t>(gaps[query] <= shortlist_.reach()[query]);
            }
            if (askers == 0 || box.lower == 0) {
                for (std::size_t i = 0; i < askers; ++i) {
                    measure_for_one(sites, box, asking[i]);
                }
                pacer.advance((2 + 4 * askers) * sites.dimension);
                return;
            }
        } else if (box.lower == 0) {
            measure_for_all(sites, box);
            pacer.advance((box.end - box.begin) * (sites.dimension + 4));
            return;
        }
        const std::size_t nearer = team_[box.axis][team_size / 2] >= box.cut ? 1 : 0;
        visit(sites, box.lower + nearer, pacer);
        visit(sites, box.lower + 1 - nearer, pacer);
    }

    [[nodiscard]] PerQuery distances_to_box(const Sites& sites, std::size_t index) const {
        const double* const bounds = &sites.bounds[index * sites.dimension * 2];
        PerQuery sums;
        sums.parts.fill(Lanes(0.0));
        for (std::size_t axis = 0; axis < sites.dimension; ++axis) {
            const Lanes low(bounds[2 * axis]);
            const Lanes high(bounds[2 * axis + 1]);
            for (std::size_t p = 0; p < sums.parts.size(); ++p) {
                const Lanes own = team_[axis].parts[p];
                const Lanes gap = own - xsimd::min(xsimd::max(own, low), high);
                sums.parts[p] = xsimd::fma(gap, gap, sums.parts[p]);
            }
        }
        return sums;
    }

    /// One site to a lane. Most shelves turn out to have nothing within reach.
    void measure_for_one(const Sites& sites, const Sites::Box& box, std::size_t query) {
        constexpr std::size_t vectors = Sites::shelf_size / lane_count;
        const double* column = sites.coordinates_of(box.begin);
        std::array<Lanes, vectors> sums;
        sums.fill(Lanes(0.0));
        for (std::size_t axis = 0; axis < sites.dimension; ++axis, column += Sites::shelf_size) {
            const Lanes own(team_[axis][query]);
#pragma GCC unroll 16
            for (std::size_t v = 0; v < vectors; ++v) {
                const Lanes gap = own - Lanes::load_unaligned(column + v * lane_count);
                sums[v] = xsimd::fma(gap, gap, sums[v]);
            }
        }
        Lanes least = sums[0];
        std::array<double, Sites::shelf_size> distances;
#pragma GCC unroll 16
        for (std::size_t v = 0; v < vectors; ++v) {
            least = xsimd::min(least, sums[v]);
            sums[v].store_unaligned(&distances[v * lane_count]);
        }
        if (xsimd::any(least <= Lanes(shortlist_.reach()[query]))) {
            shortlist_.add(query, box.begin, box.end - box.begin, distances.data());
        }
    }

    /// One query to a lane.
    void measure_for_all(const Sites& sites, const Sites::Box& box) {
        constexpr std::size_t together = 4;
        PerQuery* out = shortlist_.add_for_all(box.begin, box.end - box.begin);
        const std::size_t dimension = sites.dimension;
        const PerQuery* const team = team_.data();
        for (std::size_t first = box.begin; first < box.end; first += together, out += together) {
            const double* const site = sites.coordinates_of(first);
            auto sums = make_block<together, 2>(zero_entry);
            for (std::size_t axis = 0; axis < dimension; ++axis) {
                BVSWEEP_UNROLL
                for (std::size_t s = 0; s < together; ++s) {
                    const Lanes coordinate(site[axis * Sites::shelf_size + s]);
                    BVSWEEP_UNROLL
                    for (std::size_t p = 0; p < 2; ++p) {
                        const Lanes gap = team[axis].parts[p] - coordinate;
                        sums[s][p] = xsimd::fma(gap, gap, sums[s][p]);
                    }
                }
            }
            BVSWEEP_UNROLL
            for (std::size_t s = 0; s < together; ++s) {
                out[s].parts[0] = sums[s][0];
                out[s].parts[1] = sums[s][1];
            }
        }
    }

    void write_means(std::span<const std::size_t> ks, std::size_t size, double* out,
                     std::size_t stride) const {
        Lanes low_sum(0.0);
        Lanes high_sum(0.0);
        std::size_t rank = 0;
        for (const std::size_t k : ks) {
            for (; rank < k; ++rank) {
                low_sum += ranked_[rank].parts[0];
                high_sum += ranked_[rank].parts[1];
            }
            const Lanes share(1 / static_cast<double>(k));
            if (size == team_size) {
                (low_sum * share).store_unaligned(out);
                (high_sum * share).store_unaligned(out + lane_count);
            } else {
                const PerQuery means{{low_sum * share, high_sum * share}};
                std::copy_n(doubles(means.parts.data()), size, out);
            }
            out += stride;
        }
    }

    Shortlist shortlist_;
    Screen screen_;
    bool screens_ = false;
    std::vector<PerQuery> team_;    ///< the queries' coordinates, by axis
    std::vector<PerQuery> ranked_;  ///< the neighbours' targets, nearest first
};

}  // namespace

std::unique_ptr<NeighbourSearch> make_neighbour_search() {
    return std::make_unique<TeamSearch>();
}

}  // namespace bvsweep::BVSWEEP_PATH
