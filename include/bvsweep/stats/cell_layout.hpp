#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string_view>
#include <vector>

#include "bvsweep/core/ranges.hpp"
#include "bvsweep/stats/binned_sum.hpp"
#include "bvsweep/stats/groups.hpp"

namespace bvsweep {

/// The sums that a cell may have, in the order in which they are stored. A result file lists those
/// that it holds by name.
enum class Sum : std::uint8_t {
    train_loss,
    error,             ///< its moments
    points,            ///< the moments of each point's prediction and error
    coordinates,       ///< their moments, and then the `DirectionWords`
    error_by_trials,   ///< by group of trials
    distances,         ///< only a histogram of the squared distances, by a double's top 16 bits
    error_by_points,   ///< the deviations by group of test points, and the trials in them
    refits,            ///< for the split of the variance
    choices,           ///< a tuned cell's picks
    diagnostics,       ///< a row for each of the learner's own datasets, or a tuned cell's score
    variance,          ///< of a table's halves
    learner_variance,  ///< likewise
    class_means,       ///< see `BatchWords`; logarithms are divided by 1,024
    error_rate         ///< its moments, and the deviations by group of rows
};

constexpr auto sum_names = std::to_array<std::string_view>(
    {"train_loss", "error", "points", "coordinates", "error_by_trials", "distances",
     "error_by_points", "refits", "choices", "diagnostics", "variance", "learner_variance",
     "class_means", "error_rate"});

class SumSet {
public:
    constexpr SumSet(std::initializer_list<Sum> sums = {}) {
        for (const Sum sum : sums) {
            add(sum);
        }
    }
    static constexpr SumSet all() {
        SumSet set;
        set.bits_ = (1U << sum_names.size()) - 1;
        return set;
    }

    constexpr void add(Sum sum, bool is_wanted = true) { bits_ |= is_wanted ? bit(sum) : 0; }
    [[nodiscard]] constexpr bool has(Sum sum) const { return (bits_ & bit(sum)) != 0; }
    [[nodiscard]] constexpr SumSet operator&(SumSet other) const {
        other.bits_ &= bits_;
        return other;
    }
    bool operator==(const SumSet&) const = default;

private:
    static constexpr unsigned bit(Sum sum) { return 1U << static_cast<unsigned>(sum); }

    unsigned bits_ = 0;
};

/// How trials are grouped. A result file keeps it, and a resumed run goes on with the file's.
struct Blocking {
    std::size_t block_trials = 8;   ///< 1, 2, or a power of two from 8 on
    std::size_t sample_trials = 8;  ///< the first trials, whose directions are kept
    std::size_t sample_terms = 0;   ///< longer directions are folded to this length; 0 for none

    bool operator==(const Blocking&) const = default;
};

/// The four rows that hold the moments of one quantity. Blocks enter with equal weight.
struct MomentRows {
    static constexpr std::size_t bins = 3;
    /// The variance between blocks is what is left of these squares after the squared mean is
    /// taken out, so they are summed to more than twice the precision of a double.
    static constexpr std::size_t wide_bins = 5;
    static constexpr std::size_t count = 4;
    static constexpr std::size_t scalar_words = 3 * bins + wide_bins;

    binned::Row mean;          ///< Σ over blocks of the block's mean
    binned::Row mean_squares;  ///< Σ ‖block's mean‖²
    binned::Row squares;       ///< Σ d², with d a trial's distance from its block's mean
    binned::Row fourths;       ///< Σ d⁴
};

/// A number that each trial gives as a mean over the test points.
struct TestedRows {
    MomentRows moments;
    binned::Row by_trials;  ///< Σ in each group of trials
    binned::Row by_points;  ///< Σ of the deviation of each group of test points
};

struct PointRows {
    MomentRows prediction;
    MomentRows error;
};

/// By pairs of groups of trials, so that a block of two trials lies in one.
struct RefitRows {
    binned::Row spread;
    binned::Row learner_gap;
    binned::Row noise_gap;
};

/// The first trials' distances from their blocks' means, as 16-bit integers `[trial][place]`.
struct DirectionWords {
    static constexpr std::size_t values_per_word = 4;

    std::size_t terms = 0;
    std::size_t width = 0;  ///< the places of one direction
    std::size_t first = 0;
    /// A block of two trials has one direction, so its size matters: the bits of one double each.
    std::size_t first_scale = 0;

    /// Term j of a direction goes to place j mod `width`. These fixed, scattered signs make that
    /// keep inner products on average.
    [[nodiscard]] double folding_sign(std::size_t term) const {
        std::uint64_t bits = (term + 1) * 0x9E3779B97F4A7C15U;
        bits = (bits ^ (bits >> 31U)) * 0xBF58476D1CE4E5B9U;
        return width == terms || (bits >> 63U) == 0 ? 1 : -1;
    }
};

/// The sums of a classifier's coordinates over each batch of trials, as plain integers
/// `[batch][term]`. Terms are at most 1 in size, so a word has room for 2^26 trials.
struct BatchWords {
    static constexpr std::size_t batches = 16;
    static constexpr double unit = 0x1p36;

    std::size_t first = 0;

    /// Classifiers are fitted in blocks of so many.
    static constexpr std::size_t block_trials = 2;

    static constexpr std::size_t batch_of(std::size_t trial) {
        return trial / block_trials % batches;
    }
};

/// Which sums a cell has, and how long they are.
struct CellShape {
    SumSet sums;
    Blocking blocking = {};
    std::size_t terms = 1;
    std::size_t points = 0;
    std::size_t diagnostics = 0;
    std::size_t choices = 0;
};

/// Where each sum of a cell lies. The rows of a sum that it lacks have no width.
class CellLayout : public std::enable_shared_from_this<CellLayout> {
public:
    static constexpr std::size_t group_bins = 2;  ///< at least ten digits
    static constexpr std::size_t failed_fits_word = 0;

    /// The stretch of a cell's storage that one sum takes.
    struct Extent {
        IndexRange tops;
        IndexRange words;
    };

    /// Cells of one shape share their layout.
    static std::shared_ptr<const CellLayout> of(const CellShape& shape);

    [[nodiscard]] bool has(Sum sum) const { return shape.sums.has(sum); }
    [[nodiscard]] bool has_pairs() const { return shape.blocking.block_trials == 2; }
    [[nodiscard]] const Extent& extent(Sum sum) const {
        return extents_.at(static_cast<std::size_t>(sum));
    }
    [[nodiscard]] const std::vector<binned::Row>& rows() const { return rows_; }
    [[nodiscard]] std::size_t tops() const { return rows_.size(); }
    [[nodiscard]] std::size_t words() const { return words_; }

    CellShape shape;
    binned::Row train_loss{};
    TestedRows error{};
    binned::Row tested{};  ///< the number of trials that `error.by_points` is summed over
    std::vector<PointRows> points;
    MomentRows coordinates{};
    DirectionWords directions;
    RefitRows refits{};
    binned::Row choices{};
    std::vector<binned::Row> diagnostics;
    TestedRows variance{};
    TestedRows learner_variance{};
    BatchWords class_means;
    MomentRows error_rate{};
    binned::Row error_rate_by_points{};

private:
    void place(Sum sum);
    std::size_t next_words(std::size_t count);
    binned::Row next_row(std::size_t width, std::size_t bins = group_bins);
    MomentRows next_moments(std::size_t width = 1);
    TestedRows next_tested();

    std::array<Extent, sum_names.size()> extents_{};
    std::vector<binned::Row> rows_;
    std::size_t words_ = failed_fits_word + 1;
};

}  // namespace bvsweep
