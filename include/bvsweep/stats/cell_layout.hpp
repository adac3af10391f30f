#pragma once

#include <algorithm>
#include <cstddef>

#include "bvsweep/stats/binned_sum.hpp"
#include "bvsweep/stats/groups.hpp"

namespace bvsweep {

/// The four rows that hold the moments of one quantity. Blocks enter with equal weight.
struct MomentRows {
    static constexpr std::size_t bins = 3;
    /// The variance between blocks is what is left of these squares after the squared mean is
    /// taken out, so they are summed to more than twice the precision of a double.
    static constexpr std::size_t wide_bins = 5;
    static constexpr std::size_t count = 4;

    binned::Row mean;          ///< Σ over blocks of the block's mean
    binned::Row mean_squares;  ///< Σ ‖block's mean‖²
    binned::Row squares;       ///< Σ d², with d a trial's distance from its block's mean
    binned::Row fourths;       ///< Σ d⁴

    constexpr MomentRows(std::size_t top, std::size_t word, std::size_t width)
        : mean{top, word, width, bins},
          mean_squares{top + 1, word + bins * width, 1, wide_bins},
          squares{top + 2, mean_squares.word + wide_bins, 1, bins},
          fourths{top + 3, squares.word + bins, 1, bins} {}

    static constexpr std::size_t words(std::size_t width) { return bins * (width + 2) + wide_bins; }
};

/// How trials are grouped. A result file keeps it, and a resumed run goes on with the file's.
struct Blocking {
    std::size_t block_trials = 8;   ///< 2, or a power of two from 8 on
    std::size_t sample_trials = 8;  ///< the first trials, whose directions are kept
    std::size_t sample_terms = 0;   ///< longer directions are folded to this length; 0 for none

    bool operator==(const Blocking&) const = default;
};

/// The sums that format version 1 lacks. They follow all others, so they can be cut off.
struct ExtraSums {
    bool groups = false;  ///< of trials, and the histogram of d²
    bool test_groups = false;
    bool split = false;
    std::size_t tallies = 0;
    std::size_t choices = 0;
};

/// Where each sum of a cell lies. This is part of the file format; see docs/file-format.md.
struct CellLayout {
    static constexpr std::size_t sample_values_per_word = 4;
    static constexpr std::size_t group_bins = 2;  ///< at least ten digits

    std::size_t terms = 1;
    std::size_t points = 0;
    Blocking blocking = {};
    ExtraSums extras = {};

    /// The scalars are the error, then each point's prediction and error.
    [[nodiscard]] std::size_t scalars() const { return 1 + 2 * points; }

    static constexpr std::size_t failed_fits_word = 0;
    static constexpr binned::Row train_loss{0, 1, 1, MomentRows::bins};

    static constexpr MomentRows scalar(std::size_t index, std::size_t width = 1) {
        return {1 + index * MomentRows::count, 1 + train_loss.bins + index * MomentRows::words(1),
                width};
    }
    static constexpr MomentRows error() { return scalar(0); }
    static constexpr MomentRows prediction(std::size_t point) { return scalar(1 + 2 * point); }
    static constexpr MomentRows point_error(std::size_t point) { return scalar(2 + 2 * point); }
    [[nodiscard]] MomentRows coordinates() const { return scalar(scalars(), terms); }

    /// The sample is 16-bit integers, `[trial][term]`.
    [[nodiscard]] std::size_t sample_word() const {
        return coordinates().mean.word + MomentRows::words(terms);
    }
    [[nodiscard]] std::size_t sample_width() const {
        return blocking.sample_terms == 0 ? terms : std::min(terms, blocking.sample_terms);
    }
    /// Term j of a direction goes to place j mod `sample_width()`. These fixed, scattered signs
    /// make that keep inner products on average.
    [[nodiscard]] double folding_sign(std::size_t term) const {
        std::uint64_t bits = (term + 1) * 0x9E3779B97F4A7C15U;
        bits = (bits ^ (bits >> 31U)) * 0xBF58476D1CE4E5B9U;
        return sample_width() == terms || (bits >> 63U) == 0 ? 1 : -1;
    }
    /// A block of two trials has one direction, so its size matters: the bits of one double each.
    [[nodiscard]] std::size_t sample_scale_word() const {
        return sample_word() + blocking.sample_trials * sample_width() / sample_values_per_word;
    }
    [[nodiscard]] bool has_pairs() const { return blocking.block_trials == 2; }

    /// Each extra row follows the one before, and has no words or top if it is absent.
    [[nodiscard]] binned::Row error_groups() const {
        return {1 + (scalars() + 1) * MomentRows::count,
                sample_scale_word() + (has_pairs() ? blocking.sample_trials / 2 : 0),
                extras.groups ? group_count : 0, group_bins};
    }
    /// The deviations, and after them a row with the number of trials that they are summed over.
    [[nodiscard]] binned::Row test_groups() const {
        return after(error_groups(), extras.test_groups ? group_count : 0);
    }
    [[nodiscard]] binned::Row tested() const {
        return after(test_groups(), extras.test_groups ? 1 : 0);
    }
    /// By pairs of groups, so that a block of two trials lies in one.
    enum class Split { spread, learner_gap, noise_gap };
    [[nodiscard]] binned::Row split(Split which) const {
        return nth_after(tested(), static_cast<std::size_t>(which),
                         extras.split ? group_count / 2 : 0);
    }
    [[nodiscard]] binned::Row choices() const {
        return after(split(Split::noise_gap), extras.choices);
    }
    [[nodiscard]] binned::Row tally(std::size_t index) const {
        return nth_after(choices(), index, 1);
    }

    [[nodiscard]] std::size_t tops() const { return tally(extras.tallies).top; }
    [[nodiscard]] std::size_t words() const { return tally(extras.tallies).word; }

    template <class Visit>
    void for_each_row(Visit visit) const {
        visit(train_loss);
        for (std::size_t index = 0; index <= scalars(); ++index) {
            const MomentRows rows = index < scalars() ? scalar(index) : coordinates();
            for (const binned::Row& row :
                 {rows.mean, rows.mean_squares, rows.squares, rows.fourths}) {
                visit(row);
            }
        }
        for (const binned::Row& row :
             {error_groups(), test_groups(), tested(), split(Split::spread),
              split(Split::learner_gap), split(Split::noise_gap), choices()}) {
            if (row.width > 0) {
                visit(row);
            }
        }
        for (std::size_t index = 0; index < extras.tallies; ++index) {
            visit(tally(index));
        }
    }

    static binned::Row after(const binned::Row& row, std::size_t width) {
        return {row.top + (row.width > 0 ? 1 : 0), row.word + row.width * row.bins, width,
                group_bins};
    }
    static binned::Row nth_after(const binned::Row& row, std::size_t index, std::size_t width) {
        const binned::Row first = after(row, width);
        return {first.top + (width > 0 ? index : 0), first.word + index * width * group_bins, width,
                group_bins};
    }
};

}  // namespace bvsweep
