#pragma once

#include <array>
#include <span>

#include "bvsweep/stats/block_summary.hpp"
#include "bvsweep/stats/cell_layout.hpp"

namespace bvsweep {

/// Adds a block's moments at several points to a cell's sums, with the same result as one by one.
/// Every scalar has rows of its own, so only loops across the scalars can be vectorised.
class ScalarStrip {
public:
    static constexpr std::size_t points = 16;

    /// At most `points` of them.
    explicit ScalarStrip(std::span<const PointSummary> summaries) : count_(2 * summaries.size()) {
        for (std::size_t i = 0; i < count_; ++i) {
            const BlockMoments& moments =
                i % 2 == 0 ? summaries[i / 2].prediction : summaries[i / 2].error;
            terms_[mean][i] = moments.mean;
            terms_[squares][i] = moments.squares;
            terms_[fourths][i] = moments.fourths;
        }
        for (std::size_t i = 0; i < count_; ++i) {
            const DoubleDouble square = exact_product(terms_[mean][i], terms_[mean][i]);
            terms_[mean_squares][i] = square.high;
            low_squares_[i] = square.low;
        }
    }

    /// `rows` are those of the same points, which lie one after another.
    void add_to(const PointRows* rows, std::int32_t* tops, std::int64_t* words) {
        scale_terms(rows, tops, words);
        constexpr std::size_t bins = MomentRows::bins;
        const std::size_t base = rows->prediction.mean.word;
        std::array<std::array<std::int64_t, most>, MomentRows::scalar_words> pieces;
        for (std::size_t i = 0; i < count_; ++i) {
            std::array rests{terms_[mean][i], terms_[mean_squares][i], terms_[squares][i],
                             terms_[fourths][i], low_squares_[i]};
            for (std::size_t bin = 0; bin < bins; ++bin) {
                pieces[bin][i] = binned::split_off(rests[mean]);
                pieces[bins + MomentRows::wide_bins + bin][i] = binned::split_off(rests[squares]);
                pieces[2 * bins + MomentRows::wide_bins + bin][i] =
                    binned::split_off(rests[fourths]);
            }
            for (std::size_t bin = 0; bin < MomentRows::wide_bins; ++bin) {
                pieces[bins + bin][i] =
                    binned::split_off(rests[mean_squares]) + binned::split_off(rests.back());
            }
        }
        for (std::size_t i = 0; i < count_; ++i) {
            for (std::size_t word = 0; word < pieces.size(); ++word) {
                words[base + i * pieces.size() + word] += pieces[word][i];
            }
        }
    }

private:
    static constexpr std::size_t most = 2 * points;
    /// In the order of `MomentRows`.
    static constexpr std::size_t mean = 0, mean_squares = 1, squares = 2, fourths = 3;

    /// Makes room in the rows, and takes the terms to their units. An overflowed row gets zeros.
    void scale_terms(const PointRows* point_rows, std::int32_t* tops, std::int64_t* words) {
        const std::int32_t* const own = tops + point_rows->prediction.mean.top;
        int are_usual = 1;
        for (std::size_t i = 0; i < count_; ++i) {
            for (std::size_t row = 0; row < MomentRows::count; ++row) {
                const std::int32_t needed = binned::top_for(binned::exponent_of(terms_[row][i]));
                const std::int32_t top = own[i * MomentRows::count + row];
                are_usual &=
                    static_cast<int>(needed <= top) & static_cast<int>(top != binned::overflowed);
            }
        }
        const auto make_room = [&](const binned::Row& row, double& term) {
            const std::int32_t needed = binned::top_for(binned::exponent_of(term));
            if (needed > tops[row.top]) {
                binned::raise(row, tops, words, needed);
            }
            term = tops[row.top] == binned::overflowed ? 0 : term;
        };
        for (std::size_t i = 0; are_usual == 0 && i < count_; ++i) {
            const MomentRows& rows =
                i % 2 == 0 ? point_rows[i / 2].prediction : point_rows[i / 2].error;
            make_room(rows.mean, terms_[mean][i]);
            make_room(rows.mean_squares, terms_[mean_squares][i]);
            make_room(rows.squares, terms_[squares][i]);
            make_room(rows.fourths, terms_[fourths][i]);
            low_squares_[i] = terms_[mean_squares][i] == 0 ? 0 : low_squares_[i];
        }
        for (std::size_t i = 0; i < count_; ++i) {
            for (std::size_t row = 0; row < MomentRows::count; ++row) {
                terms_[row][i] *= binned::scale_for(own[i * MomentRows::count + row]);
            }
            low_squares_[i] *= binned::scale_for(own[i * MomentRows::count + mean_squares]);
        }
    }

    std::size_t count_;
    std::array<std::array<double, most>, MomentRows::count> terms_;
    std::array<double, most> low_squares_;  ///< what rounding took from the mean's square
};

}  // namespace bvsweep
