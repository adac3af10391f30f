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
        tops_.resize(layout_->tops());
        words_.resize(layout_->words());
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

inline void CellSums::add_row(const binned::Row& row, std::span<const double> terms) {
    binned::add<CellLayout::group_bins>(row, tops_.data(), words_.data(), terms);
}

inline void CellSums::add_groups(const BlockSummary& block) {
    const CellLayout& layout = *layout_;
    if (layout.has(Sum::error_by_trials)) {
        add_by_group(layout.error.by_trials, block.first_trial, block.errors);
    }
    if (layout.has(Sum::error_by_points) && !block.test_deviations.empty()) {
        const auto tested = static_cast<double>(block.tested);
        add_row(layout.error.by_points, block.test_deviations);
        add_row(layout.tested, {&tested, 1});
    }
    if (layout.has(Sum::refits)) {
        const auto size = static_cast<double>(block.errors.size());
        add_by_group(layout.refits.spread, block.first_trial, block.distances,
                     size / std::max(size - 1, 1.0));
        add_by_group(layout.refits.learner_gap, block.first_trial, block.learner_gaps);
        add_by_group(layout.refits.noise_gap, block.first_trial, block.noise_gaps);
    }
}

void CellSums::add_tested(const TestedRows& rows, std::size_t trial, const TestedValue& value) {
    add_moments(rows.moments, {&value.mean, 1}, {});
    add_by_group(rows.by_trials, trial, {&value.mean, 1});
    add_row(rows.by_points, value.deviations);
}

BVSWEEP_VECTORISED void CellSums::add_sums(const BlockSummary& block) {
    const CellLayout& layout = *layout_;
    words_[CellLayout::failed_fits_word] += static_cast<std::int64_t>(block.failed_fits);
    binned::add<MomentRows::bins>(layout.train_loss, tops_.data(), words_.data(),
                                  {&block.train_loss, 1});
    add_moments(layout.error.moments, {&block.error.mean, 1}, block.error);
    for (std::size_t first = 0; first < layout.points.size(); first += ScalarStrip::points) {
        const std::size_t count = std::min(ScalarStrip::points, layout.points.size() - first);
        ScalarStrip(block.points.subspan(first, count))
            .add_to(&layout.points[first], tops_.data(), words_.data());
    }
    if (layout.has(Sum::coordinates)) {
        add_moments(layout.coordinates, block.mean, block.spread);
    }
    if (layout.has(Sum::class_means)) {
        const std::size_t terms = layout.shape.terms;
        std::int64_t* const sums =
            &words_[layout.class_means.first + BatchWords::batch_of(block.first_trial) * terms];
        const double scale = BatchWords::unit * as_double(block.errors.size());
        for (std::size_t term = 0; term < terms; ++term) {
            double rest = block.mean[term] * scale;
            sums[term] += binned::split_off(rest);
        }
    }
    if (layout.has(Sum::error_rate)) {
        add_moments(layout.error_rate, {&block.error_rate.mean, 1}, block.error_rate);
        add_row(layout.error_rate_by_points, block.error_rate_deviations);
    }
    add_groups(block);
    if (layout.has(Sum::choices)) {
        add_row(layout.choices, block.choices);
    }
    for (std::size_t index = 0; index < layout.diagnostics.size(); ++index) {
        add_row(layout.diagnostics[index], block.diagnostics.subspan(index, 1));
    }
}

void CellSums::add(const BlockSummary& block) {
    allocate();
    const std::size_t trials = block.errors.size();
    histograms_[0].add(block.errors);
    if (layout_->has(Sum::distances)) {
        histograms_[1].add(block.distances.first(trials > 2 ? trials : trials - 1));
    }
    add_sums(block);
    if (layout_->has(Sum::variance)) {
        add_tested(layout_->variance, block.first_trial, block.variance);
    }
    if (layout_->has(Sum::learner_variance)) {
        add_tested(layout_->learner_variance, block.first_trial, block.learner_variance);
    }
    if (block.first_trial < layout_->shape.blocking.sample_trials) {
        keep_sample(block);
    }
}

void CellSums::prefetch(const BlockSummary& block) const {
    histograms_[0].prefetch(block.errors);
    histograms_[1].prefetch(block.distances);
    prefetch_front(tops_, tops_.size());
    prefetch_front(words_, std::min<std::size_t>(layout_->directions.first, 256));
    if (!words_.empty()) {
        const IndexRange groups = layout_->extent(Sum::error_by_trials).words;
        for (std::size_t word = groups.begin; word <= groups.end; word += 8) {
            prefetch_line(words_.data() + word);
        }
    }
}

