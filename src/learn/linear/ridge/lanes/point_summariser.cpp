#include "bvsweep/learn/linear/ridge/lanes/point_summariser.hpp"

namespace bvsweep::BVSWEEP_PATH {

template <std::size_t Height>
void PointSummariser::predict(std::size_t batches, const double* features) {
    const std::size_t terms = mean_fit_.size();
    const std::size_t count = points_.size();
    in_pieces<4>(0, batches, [&]<std::size_t Width>(std::size_t batch, Count<Width>) {
        const Lanes* const w = &centred_[batch * terms];
        Lanes* const out = &deviations_[batch * Height];
        auto sums = make_block<Height, Width>([&](auto /*r*/, auto c) { return w[c * terms]; });
        accumulate<Sign::plus>(
            sums, terms - 1, [&](auto i, auto r) { return Lanes(features[i * count + r]); },
            [&](auto i, auto c) { return w[c * terms + 1 + i]; });
        for_each_index<Height * Width>(
            [&](std::size_t i) { out[i] = sums[i % Height][i / Height]; });
    });
}

// With b the bias of the block's mean and d a trial's deviation, its error is b² + d (d + 2b).
template <std::size_t Height>
void PointSummariser::take_moments(const BlockLanes& block, std::size_t first,
                                   const double* truths) {
    const Lanes* const deviations = deviations_.data();
    auto sums = make_block<2, Height>(zero_entry);  // of squares and of fourth powers
    const auto add = [&](std::size_t r, Lanes distance) {
        const Lanes square = held(distance * distance);
        sums[0][r] += square;
        sums[1][r] = xsimd::fma(square, square, sums[1][r]);
    };
    for (std::size_t batch = 0; batch < block.batches(); ++batch) {
        for_each_index<Height>([&](std::size_t r) { add(r, deviations[batch * Height + r]); });
    }
    PointSummary* const points = &points_[first];
    Block<2, Height> constants;  // 2b, and the mean of d²
    for_each_index<Height>([&](std::size_t r) {
        const double mean = mean_predictions_[first + r];
        const double bias = mean - truths[first + r];
        const double squares = sum_of_lanes(sums[0][r]);
        points[r].prediction = {mean, squares, sum_of_lanes(sums[1][r])};
        points[r].error.mean = bias * bias + squares * block.share();
        constants[0][r] = Lanes(2 * bias);
        constants[1][r] = Lanes(squares * block.share());
        sums[0][r] = sums[1][r] = Lanes(0.0);
    });
    const auto excess = [&](std::size_t batch, std::size_t r) {
        const Lanes deviation = deviations[batch * Height + r];
        return xsimd::fms(deviation, deviation + constants[0][r], constants[1][r]);
    };
    const std::size_t last = block.batches() - 1;
    for (std::size_t batch = 0; batch < last; ++batch) {
        for_each_index<Height>([&](std::size_t r) { add(r, excess(batch, r)); });
    }
    for_each_index<Height>([&](std::size_t r) {
        add(r, excess(last, r) * block.present()[last]);
        points[r].error.squares = sum_of_lanes(sums[0][r]);
        points[r].error.fourths = sum_of_lanes(sums[1][r]);
    });
}

[[gnu::flatten, gnu::noinline]] std::span<const PointSummary> PointSummariser::summarise(
    const BlockLanes& block, const Lanes* coefficients, std::size_t terms, std::size_t stride,
    const double* features, std::span<const double> truths) {
    const std::size_t count = truths.size();
    points_.resize(count);
    mean_fit_.resize(terms);
    centred_.resize(std::max(centred_.size(), block.batches() * terms));
    deviations_.resize(block_rows * block.batches());

    block.means(coefficients, terms, stride, mean_fit_.data());
    for (std::size_t batch = 0; batch < block.batches(); ++batch) {
        const Lanes present = block.present()[batch];
        const double* const mean = mean_fit_.data();
        Lanes* const centred = &centred_[batch * terms];
        for (std::size_t j = 0; j < terms; ++j) {
            centred[j] = (coefficients[batch * stride + j] - mean[j]) * present;
        }
    }
    mean_predictions_.assign(count, mean_fit_[0]);
    for (std::size_t j = 1; j < terms; ++j) {
        const double weight = mean_fit_[j];
        for (std::size_t point = 0; point < count; ++point) {
            mean_predictions_[point] += weight * features[(j - 1) * count + point];
        }
    }
    in_pieces<block_rows>(0, count, [&]<std::size_t Height>(std::size_t first, Count<Height>) {
        predict<Height>(block.batches(), features + first);
        take_moments<Height>(block, first, truths.data());
    });
    return points_;
}

}  // namespace bvsweep::BVSWEEP_PATH
