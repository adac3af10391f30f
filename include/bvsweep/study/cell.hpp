#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "bvsweep/core/ranges.hpp"

namespace bvsweep {

enum class Intercept { free, penalized, none };

constexpr std::string_view name_of(Intercept intercept) {
    constexpr std::array<std::string_view, 3> names{"free", "penalized", "none"};
    return names.at(static_cast<std::size_t>(intercept));
}

/// A cell as a learner sees it: its positions on the five axes that every grid has.
struct Cell {
    std::size_t intercept = 0;
    std::size_t n = 0;
    std::size_t sigma = 0;
    std::size_t k = 0;
    std::size_t lambda = 0;
    std::size_t further = 0;  ///< its number among the combinations of all other axes
};

/// The cells that one fit may serve, as positions. They are numbered with λ fastest, then K.
struct CellBox {
    IndexRange ks;
    IndexRange lambdas;
    IndexRange stages = {0, 1};  ///< see `Study::stages`

    [[nodiscard]] std::size_t stage_size() const { return ks.size() * lambdas.size(); }
    [[nodiscard]] std::size_t size() const { return stages.size() * stage_size(); }
    /// In the box's first stage.
    [[nodiscard]] std::size_t index(std::size_t k, std::size_t lambda) const {
        return (k - ks.begin) * lambdas.size() + lambda - lambdas.begin;
    }
    [[nodiscard]] std::size_t k(std::size_t index) const {
        return ks.begin + index / lambdas.size() % ks.size();
    }
    [[nodiscard]] std::size_t lambda(std::size_t index) const {
        return lambdas.begin + index % lambdas.size();
    }
    [[nodiscard]] std::size_t stage(std::size_t index) const {
        return stages.begin + index / stage_size();
    }
};

}  // namespace bvsweep
