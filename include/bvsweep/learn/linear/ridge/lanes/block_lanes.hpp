#pragma once

#include <algorithm>

#include "bvsweep/core/ranges.hpp"
#include "bvsweep/stats/block_summary.hpp"
#include "bvsweep/vector/lanes.hpp"

namespace bvsweep::BVSWEEP_PATH {

/// How the trials of a block fill their batches, and averages over them.
class BlockLanes {
public:
    void assign(std::size_t trials) {
        if (trials == trials_) {
            return;
        }
        trials_ = trials;
        share_ = 1 / static_cast<double>(trials);
        present_.assign(divide_up(trials, lane_count), Lanes(0.0));
        std::fill_n(doubles(present_.data()), trials, 1.0);
    }

    [[nodiscard]] std::size_t batches() const { return present_.size(); }
    /// Of one trial in the block.
    [[nodiscard]] double share() const { return share_; }
    /// For each batch: 1 for a trial of the block, 0 for a lane past its end.
    [[nodiscard]] const Lanes* present() const { return present_.data(); }

    /// The mean of each of `count` quantities, whose batches lie `stride` apart.
    /// Measured from the first value, so that equal values have exactly their own mean.
    void means(const Lanes* values, std::size_t count, std::size_t stride, double* out) const {
        const std::size_t whole = batches() - 1;
        const Lanes last_present = present_.back();
        in_pieces<most_sums / 2>(0, count, [&]<std::size_t Width>(std::size_t j, Count<Width>) {
            const Lanes* batch = values + j;
            const auto firsts = make_block<1, Width>(
                [&](auto /*r*/, auto c) { return Lanes(*doubles(batch + c)); })[0];
            auto sums = make_block<1, Width>(zero_entry)[0];
            for (std::size_t done = 0; done < whole; ++done, batch += stride) {
                for_each_index<Width>([&](std::size_t c) { sums[c] += batch[c] - firsts[c]; });
            }
            for_each_index<Width>([&](std::size_t c) {
                const Lanes sum = xsimd::fma(last_present, batch[c] - firsts[c], sums[c]);
                out[j + c] = *doubles(values + j + c) + sum_of_lanes(sum) * share_;
            });
        });
    }

    [[nodiscard]] BlockMoments moments(const Lanes* values) const {
        double mean = 0;
        means(values, 1, 1, &mean);
        Lanes squares(0.0);
        Lanes fourths(0.0);
        for (std::size_t batch = 0; batch < batches(); ++batch) {
            const Lanes distance = (values[batch] - mean) * present_[batch];
            const Lanes square = distance * distance;
            squares += square;
            fourths = xsimd::fma(square, square, fourths);
        }
        return {mean, sum_of_lanes(squares), sum_of_lanes(fourths)};
    }

private:
    std::size_t trials_ = 0;
    double share_ = 0;
    LaneVector present_;
};

}  // namespace bvsweep::BVSWEEP_PATH
