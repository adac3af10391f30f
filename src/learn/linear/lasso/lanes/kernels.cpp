#include "bvsweep/learn/linear/lasso/kernels.hpp"

#include <algorithm>
#include <numeric>

#include "bvsweep/core/ranges.hpp"
#include "bvsweep/vector/lanes.hpp"

namespace bvsweep::BVSWEEP_PATH {
namespace {

Lanes load_piece(const double* values, std::size_t piece) {
    return Lanes::load_unaligned(values + piece * lane_count);
}

template <std::size_t Height, std::size_t Width>
void dot_blocks(ColumnList list, const double* const* vectors, double* const* outs) {
    const std::size_t pieces = divide_up(list.length, lane_count);
    in_pieces<Height>(0, list.columns.size(), [&](std::size_t first, auto height) {
        auto sums = make_block<height, Width>(zero_entry);
        accumulate<Sign::plus>(
            sums, pieces, [&](auto i, auto r) { return load_piece(list.columns[first + r], i); },
            [&](auto i, auto c) { return load_piece(vectors[c], i); });
        BVSWEEP_UNROLL
        for (std::size_t r = 0; r < height.value; ++r) {
            BVSWEEP_UNROLL
            for (std::size_t c = 0; c < Width; ++c) {
                outs[c][first + r] = sum_of_lanes(sums[r][c]);
            }
        }
    });
}

void dot_columns(ColumnList list, const double* vector, double* out) {
    dot_blocks<6, 1>(list, &vector, &out);
}

/// Long columns do not fit in the nearest cache, and are best read from end to end.
void combine_long_columns(ColumnList list, const double* weights, double* out) {
    const std::size_t pieces = divide_up(list.length, lane_count);
    std::fill_n(out, pieces * lane_count, 0.0);
    in_pieces<6>(0, list.columns.size(), [&](std::size_t first, auto width) {
        const auto factors =
            make_block<1, width>([&](auto, auto c) { return Lanes(weights[first + c]); });
        std::array<const double*, width> columns{};
        std::copy_n(&list.columns[first], width.value, columns.begin());
        for (std::size_t i = 0; i < pieces; ++i) {
            Lanes sum = load_piece(out, i);
            BVSWEEP_UNROLL
            for (std::size_t c = 0; c < width.value; ++c) {
                sum = xsimd::fma(load_piece(columns[c], i), factors[0][c], sum);
            }
            sum.store_unaligned(out + i * lane_count);
        }
    });
}

void combine_columns(ColumnList list, const double* weights, double* out) {
    if (list.length > 128) {
        combine_long_columns(list, weights, out);
        return;
    }
    in_pieces<8>(0, divide_up(list.length, lane_count), [&](std::size_t first, auto height) {
        auto sums = make_block<height, 1>(zero_entry);
        accumulate<Sign::plus>(
            sums, list.columns.size(),
            [&](auto j, auto r) { return load_piece(list.columns[j], first + r); },
            [&](auto j, auto /*c*/) { return Lanes(weights[j]); });
        BVSWEEP_UNROLL
        for (std::size_t r = 0; r < height.value; ++r) {
            sums[r][0].store_unaligned(out + (first + r) * lane_count);
        }
    });
}

double find_entry_times(const EntryRace& race, double* times) {
    const Lanes now(race.time);
    const Lanes final_bound(race.final_bound);
    const Lanes bound_slope(race.bound_slope);
    Lanes latest(0.0);
    for (std::size_t i = 0, pieces = divide_up(race.count, lane_count); i < pieces; ++i) {
        const Lanes slope = load_piece(race.slopes, i);
        const Lanes at_end = minus_product(now, slope, load_piece(race.correlations, i));
        const Lanes excess = xsimd::abs(at_end) - final_bound;
        const Lanes closing = bound_slope - xsimd::select(at_end > Lanes(0.0), slope, -slope);
        // One that rounding has already taken past its bound enters now.
        const Lanes meeting = xsimd::select(excess < now * closing, excess / closing, now);
        const Lanes time = xsimd::select(excess > load_piece(race.margins, i), meeting, Lanes(0.0));
        time.store_unaligned(times + i * lane_count);
        latest = xsimd::max(latest, time);
    }
    return *std::max_element(doubles(&latest), doubles(&latest) + lane_count);
}

double count_misses(const OptimalityClaim& claim) {
    const Lanes bound(claim.bound);
    const Lanes count(static_cast<double>(claim.count));
    Lanes positions;
    std::iota(doubles(&positions), doubles(&positions) + lane_count, 0.0);
    Lanes misses(0.0);
    for (std::size_t i = 0, pieces = divide_up(claim.count, lane_count); i < pieces; ++i) {
        const Lanes weight = load_piece(claim.weights, i);
        const Lanes rest =
            minus_product(Lanes(claim.ridge), weight, load_piece(claim.gradients, i));
        const Lanes miss = xsimd::select(weight == Lanes(0.0), xsimd::abs(rest) - bound,
                                         xsimd::abs(rest - xsimd::copysign(bound, weight)));
        const auto is_met = miss / load_piece(claim.lengths, i) <= Lanes(claim.tolerance);
        misses += xsimd::select(is_met | (positions >= count), Lanes(0.0), Lanes(1.0));
        positions += Lanes(static_cast<double>(lane_count));
    }
    return sum_of_lanes(misses);
}

}  // namespace

LassoKernels lasso_kernels() {
    return {dot_columns, dot_blocks<4, LassoKernels::cross_width>, combine_columns,
            find_entry_times, count_misses};
}

}  // namespace bvsweep::BVSWEEP_PATH
