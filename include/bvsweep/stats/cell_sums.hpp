#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "bvsweep/stats/block_summary.hpp"
#include "bvsweep/stats/cell_layout.hpp"
#include "bvsweep/stats/histogram.hpp"

namespace bvsweep {

/// The sums of one cell over any set of blocks, with the same bits however they were gathered.
///
/// For transport they are a frame and words, both integers. Sums combine in two steps: the frames
/// by maximum and, once each side conforms to that frame, the words by addition.
class CellSums {
public:
    explicit CellSums(const CellLayout& layout) : layout_(layout.shared_from_this()) {}

    void add(const BlockSummary& block);

    /// Starts to load what `add` will touch: a grid's sums are too large to stay in cache.
    void prefetch(const BlockSummary& block) const;

    /// Moves `other`'s sums into these, and leaves it empty.
    void take(CellSums& other);

    /// Also gives back the memory.
    void clear();

    /// Keeps only the sums that `narrower` has, which must all be among its own.
    void narrow_to(const CellLayout& narrower);

    [[nodiscard]] std::size_t frame_size() const { return layout_->tops() + 2 * histogram_count(); }
    void append_frame(std::vector<std::int32_t>& frames) const;
    void conform(std::span<const std::int32_t> frame);

    /// The number of words of sums in `frame`. Throws if it is not a valid frame.
    [[nodiscard]] std::size_t word_count(std::span<const std::int32_t> frame) const;
    void append_words(std::vector<std::int64_t>& words) const;

    /// Replaces the sums by what `append_frame` and `append_words` gave.
    void assign(std::span<const std::int32_t> frame, std::span<const std::int64_t> words);

    [[nodiscard]] const CellLayout& layout() const { return *layout_; }
    [[nodiscard]] const Histogram& errors() const { return histograms_[0]; }
    /// Of the trials' d², of which a block of two has only one.
    [[nodiscard]] const Histogram& distances() const { return histograms_[1]; }
    [[nodiscard]] DoubleDouble sum(const binned::Row& row, std::size_t component = 0) const;
    [[nodiscard]] std::size_t failed_fits() const;

    /// Adds the sums of one of `BatchWords` to `out`.
    void add_batch_to(std::size_t batch, std::span<double> out) const;
    /// The distance of a sampled trial from its block's mean, on that block's own scale.
    /// Zero for a trial that is not in these sums.
    [[nodiscard]] std::int16_t sample(std::size_t trial, std::size_t term) const;
    /// That scale, for a block of two trials.
    [[nodiscard]] double sample_scale(std::size_t block) const;

private:
    [[nodiscard]] std::size_t histogram_count() const {
        return layout_->has(Sum::distances) ? 2 : 1;
    }
    static std::array<Histogram, 2> empty_histograms() { return {Histogram(6), Histogram(4)}; }
    void allocate();
    void add_moments(const MomentRows& rows, std::span<const double> mean,
                     const BlockMoments& block);
    void add_sums(const BlockSummary& block);
    void add_groups(const BlockSummary& block);
    void add_tested(const TestedRows& rows, std::size_t trial, const TestedValue& value);
    void add_row(const binned::Row& row, std::span<const double> terms);
    void add_by_group(const binned::Row& row, std::size_t first_trial,
                      std::span<const double> values, double factor = 1);
    void keep_sample(const BlockSummary& block);

    std::shared_ptr<const CellLayout> layout_;
    std::vector<std::int32_t> tops_;  // both are empty until they are needed
    std::vector<std::int64_t> words_;
    std::array<Histogram, 2> histograms_ = empty_histograms();
};

}  // namespace bvsweep
