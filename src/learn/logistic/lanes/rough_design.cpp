#include "bvsweep/learn/logistic/lanes/rough_design.hpp"

#include <cmath>

namespace bvsweep::BVSWEEP_PATH {

void RoughDesign::load(MatrixView features, std::span<const double> squares) {
    width_ = divide_up(features.count, float_lanes);
    rows_.resize((features.rows + most_rows) * width_);  // with room to read ahead
    lengths_.clear();
    std::vector<double> scales;
    for (const double square : squares) {
        lengths_.push_back(std::sqrt(square));
        scales.push_back(square > 0 ? 1 / lengths_.back() : 0);
    }
    constexpr std::size_t together = 32;  // rows that stay in cache while they are filled
    for (std::size_t first = 0; first < features.rows; first += together) {
        const std::size_t end = std::min(features.rows, first + together);
        for (std::size_t row = first; row < end; ++row) {
            rows_[(row + 1) * width_ - 1] = Floats(0.0F);
        }
        for (std::size_t j = 0; j < features.count; ++j) {
            for (std::size_t row = first; row < end; ++row) {
                floats(&rows_[row * width_])[j] = static_cast<float>(features[j][row] * scales[j]);
            }
        }
    }
}

template <std::size_t Rows>
void RoughDesign::add_rows(std::size_t first, MatrixView probabilities, MatrixRef moved) {
    const std::size_t width = width_;
    const Floats* const rows = &rows_[first * width];
    const auto* const next = reinterpret_cast<const char*>(rows + Rows * width);
    std::array<double, Rows> means{};
    for (std::size_t s = 0; s < moved.count; ++s) {
        const Floats* const direction = &direction_[s * width];
        std::array<Floats, Rows> dots;
        dots.fill(Floats(0.0F));
        for (std::size_t v = 0; v < width; ++v) {
            for_each_index<Rows>(
                [&](std::size_t r) { dots[r] += rows[r * width + v] * direction[v]; });
        }
        for_each_index<Rows>([&](std::size_t r) {
            moved[s][first + r] = scale_ * sum_groups<float_lanes>(dots[r]).get(0);
            means[r] += probabilities[s][first + r] * moved[s][first + r];
        });
    }
    for (std::size_t s = 0; s < moved.count; ++s) {
        std::array<Floats, Rows> factors;
        for_each_index<Rows>([&](std::size_t r) {
            // A smaller factor adds nothing, and its products would be slow denormals.
            const double factor =
                probabilities[s][first + r] * (moved[s][first + r] - means[r]) / scale_;
            factors[r] = Floats(std::abs(factor) > 1e-25 ? static_cast<float>(factor) : 0.0F);
        });
        Floats* const sums = &sums_[s * width];
        for (std::size_t v = 0; v < width; ++v) {
            // The next rows arrive while these are used again.
            for_each_index<divide_up(Rows * sizeof(Floats), 64)>([&](std::size_t line) {
                __builtin_prefetch(next + v * Rows * sizeof(Floats) + 64 * line);
            });
            Floats sum = sums[v];
            for_each_index<Rows>([&](std::size_t r) { sum += factors[r] * rows[r * width + v]; });
            sums[v] = sum;
        }
    }
}

void RoughDesign::add_hessian_product(MatrixView probabilities, MatrixView direction,
                                      MatrixRef moved, MatrixRef out) {
    const auto for_each_unknown = [&](auto visit) {
        for (std::size_t s = 0; s < direction.count; ++s) {
            for (std::size_t j = 0; j < direction.rows; ++j) {
                visit(s, j, s * width_ * float_lanes + j);
            }
        }
    };
    scale_ = 1e-300;
    for_each_unknown([&](std::size_t s, std::size_t j, std::size_t /*at*/) {
        scale_ = std::max(scale_, std::abs(direction[s][j]) * lengths_[j]);
    });
    direction_.assign(direction.count * width_, Floats(0.0F));
    for_each_unknown([&](std::size_t s, std::size_t j, std::size_t at) {
        floats(direction_.data())[at] = static_cast<float>(direction[s][j] * lengths_[j] / scale_);
    });
    constexpr std::size_t stretch = 128 * most_rows;  // longer sums would gather rounding errors
    for (std::size_t row = 0; row < moved.rows;) {
        sums_.assign(direction_.size(), Floats(0.0F));
        const std::size_t end = std::min(moved.rows, row + stretch);
        for (; row + most_rows <= end; row += most_rows) {
            add_rows<most_rows>(row, probabilities, moved);
        }
        for (; row < end; ++row) {
            add_rows<1>(row, probabilities, moved);
        }
        for_each_unknown([&](std::size_t s, std::size_t j, std::size_t at) {
            out[s][j] += floats(sums_.data())[at] * lengths_[j] * scale_;
        });
    }
}

}  // namespace bvsweep::BVSWEEP_PATH
