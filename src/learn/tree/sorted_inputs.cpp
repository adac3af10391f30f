#include "bvsweep/learn/tree/sorted_inputs.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "bvsweep/core/vectorised.hpp"

namespace bvsweep {

void SortedInputs::sort(const Inputs& inputs, Pacer& pacer) {
    inputs_ = inputs;
    const std::size_t count = inputs.count;
    rows_.resize(count * inputs.dimension);
    items_.resize(count);
    bucket_of_.resize(count);
    for (std::size_t input = 0; input < inputs.dimension; ++input) {
        sort_items(inputs.column(input));
        RankedRow* const out = rows_.data() + input * count;
        std::uint32_t rank = 0;
        for (std::size_t i = 0; i < count; ++i) {
            rank += static_cast<std::uint32_t>(i > 0 && items_[i].value != items_[i - 1].value);
            out[i] = {items_[i].row, rank};
        }
        pacer.advance(20 * count);
    }
}

void SortedInputs::find_places(Pacer& pacer) {
    places_.resize(rows_.size());
    for (std::size_t input = 0; input < inputs_.dimension; ++input) {
        for (std::uint32_t position = 0; position < inputs_.count; ++position) {
            const RankedRow own = by(input)[position];
            places_[input * inputs_.count + own.row] = {position, own.rank};
        }
        pacer.advance(2 * inputs_.count);
    }
}

BVSWEEP_VECTORISED const RankedRow* SubsetSorter::sort(const SortedInputs& sorted,
                                                       std::size_t input,
                                                       std::span<const RankedRow> rows,
                                                       RankedRow* out) {
    const SortedInputs::Place* const places = sorted.places(input);
    if (constexpr std::size_t few = 32; rows.size() <= few) {  // counting has no branch to miss
        std::array<std::int32_t, few> positions;
        positions.fill(INT32_MAX);
        for (std::size_t i = 0; i < rows.size(); ++i) {
            positions[i] = static_cast<std::int32_t>(places[rows[i].row].position);
        }
        for (std::size_t i = 0; i < rows.size(); ++i) {
            std::int32_t before = 0;
            _Pragma("GCC unroll 1") for (const std::int32_t position : positions) {
                before += position < positions[i] ? 1 : 0;
            }
            out[before] = {rows[i].row, places[rows[i].row].rank};
        }
        return out;
    }
    by_position_.resize(sorted.inputs().count);
    marks_.resize(divide_up(by_position_.size(), 64));
    marked_words_.resize(divide_up(marks_.size(), 64));
    for (std::size_t i = 0; i < rows.size();
         ++i) {  // apart, so that the misses of the cache overlap
        out[i] = {places[rows[i].row].position, places[rows[i].row].rank};
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const std::size_t position = out[i].row;
        by_position_[position] = {rows[i].row, out[i].rank};
        marks_[position / 64] |= std::uint64_t{1} << position % 64;
        marked_words_[position / 4096] |= std::uint64_t{1} << position / 64 % 64;
    }
    const auto take_marks = [](std::vector<std::uint64_t>& words, std::size_t word, auto visit) {
        for (std::uint64_t bits = std::exchange(words[word], 0); bits != 0; bits &= bits - 1) {
            visit(64 * word + static_cast<std::size_t>(std::countr_zero(bits)));
        }
    };
    RankedRow* next = out;
    for (std::size_t group = 0; group < marked_words_.size(); ++group) {
        take_marks(marked_words_, group, [&](std::size_t word) {
            take_marks(marks_, word,
                       [&](std::size_t position) { *next++ = by_position_[position]; });
        });
    }
    return out;
}

// Dealing the values into even buckets leaves little to compare, and comparisons are what a
// processor cannot predict. Equal values stay in the order of their rows.
void SortedInputs::sort_items(const double* values) {
    constexpr std::size_t crowded = 24;
    const std::size_t count = inputs_.count;
    double low = values[0];
    double high = values[0];
    for (std::size_t row = 0; row < count; ++row) {
        low = std::min(low, values[row]);
        high = std::max(high, values[row]);
    }
    const std::size_t buckets = 2 * count;
    const double scale = static_cast<double>(buckets - 1) / std::max(high - low, 1e-290);
    bucket_starts_.assign(buckets, 0);
    std::uint32_t fullest = 0;
    for (std::size_t row = 0; row < count; ++row) {
        bucket_of_[row] = static_cast<std::uint32_t>((values[row] - low) * scale);
        fullest = std::max(fullest, ++bucket_starts_[bucket_of_[row]]);
    }
    std::uint32_t total = 0;
    for (std::uint32_t& start : bucket_starts_) {
        start = total += start;
    }
    for (std::size_t row = count; row-- > 0;) {
        items_[--bucket_starts_[bucket_of_[row]]] = {values[row], static_cast<std::uint32_t>(row)};
    }

    const auto less = [](const Item& a, const Item& b) { return a.value < b.value; };
    for (std::size_t bucket = 0; fullest > crowded && bucket < buckets; ++bucket) {
        Item* const begin = items_.data() + bucket_starts_[bucket];
        Item* const end =
            items_.data() + (bucket + 1 < buckets ? bucket_starts_[bucket + 1] : count);
        if (end > begin + crowded && !std::is_sorted(begin, end, less)) {
            std::stable_sort(begin, end, less);
        }
    }
    for (std::size_t i = 1; i < count; ++i) {
        const Item item = items_[i];
        std::size_t place = i;
        for (; place > 0 && less(item, items_[place - 1]); --place) {
            items_[place] = items_[place - 1];
        }
        items_[place] = item;
    }
}

}  // namespace bvsweep
