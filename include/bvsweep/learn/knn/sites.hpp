#pragma once

#include <cstdint>
#include <vector>

#include "bvsweep/learn/knn/coordinates.hpp"
#include "bvsweep/learn/pacer.hpp"

namespace bvsweep {

/// The distinct points of a training set, in a k-d tree. The rows with the same inputs make one
/// site, so that a search costs no more where a table repeats itself.
struct Sites {
    /// The sites from `begin` to `end`. Its halves are the boxes `lower` and `lower + 1`.
    struct Box {
        std::uint32_t begin = 0;
        std::uint32_t end = 0;
        std::uint32_t lower = 0;  ///< 0 if the box is not divided
        std::uint32_t axis = 0;
        double cut = 0;
    };

    /// Sites are stored in shelves of this many. A tree's undivided boxes are the shelves.
    static constexpr std::size_t shelf_size = 32;

    std::size_t dimension = 0;
    std::size_t outputs = 1;
    std::vector<double> coordinates;    ///< `[shelf][axis][site]`; the last shelf is padded
    std::vector<double> targets;        ///< `[output][site]`: the mean over the site's rows
    std::vector<std::uint32_t> copies;  ///< how many rows it has
    std::vector<std::uint32_t> rows;    ///< one of them
    bool has_copies = false;
    double shift = 0;    ///< see `Coordinates::shift`
    double scatter = 0;  ///< the sum of the squared differences of rows' targets from their sites'
    std::vector<Box> boxes;
    std::vector<double> bounds;  ///< `[box][axis]`: the least and the greatest coordinate

    [[nodiscard]] std::size_t size() const { return copies.size(); }

    /// The first coordinate of a site. The others follow `shelf_size` apart.
    [[nodiscard]] const double* coordinates_of(std::size_t site) const {
        return coordinates.data() + site / shelf_size * shelf_size * dimension + site % shelf_size;
    }

    /// `row_targets` are as `as_outputs` gives them. Up to `most_undivided` sites stay in one box.
    void build(const FitTask& task, const double* row_targets, const Coordinates& space,
               std::size_t most_undivided, Pacer& pacer);

    /// The undivided box on whose side of every cut the point lies.
    [[nodiscard]] const Box& box_of(const double* point) const;

    /// The first step of `build`, which finds the sites.
    void merge_copies(const Inputs& training, const double* row_targets, Pacer& pacer);

private:
    void divide(Pacer& pacer);
};

}  // namespace bvsweep
