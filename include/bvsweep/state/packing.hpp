#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "bvsweep/state/state.hpp"

namespace bvsweep {

/// Appends one cell's sums, with each few numbers cut to the bits that the largest of them needs.
/// This is part of the file format.
///
/// The first word counts those appended, itself too. A stream of bits follows, from the lowest bit
/// of each word: first the frame, then the words. Each is cut into runs of 16 numbers. A run is a
/// width of 7 bits, and then each number in that many bits, with 0, −1, 1, −2 written as 0, 1,
/// 2, 3.
///
/// The frame is the top bin of each row, and then the range of each histogram: 2¹⁷ minus the first
/// bin, and the end. The words are the count of failed fits, each `Sum`, and the histograms. A row
/// is `[bin][component]` from its top bin down, and bin b counts units of 2^(36 (b − 28)). The
/// errors' histogram is the count of zeros, and one for each value of a double's top 18 bits.
void pack(const CellSums& sums, std::vector<std::int64_t>& packed);

/// The words of the first cell in `packed`. Throws `std::runtime_error` if they are not all there.
std::span<const std::int64_t> first_packed(std::span<const std::int64_t> packed);

/// Takes the words of one cell. Throws `std::runtime_error` if they do not fit its layout.
void unpack(std::span<const std::int64_t> packed, CellSums& sums);

/// The sums of a state as a file holds them, in one part for each rank that packed some.
struct PackedSums {
    std::vector<std::int32_t> owners;  ///< the part of each cell
    std::vector<std::vector<std::int64_t>> body;
    std::vector<std::vector<std::int64_t>> remainder;
};

/// Packs the cells of one `owner`, as the only part. If it `consumes` the sums, they are left
/// empty, and the memory does not double.
PackedSums pack_sums(State& state, std::vector<std::int32_t> owners, std::int32_t owner,
                     bool consumes);
PackedSums pack_sums(State& state, bool consumes);

}  // namespace bvsweep