void CellSums::keep_sample(const BlockSummary& block) {
    const std::size_t width = layout_->directions.width;
    const std::size_t trials =
        std::min(block.errors.size(), layout_->shape.blocking.sample_trials - block.first_trial);
    std::vector<double> distances(trials * width);
    std::vector<double> column(trials);
    for (std::size_t term = 0, place = 0; term < layout_->shape.terms; ++term) {
        double mean = 0;  // of the sampled trials, which may be fewer than the block's
        for (std::size_t trial = 0; trial < trials; ++trial) {
            mean += column[trial] = block.coordinate(trial, term) - block.mean[term];
        }
        mean /= static_cast<double>(trials);
        const double sign = layout_->directions.folding_sign(term);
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
        words_[layout_->directions.first + at / 4] |=
            static_cast<std::int64_t>(bits << (at % 4 * 16));
    }
    if (layout_->has_pairs()) {
        words_[layout_->directions.first_scale + block.first_trial / 2] =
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
    for (const binned::Row& row : layout_->rows()) {
        binned::raise(row, tops_.data(), words_.data(), other.tops_[row.top]);
        binned::raise(row, other.tops_.data(), other.words_.data(), tops_[row.top]);
    }
    std::transform(words_.begin(), words_.end(), other.words_.begin(), words_.begin(),
                   std::plus<>());
    for (std::size_t i = 0; i < histograms_.size(); ++i) {
        histograms_.at(i).add(other.histograms_.at(i));
    }
    other.clear();
}

void CellSums::clear() {
    tops_ = std::vector<std::int32_t>();
    words_ = std::vector<std::int64_t>();
    histograms_ = empty_histograms();
}

void CellSums::narrow_to(const CellLayout& narrower) {
    const auto erase = [](auto& values, IndexRange range) {
        values.erase(values.begin() + static_cast<std::ptrdiff_t>(range.begin),
                     values.begin() + static_cast<std::ptrdiff_t>(range.end));
    };
    for (std::size_t index = sum_names.size(); !tops_.empty() && index-- > 0;) {
        if (const auto sum = static_cast<Sum>(index); !narrower.has(sum)) {
            erase(tops_, layout_->extent(sum).tops);
            erase(words_, layout_->extent(sum).words);
        }
    }
    if (!narrower.has(Sum::distances)) {
        histograms_[1] = empty_histograms()[1];
    }
    layout_ = narrower.shared_from_this();
}

void CellSums::append_frame(std::vector<std::int32_t>& frames) const {
    frames.insert(frames.end(), tops_.begin(), tops_.end());
    frames.insert(frames.end(), layout_->tops() - tops_.size(), 0);
    for (std::size_t i = 0; i < histogram_count(); ++i) {
        const IndexRange bins = histograms_.at(i).bins();
        frames.push_back(
            static_cast<std::int32_t>(bins.size() == 0 ? 0 : bin_ceiling - bins.begin));
        frames.push_back(static_cast<std::int32_t>(bins.end));
    }
}

void CellSums::conform(std::span<const std::int32_t> frame) {
    allocate();
    for (const binned::Row& row : layout_->rows()) {
        binned::raise(row, tops_.data(), words_.data(), frame[row.top]);
    }
    for (std::size_t i = 0; i < histogram_count(); ++i) {
        histograms_.at(i).widen(histogram_bins(frame.subspan(layout_->tops()), i));
    }
}

std::size_t CellSums::word_count(std::span<const std::int32_t> frame) const {
    std::size_t count = layout_->words();
    for (std::size_t i = 0; i < histogram_count(); ++i) {
        const IndexRange bins = histogram_bins(frame.subspan(layout_->tops()), i);
        if (bins.begin > bins.end || bins.end > bin_ceiling) {
            throw std::runtime_error("a cell's sums have an impossible frame");
        }
        count += 1 + bins.size();
    }
    return count;
}

void CellSums::append_words(std::vector<std::int64_t>& words) const {
    words.insert(words.end(), words_.begin(), words_.end());
    words.insert(words.end(), layout_->words() - words_.size(), 0);
    for (std::size_t i = 0; i < histogram_count(); ++i) {
        histograms_.at(i).append_counts(words);
    }
}

void CellSums::assign(std::span<const std::int32_t> frame, std::span<const std::int64_t> words) {
    clear();
    const auto tops = frame.first(layout_->tops());
    tops_.assign(tops.begin(), tops.end());
    const auto sums = words.first(layout_->words());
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

void CellSums::add_batch_to(std::size_t batch, std::span<double> out) const {
    const std::size_t first = layout_->class_means.first + batch * out.size();
    for (std::size_t term = 0; !words_.empty() && term < out.size(); ++term) {
        out[term] += static_cast<double>(words_[first + term]) / BatchWords::unit;
    }
}

std::int16_t CellSums::sample(std::size_t trial, std::size_t term) const {
    if (words_.empty()) {
        return 0;
    }
    const std::size_t at = trial * layout_->directions.width + term;
    const auto word = static_cast<std::uint64_t>(words_[layout_->directions.first + at / 4]);
    return static_cast<std::int16_t>(word >> (at % 4 * 16));
}

double CellSums::sample_scale(std::size_t block) const {
    return words_.empty() ? 0
                          : std::bit_cast<double>(words_[layout_->directions.first_scale + block]);
}

}  // namespace bvsweep
