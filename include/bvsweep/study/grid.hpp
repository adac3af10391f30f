#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <vector>

#include "bvsweep/core/ranges.hpp"

namespace bvsweep {

enum class Intercept { free, penalized, none };

constexpr std::string_view name_of(Intercept intercept) {
    constexpr std::array<std::string_view, 3> names{"free", "penalized", "none"};
    return names.at(static_cast<std::size_t>(intercept));
}

/// A cell's index along each axis.
struct Cell {
    std::size_t intercept = 0;
    std::size_t n = 0;
    std::size_t sigma = 0;
    std::size_t k = 0;
    std::size_t lambda = 0;
};

/// Some K and λ, as positions on their axes. They are numbered with λ fastest.
struct CellBox {
    IndexRange ks;
    IndexRange lambdas;

    [[nodiscard]] std::size_t size() const { return ks.size() * lambdas.size(); }
    [[nodiscard]] std::size_t index(std::size_t k, std::size_t lambda) const {
        return (k - ks.begin) * lambdas.size() + lambda - lambdas.begin;
    }
    [[nodiscard]] std::size_t k(std::size_t index) const {
        return ks.begin + index / lambdas.size();
    }
    [[nodiscard]] std::size_t lambda(std::size_t index) const {
        return lambdas.begin + index % lambdas.size();
    }
};

/// The axes of a sweep. Cells are numbered in this order, the last axis fastest.
struct Grid {
    std::vector<Intercept> intercepts;
    std::vector<std::size_t> samples;
    std::vector<double> sigmas;
    std::vector<std::size_t> complexities;
    std::vector<double> lambdas;

    [[nodiscard]] std::size_t size() const {
        return intercepts.size() * samples.size() * sigmas.size() * complexities.size() *
               lambdas.size();
    }

    [[nodiscard]] std::size_t index(const Cell& cell) const {
        std::size_t index = cell.intercept * samples.size() + cell.n;
        index = index * sigmas.size() + cell.sigma;
        index = index * complexities.size() + cell.k;
        return index * lambdas.size() + cell.lambda;
    }

    [[nodiscard]] Cell cell(std::size_t index) const {
        const auto take = [&index](std::size_t length) {
            const std::size_t position = index % length;
            index /= length;
            return position;
        };
        Cell cell;
        cell.lambda = take(lambdas.size());
        cell.k = take(complexities.size());
        cell.sigma = take(sigmas.size());
        cell.n = take(samples.size());
        cell.intercept = index;
        return cell;
    }
};

}  // namespace bvsweep
