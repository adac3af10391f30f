#include "bvsweep/stats/cell_sums.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <stdexcept>

#include "bvsweep/core/prefetch.hpp"
#include "bvsweep/core/vectorised.hpp"
#include "bvsweep/stats/scalar_strip.hpp"

namespace bvsweep {
namespace {

/// Above every histogram bin. A frame holds the lowest bin as its distance from here, so that the
/// maximum of two frames covers both, and zero means empty.
constexpr std::size_t bin_ceiling = std::size_t{1} << 17U;

/// `ends` is the part of a frame after its tops.
IndexRange histogram_bins(std::span<const std::int32_t> ends, std::size_t histogram) {
    const auto depth = static_cast<std::size_t>(ends[2 * histogram]);
    const auto end = static_cast<std::size_t>(ends[2 * histogram + 1]);
    return end == 0 ? IndexRange{} : IndexRange{bin_ceiling - depth, end};
}

DoubleDouble with_square(DoubleDouble sum, double value) {
    const DoubleDouble square = exact_product(value, value);
    const DoubleDouble high = exact_sum(sum.high, square.high);
    return {high.high, sum.low + (high.low + square.low)};
}

/// In several running sums, which the compiler can keep in one vector.
DoubleDouble precise_squared_norm(std::span<const double> values) {
    constexpr std::size_t width = 4;
    DoubleDouble norm;
    std::size_t at = 0;
    if (values.size() >= 2 * width) {
        std::array<double, width> highs{};
        std::array<double, width> lows{};
        for (; at + width <= values.size(); at += width) {
            _Pragma("GCC unroll 1") for (std::size_t i = 0; i < width; ++i) {
                const DoubleDouble sum = with_square({highs[i], lows[i]}, values[at + i]);
                highs[i] = sum.high;
                lows[i] = sum.low;
            }
        }
        for (std::size_t i = 0; i < width; ++i) {
            const DoubleDouble high = exact_sum(norm.high, highs[i]);
            norm = {high.high, norm.low + (high.low + lows[i])};
        }
    }
    for (; at < values.size(); ++at) {
        norm = with_square(norm, values[at]);
    }
    return norm;
}

}  // namespace

void CellSums::allocate() {
    if (tops_.empty()) {
        tops_.resize(layout_.tops());
        words_.resize(layout_.words());
    }
}

inline void CellSums::add_moments(const MomentRows& rows, std::span<const double> mean,
                                  const BlockMoments& block) {
    const DoubleDouble norm = precise_squared_norm(mean);
    std::int32_t* const tops = tops_.data();
    std::int64_t* const words = words_.data();
    binned::add<MomentRows::bins>(rows.mean, tops, words, mean);
    binned::add<MomentRows::wide_bins>(rows.mean_squares, tops, words, {&norm.high, 1});
    binned::add<MomentRows::wide_bins>(rows.mean_squares, tops, words, {&norm.low, 1});
    binned::add<MomentRows::bins>(rows.squares, tops, words, {&block.squares, 1});
    binned::add<MomentRows::bins>(rows.fourths, tops, words, {&block.fourths, 1});
}

/// A row of half the groups takes them in pairs. A block starts at a multiple of its own size.
inline void CellSums::add_by_group(const binned::Row& row, std::size_t first_trial,
                                   std::span<const double> values, double factor) {
    Groups sums;
    const std::size_t used = std::min(values.size(), group_count);
    std::copy_n(values.begin(), used, sums.begin());
    for (std::size_t first = group_count; first < values.size(); first += group_count) {
        for (std::size_t i = 0; i < std::min(group_count, values.size() - first); ++i) {
            sums[i] += values[first + i];
        }
    }
    const std::size_t joined = row.width == group_count ? 1 : 2;
    for (std::size_t i = 0; joined == 2 && i < used; i += 2) {
        sums[i / 2] = factor * (sums[i] + (i + 1 < used ? sums[i + 1] : 0));
    }
    binned::add<CellLayout::group_bins>(row, tops_.data(), words_.data(),
                                        std::span(sums).first(divide_up(used, joined)),
                                        first_trial % group_count / joined);
}

inline void CellSums::add_extras(const BlockSummary& block) {
    const auto add_row = [&](const binned::Row& row, std::span<const double> terms) {
        binned::add<CellLayout::group_bins>(row, tops_.data(), words_.data(), terms);
    };
    const std::size_t trials = block.errors.size();
    add_by_group(layout_.error_groups(), block.first_trial, block.errors);
    if (!block.test_deviations.empty()) {
        const auto tested =
            static_cast<double>(std::min(trials, tested_trials - block.first_trial));
        add_row(layout_.test_groups(), block.test_deviations);
        add_row(layout_.tested(), {&tested, 1});
    }
    if (layout_.extras.split) {
        using Split = CellLayout::Split;
        const auto size = static_cast<double>(trials);
        add_by_group(layout_.split(Split::spread), block.first_trial, block.distances,
                     size / std::max(size - 1, 1.0));
        add_by_group(layout_.split(Split::learner_gap), block.first_trial, block.learner_gaps);
        add_by_group(layout_.split(Split::noise_gap), block.first_trial, block.noise_gaps);
    }
    if (!block.choices.empty()) {
        add_row(layout_.choices(), block.choices);
    }
    for (std::size_t index = 0; index < block.tallies.size(); ++index) {
        add_row(layout_.tally(index), block.tallies.subspan(index, 1));
    }
}

BVSWEEP_VECTORISED void CellSums::add_sums(const BlockSummary& block) {
    words_[CellLayout::failed_fits_word] += static_cast<std::int64_t>(block.failed_fits);
    binned::add<MomentRows::bins>(CellLayout::train_loss, tops_.data(), words_.data(),
                                  {&block.train_loss, 1});
    add_moments(CellLayout::error(), {&block.error.mean, 1}, block.error);
    for (std::size_t first = 0; first < layout_.points; first += ScalarStrip::points) {
        const std::size_t count = std::min(ScalarStrip::points, layout_.points - first);
        ScalarStrip(block.points.subspan(first, count))
            .add_to(1 + 2 * first, tops_.data(), words_.data());
    }
    add_moments(layout_.coordinates(), block.mean, block.spread);
    if (layout_.extras.groups) {
        add_extras(block);
    }
}

void CellSums::add(const BlockSummary& block) {
    allocate();
    const std::size_t trials = block.errors.size();
    histograms_[0].add(block.errors);
    if (layout_.extras.groups) {
        histograms_[1].add(block.distances.first(trials > 2 ? trials : trials - 1));
    }
    add_sums(block);
    if (block.first_trial < layout_.blocking.sample_trials) {
        keep_sample(block);
    }
}

void CellSums::prefetch(const BlockSummary& block) const {
    histograms_[0].prefetch(block.errors);
    histograms_[1].prefetch(block.distances);
    prefetch_front(tops_, tops_.size());
    prefetch_front(words_, std::min<std::size_t>(layout_.sample_word(), 256));
    if (layout_.extras.groups && !words_.empty()) {
        const binned::Row groups = layout_.error_groups();
        for (std::size_t word = 0; word <= groups.bins * groups.width; word += 8) {
            prefetch_line(words_.data() + groups.word + word);
        }
    }
}

void CellSums::keep_sample(const BlockSummary& block) {
    const std::size_t width = layout_.sample_width();
    const std::size_t trials =
        std::min(block.errors.size(), layout_.blocking.sample_trials - block.first_trial);
    std::vector<double> distances(trials * width);
    std::vector<double> column(trials);
    for (std::size_t term = 0, place = 0; term < layout_.terms; ++term) {
        double mean = 0;  // of the sampled trials, which may be fewer than the block's
        for (std::size_t trial = 0; trial < trials; ++trial) {
            mean += column[trial] = block.coordinate(trial, term) - block.mean[term];
        }
        mean /= static_cast<double>(trials);
        const double sign = layout_.folding_sign(term);
        for (std::size_t trial = 0; trial < trials; ++trial) {
            distances[trial * width + place] += sign * (column[trial] - mean);
        }
        place = place + 1 == width ? 0 : place + 1;
    }
    double largest = 0;
    for (const double distance : distances) {
        largest = std::isfinite(distance) ? std::max(largest, std::abs(distance)) : HUGE_VAL;
    }
    if (!std::isnormal(largest)) {
        return;
    }
    // Blocks fill separate words, so adding the words of two sums joins their samples. Two blocks
    // of two trials may share a word, but not its bits.
    for (std::size_t i = 0; i < distances.size(); ++i) {
        const std::size_t at = block.first_trial * width + i;
        const auto rounded = static_cast<std::int16_t>(std::lrint(distances[i] / largest * 32767));
        const std::uint64_t bits = static_cast<std::uint16_t>(rounded);
        words_[layout_.sample_word() + at / 4] |= static_cast<std::int64_t>(bits << (at % 4 * 16));
    }
    if (layout_.has_pairs()) {
        words_[layout_.sample_scale_word() + block.first_trial / 2] =
            std::bit_cast<std::int64_t>(largest);
    }
}

void CellSums::take(CellSums& other) {
    if (other.tops_.empty()) {
        return;
    }
    if (tops_.empty()) {
        std::swap(*this, other);
        return;
    }
    layout_.for_each_row([&](const binned::Row& row) {
        binned::raise(row, tops_.data(), words_.data(), other.tops_[row.top]);
        binned::raise(row, other.tops_.data(), other.words_.data(), tops_[row.top]);
    });
    std::transform(words_.begin(), words_.end(), other.words_.begin(), words_.begin(),
                   std::plus<>());
    for (std::size_t i = 0; i < histograms_.size(); ++i) {
        histograms_.at(i).add(other.histograms_.at(i));
    }
    other.clear();
}

void CellSums::drop_extras() {
    layout_.extras = {};
    histograms_[1] = CellSums(layout_).histograms_[1];
    if (!tops_.empty()) {
        tops_.resize(layout_.tops());
        words_.resize(layout_.words());
    }
}

void CellSums::append_frame(std::vector<std::int32_t>& frames) const {
    frames.insert(frames.end(), tops_.begin(), tops_.end());
    frames.insert(frames.end(), layout_.tops() - tops_.size(), 0);
    for (std::size_t i = 0; i < histogram_count(); ++i) {
        const IndexRange bins = histograms_.at(i).bins();
        frames.push_back(
            static_cast<std::int32_t>(bins.size() == 0 ? 0 : bin_ceiling - bins.begin));
        frames.push_back(static_cast<std::int32_t>(bins.end));
    }
}

void CellSums::conform(std::span<const std::int32_t> frame) {
    allocate();
    layout_.for_each_row([&](const binned::Row& row) {
        binned::raise(row, tops_.data(), words_.data(), frame[row.top]);
    });
    for (std::size_t i = 0; i < histogram_count(); ++i) {
        histograms_.at(i).widen(histogram_bins(frame.subspan(layout_.tops()), i));
    }
}

std::size_t CellSums::word_count(std::span<const std::int32_t> frame) const {
    std::size_t count = layout_.words();
    for (std::size_t i = 0; i < histogram_count(); ++i) {
        const IndexRange bins = histogram_bins(frame.subspan(layout_.tops()), i);
        if (bins.begin > bins.end || bins.end > bin_ceiling) {
            throw std::runtime_error("a cell's sums have an impossible frame");
        }
        count += 1 + bins.size();
    }
    return count;
}

void CellSums::append_words(std::vector<std::int64_t>& words) const {
    words.insert(words.end(), words_.begin(), words_.end());
    words.insert(words.end(), layout_.words() - words_.size(), 0);
    for (std::size_t i = 0; i < histogram_count(); ++i) {
        histograms_.at(i).append_counts(words);
    }
}

void CellSums::assign(std::span<const std::int32_t> frame, std::span<const std::int64_t> words) {
    clear();
    const auto tops = frame.first(layout_.tops());
    tops_.assign(tops.begin(), tops.end());
    const auto sums = words.first(layout_.words());
    words_.assign(sums.begin(), sums.end());
    words = words.subspan(sums.size());
    for (std::size_t i = 0; i < histogram_count(); ++i) {
        const IndexRange bins = histogram_bins(frame.subspan(tops.size()), i);
        histograms_.at(i).widen(bins);
        histograms_.at(i).add_counts(words);
        words = words.subspan(1 + bins.size());
    }
}

DoubleDouble CellSums::sum(const binned::Row& row, std::size_t component) const {
    return tops_.empty() ? DoubleDouble{}
                         : binned::value(row, tops_.data(), words_.data(), component);
}

std::size_t CellSums::failed_fits() const {
    return words_.empty() ? 0 : static_cast<std::size_t>(words_[CellLayout::failed_fits_word]);
}

std::int16_t CellSums::sample(std::size_t trial, std::size_t term) const {
    if (words_.empty()) {
        return 0;
    }
    const std::size_t at = trial * layout_.sample_width() + term;
    const auto word = static_cast<std::uint64_t>(words_[layout_.sample_word() + at / 4]);
    return static_cast<std::int16_t>(word >> (at % 4 * 16));
}

double CellSums::sample_scale(std::size_t block) const {
    return words_.empty() ? 0 : std::bit_cast<double>(words_[layout_.sample_scale_word() + block]);
}

}  // namespace bvsweep
