#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "bvsweep/learn/model.hpp"
#include "bvsweep/learn/pacer.hpp"

namespace bvsweep {

struct RankedRow {
    std::uint32_t row = 0;
    std::uint32_t rank = 0;  ///< the same for equal values of the input
};

/// The rows of a training set in the order of each input. One sort serves every node of every tree.
class SortedInputs {
public:
    void sort(const Inputs& inputs, Pacer& pacer);

    struct Place {
        std::uint32_t position = 0;
        std::uint32_t rank = 0;
    };
    /// After `sort`, finds where each row stands in each order.
    void find_places(Pacer& pacer);
    [[nodiscard]] const Place* places(std::size_t input) const {
        return &places_[input * inputs_.count];
    }

    [[nodiscard]] const Inputs& inputs() const { return inputs_; }
    [[nodiscard]] const RankedRow* by(std::size_t input) const {
        return rows_.data() + input * inputs_.count;
    }

private:
    struct Item {
        double value;
        std::uint32_t row;
    };

    void sort_items(const double* values);

    Inputs inputs_;
    std::vector<RankedRow> rows_;
    std::vector<Place> places_;
    std::vector<Item> items_;
    std::vector<std::uint32_t> bucket_of_;
    std::vector<std::uint32_t> bucket_starts_;
};

/// Puts some rows in an input's order, by marking their positions in a bitmap and reading it back.
class SubsetSorter {
public:
    /// Returns `out`.
    const RankedRow* sort(const SortedInputs& sorted, std::size_t input,
                          std::span<const RankedRow> rows, RankedRow* out);

private:
    std::vector<std::uint64_t> marks_;
    std::vector<std::uint64_t> marked_words_;  ///< a bit for each word of those
    std::vector<RankedRow> by_position_;
};

}  // namespace bvsweep
