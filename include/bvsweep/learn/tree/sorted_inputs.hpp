#pragma once

#include <cstdint>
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
    std::vector<Item> items_;
    std::vector<std::uint32_t> bucket_of_;
    std::vector<std::uint32_t> bucket_starts_;
};

}  // namespace bvsweep
