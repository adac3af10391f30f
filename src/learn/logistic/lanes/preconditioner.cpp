#include "bvsweep/learn/logistic/lanes/preconditioner.hpp"

#include <algorithm>

#include "bvsweep/learn/dense/algebra.hpp"

namespace bvsweep::BVSWEEP_PATH {

std::size_t Preconditioner::plan(MatrixView features, std::size_t scores) {
    const std::size_t together = features.count * scores <= largest_hessian_block ? scores : 1;
    const std::size_t width = std::min(features.count, largest_hessian_block);
    blocks_.clear();
    for (std::size_t score = 0; score < scores; score += together) {
        for (std::size_t first = 0; first < features.count; first += width) {
            blocks_.push_back(
                {{score, score + together}, {first, std::min(features.count, first + width)}});
        }
    }
    curvatures_.assign(features.rows, 1);
    squares_.assign(features.count, 0);
    for (std::size_t j = 0; j < features.count; ++j) {
        add_cross(features.columns(j, 1), features.columns(j, 1), {&squares_[j], 1, 1, 0});
    }
    // For each unknown. A product is bound by memory, and gets half as much done in the time.
    const std::size_t size = together * width;
    return 1 + size * (features.rows / 4 + size / 6) / (4 * features.rows + 2 * size);
}

void Preconditioner::refresh(MatrixView features, MatrixView probabilities, const double* penalties,
                             Pacer& pacer) {
    squares_.clear();
    for (Block& block : blocks_) {
        const std::size_t width = block.features.size();
        const MatrixView own = features.columns(block.features.begin, width);
        const MatrixView chances = probabilities.columns(block.scores.begin, block.scores.size());
        Columns& hessian = block.factor;
        hessian.assign(width * chances.count, width * chances.count);
        for (std::size_t right = 0; right < chances.count; ++right) {
            for (std::size_t left = right; left < chances.count; ++left) {
                const double same = left == right ? 1 : 0;
                std::transform(chances[left], chances[left] + own.rows, chances[right],
                               curvatures_[0],
                               [same](double p, double q) { return p * (same - q); });
                const MatrixRef part{hessian[right * width] + left * width, width, width,
                                     hessian.stride()};
                add_weighted_cross(own, curvatures_[0], own, part, pacer);
                for (std::size_t j = 0; j < width; ++j) {
                    part[j][j] += same * penalties[block.features.begin + j];
                    for (std::size_t i = 0; left > right && i < j; ++i) {
                        part[j][i] = part[i][j];
                    }
                }
            }
        }
        factor_cholesky(hessian.all(), pacer);
    }
}

bool Preconditioner::can_wait(const double* penalties) const {
    double condition = 0;
    for (std::size_t j = 1; j < squares_.size(); ++j) {  // the first is the constant
        condition += squares_[j] / penalties[j];
    }
    return condition < 1e9;
}

void Preconditioner::solve(MatrixView right, const double* penalties, MatrixRef out) {
    if (is_diagonal()) {
        constexpr double usual_curvature = 0.1;
        for (std::size_t s = 0; s < out.count; ++s) {
            for (std::size_t j = 0; j < squares_.size(); ++j) {
                out[s][j] = right[s][j] / (usual_curvature * squares_[j] + penalties[j]);
            }
        }
        return;
    }
    for (const Block& block : blocks_) {
        const std::size_t width = block.features.size();
        unknowns_.assign(width * block.scores.size(), 1);
        for (std::size_t s = 0; s < block.scores.size(); ++s) {
            std::copy_n(right[block.scores.begin + s] + block.features.begin, width,
                        unknowns_[0] + s * width);
        }
        solve_cholesky(block.factor.all(), unknowns_[0]);
        for (std::size_t s = 0; s < block.scores.size(); ++s) {
            std::copy_n(unknowns_[0] + s * width, width,
                        out[block.scores.begin + s] + block.features.begin);
        }
    }
    if (is_whole() || out.count == 1) {
        return;
    }
    // Adding one weight to every class changes no probability. Each class's own block cannot see
    // that flat direction, so the step is kept out of it, as the optimum is.
    for (std::size_t j = 0; j < out.rows; ++j) {
        double sum = 0;
        for (std::size_t s = 0; s < out.count; ++s) {
            sum += out[s][j];
        }
        for (std::size_t s = 0; s < out.count; ++s) {
            out[s][j] -= sum / as_double(out.count);
        }
    }
}

}  // namespace bvsweep::BVSWEEP_PATH
