#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

// If the deviations from a node's mean add up to S on the left of a split, and those rows weigh w
// of the node's W, the split lowers the RSS by S²/w + S²/(W − w) = S² W/(w (W − w)). A rule follows
// S² as rows move to the left.
namespace bvsweep {

/// A training row, in the node that is being split.
struct GrowingRow {
    double term = 0;           ///< what the rule adds for it
    std::uint32_t weight = 0;  ///< how often the row was drawn
    std::uint16_t goes_right = 0;
    std::uint16_t label = 0;
};

/// A row's term is its weight times its deviation.
struct SquaredErrorRule {
    double impurity = 0;  ///< the node's RSS
    double sum = 0;

    void start() { sum = 0; }
    void add(const GrowingRow& row) { sum += row.term; }
    [[nodiscard]] double squared_sum(std::uint32_t /*weight*/) const { return sum * sum; }
};

/// W times Gini's impurity is the RSS of the classes' indicators. With the weights l on the left
/// and the shares p in the node, S² = ‖l − w p‖². A row's term is its weight times its class's p.
struct GiniRule {
    double impurity = 0;
    double share_squares = 0;  ///< ‖p‖²
    std::span<double> left;
    double left_squares = 0;
    double products = 0;

    void start() {
        std::ranges::fill(left, 0);
        left_squares = products = 0;
    }
    void add(const GrowingRow& row) {
        const double weight = row.weight;
        left_squares += weight * (2 * left[row.label] + weight);
        left[row.label] += weight;
        products += row.term;
    }
    [[nodiscard]] double squared_sum(std::uint32_t weight) const {
        return left_squares + weight * (weight * share_squares - 2 * products);
    }
};

}  // namespace bvsweep
