#include <cmath>

#include "bvsweep/learn/dense/algebra.hpp"
#include "bvsweep/vector/lanes.hpp"

namespace bvsweep::BVSWEEP_PATH {

// Left-looking, by panels of a line's width. Above the diagonal a panel is left with zeros.
void factor_cholesky(MatrixRef matrix, Pacer& pacer) {
    const std::size_t size = matrix.count;
    for (std::size_t first = 0; first < size; first += line_size) {
        const MatrixRef below = matrix.from_row(first);
        const MatrixRef panel = below.columns(first, std::min(line_size, size - first));
        std::array<double, line_size> least_pivots{};
        for (std::size_t c = 0; c < panel.count; ++c) {
            least_pivots[c] = std::max(1e-14 * panel[c][c], 1e-300);
        }
        subtract_product(below.columns(0, first), {below.values, below.stride, 1}, panel);
        for (std::size_t c = 0; c < panel.count; ++c) {
            double* const column = panel[c];
            subtract_product(panel.columns(0, c), {panel.values + c, panel.stride, 0},
                             panel.columns(c, 1));
            const bool is_lost = !(column[c] > least_pivots[c]);
            const double inverse = 1 / std::sqrt(is_lost ? least_pivots[c] : column[c]);
            std::fill_n(column, c, 0.0);
            std::for_each(column + c, column + panel.rows,
                          [scale = is_lost ? 0 : inverse](double& entry) { entry *= scale; });
            column[c] = inverse;
        }
        pacer.advance(below.rows * first);
    }
}

void solve_cholesky(MatrixView factor, double* x) {
    const std::size_t size = factor.count;
    const auto rest = [&](std::size_t first) -> MatrixRef {
        return {x + first, size - first, 1, 0};
    };
    for (std::size_t first = 0; first < size; first += line_size) {
        const std::size_t end = std::min(size, first + line_size);
        for (std::size_t j = first; j < end; ++j) {
            x[j] *= factor[j][j];
            for (std::size_t i = j + 1; i < end; ++i) {
                x[i] -= factor[j][i] * x[j];
            }
        }
        if (end < size) {
            subtract_product(factor.columns(first, line_size).from_row(end), {x + first, 1, 0},
                             rest(end));
        }
    }
    for (std::size_t end = size; end > 0;) {
        const std::size_t first = (end - 1) / line_size * line_size;
        std::array<double, line_size> known{};
        if (end < size) {
            add_cross(factor.columns(first, line_size).from_row(end), rest(end),
                      {known.data(), line_size, 1, 0});
        }
        for (std::size_t j = end; j-- > first;) {
            x[j] = (x[j] - known[j - first]) * factor[j][j];
            for (std::size_t i = first; i < j; ++i) {
                known[i - first] += factor[i][j] * x[j];
            }
        }
        end = first;
    }
}

}  // namespace bvsweep::BVSWEEP_PATH
