#pragma once

#include <cstdint>
#include <vector>

#include "bvsweep/learn/model.hpp"

namespace bvsweep {

/// Turns inputs into the coordinates in which distance is Euclidean. Inputs that are constant on
/// the training set add the same to every distance, and are left out.
class Coordinates {
public:
    void fit(const Inputs& training, bool standardize);

    [[nodiscard]] std::size_t dimension() const { return axes_.size(); }

    /// How far the inputs' zero lies from that of the coordinates.
    [[nodiscard]] double shift() const;

    /// Writes coordinate `axis` of the points `chosen[0]` to `chosen[count − 1]`, `step` apart.
    void convert(const Inputs& points, std::size_t axis, const std::uint32_t* chosen,
                 std::size_t count, double* out, std::size_t step) const;

private:
    struct Axis {
        std::size_t input;
        double origin;
        double scale;
    };

    std::vector<Axis> axes_;
    std::vector<double> column_;
};

}  // namespace bvsweep
