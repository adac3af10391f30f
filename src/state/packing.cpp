#include "bvsweep/state/packing.hpp"

#include <malloc.h>

#include <algorithm>
#include <bit>
#include <stdexcept>

namespace bvsweep {
namespace {

constexpr std::size_t numbers_in_group = 16;
constexpr unsigned width_bits = 7;
constexpr unsigned word_bits = 64;

/// 0, −1, 1, −2, … become 0, 1, 2, 3, …, so that small numbers of either sign are short.
std::uint64_t zigzag(std::int64_t number) {
    const std::uint64_t doubled = static_cast<std::uint64_t>(number) << 1U;
    return number < 0 ? ~doubled : doubled;
}

std::int64_t from_zigzag(std::uint64_t code) {
    return static_cast<std::int64_t>((code & 1U) != 0 ? ~(code >> 1U) : code >> 1U);
}

class BitWriter {
public:
    explicit BitWriter(std::vector<std::int64_t>& words) : words_(words) {}

    template <class Integer>
    void write_all(const std::vector<Integer>& numbers) {
        for (std::size_t first = 0; first < numbers.size(); first += numbers_in_group) {
            const std::size_t end = std::min(numbers.size(), first + numbers_in_group);
            std::uint64_t any = 0;
            for (std::size_t i = first; i < end; ++i) {
                any |= zigzag(numbers[i]);
            }
            const auto width = static_cast<unsigned>(std::bit_width(any));
            write(width, width_bits);
            for (std::size_t i = first; width > 0 && i < end; ++i) {
                write(zigzag(numbers[i]), width);
            }
        }
    }

    void finish() {
        if (used_ > 0) {
            words_.push_back(static_cast<std::int64_t>(open_));
        }
    }

private:
    void write(std::uint64_t bits, unsigned width) {
        open_ |= bits << used_;
        used_ += width;
        if (used_ >= word_bits) {
            words_.push_back(static_cast<std::int64_t>(open_));
            used_ -= word_bits;
            open_ = used_ == 0 ? 0 : bits >> (width - used_);
        }
    }

    std::vector<std::int64_t>& words_;
    std::uint64_t open_ = 0;
    unsigned used_ = 0;
};

class BitReader {
public:
    explicit BitReader(std::span<const std::int64_t> words) : words_(words) {}

    template <class Integer>
    std::vector<Integer> read_all(std::size_t count) {
        std::vector<Integer> numbers(count);
        for (std::size_t first = 0; first < count; first += numbers_in_group) {
            const std::size_t end = std::min(count, first + numbers_in_group);
            const std::size_t width = read(width_bits);
            for (std::size_t i = first; width > 0 && i < end; ++i) {
                numbers[i] = static_cast<Integer>(from_zigzag(read(width)));
            }
        }
        return numbers;
    }

private:
    std::uint64_t read(std::size_t width) {
        if (width > word_bits || at_ + width > words_.size() * word_bits) {
            throw std::runtime_error("a cell's sums are cut short");
        }
        const std::size_t skipped = at_ % word_bits;
        std::uint64_t bits = static_cast<std::uint64_t>(words_[at_ / word_bits]) >> skipped;
        if (skipped + width > word_bits) {
            bits |= static_cast<std::uint64_t>(words_[at_ / word_bits + 1])
                    << (word_bits - skipped);
        }
        at_ += width;
        return width == word_bits ? bits : bits & ((std::uint64_t{1} << width) - 1);
    }

    std::span<const std::int64_t> words_;
    std::size_t at_ = 0;
};

std::vector<std::int64_t> pack_owned(std::vector<CellSums>& cells,
                                     const std::vector<std::int32_t>& owners, std::int32_t owner,
                                     bool consumes) {
    constexpr std::size_t words_between_trims = 2'000'000;
    std::size_t next_trim = words_between_trims;
    std::size_t plain_words = 0;
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
        plain_words += owners[cell] == owner ? cells[cell].layout().words() : 0;
    }
    std::vector<std::int64_t> packed;
    packed.reserve(plain_words);  // pages that stay unused cost nothing, and growing would copy
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
        if (owners[cell] == owner) {
            pack(cells[cell], packed);
        }
        if (consumes) {
            cells[cell].clear();
        }
        if (consumes && packed.size() >= next_trim) {
            next_trim += words_between_trims;
            malloc_trim(0);  // or the freed pages would stay with the process
        }
    }
    return packed;
}

}  // namespace

void pack(const CellSums& sums, std::vector<std::int64_t>& packed) {
    std::vector<std::int32_t> frame;
    sums.append_frame(frame);
    std::vector<std::int64_t> words;
    words.reserve(sums.word_count(frame));
    sums.append_words(words);

    const std::size_t start = packed.size();
    packed.push_back(0);
    BitWriter writer(packed);
    writer.write_all(frame);
    writer.write_all(words);
    writer.finish();
    packed[start] = static_cast<std::int64_t>(packed.size() - start);
}

std::span<const std::int64_t> first_packed(std::span<const std::int64_t> packed) {
    if (packed.empty() || packed.front() < 1 || packed.front() > std::ssize(packed)) {
        throw std::runtime_error("the sums are cut short");
    }
    return packed.first(static_cast<std::size_t>(packed.front()));
}

void unpack(std::span<const std::int64_t> packed, CellSums& sums) {
    BitReader reader(packed.subspan(1));
    const auto frame = reader.read_all<std::int32_t>(sums.frame_size());
    sums.assign(frame, reader.read_all<std::int64_t>(sums.word_count(frame)));
}

PackedSums pack_sums(State& state, std::vector<std::int32_t> owners, std::int32_t owner,
                     bool consumes) {
    PackedSums packed;
    packed.owners = std::move(owners);
    packed.body.resize(1);
    packed.remainder.resize(1);
    if (state.coverage.blocks() > 0) {
        packed.body.front() = pack_owned(state.body, packed.owners, owner, consumes);
    }
    if (state.coverage.remainder_trials() > 0) {
        packed.remainder.front() = pack_owned(state.remainder, packed.owners, owner, consumes);
    }
    return packed;
}

PackedSums pack_sums(State& state, bool consumes) {
    return pack_sums(state, std::vector<std::int32_t>(state.body.size()), 0, consumes);
}

}  // namespace bvsweep
