// A reflector I − u uᵀ takes A to A − u wᵀ − w uᵀ, with w = A u − (uᵀA u/2) u. Each step's update
// is put off, and made in the pass that multiplies by the next u. So the matrix is read once a
// step.
#include "bvsweep/learn/dense/tridiagonal.hpp"

#include <cmath>

#include "bvsweep/vector/lanes.hpp"

namespace bvsweep::BVSWEEP_PATH {
namespace {

constexpr std::size_t columns_a_pass = lane_count >= 8 ? 4 : 2;

struct StepVectors {
    double* last_u;
    double* last_w;
    const double* u;
    double* product;
};

/// Updates a few columns, and adds their part of A u.
void update_and_multiply(MatrixRef matrix, std::size_t column, const StepVectors& vectors) {
    const auto [last_u, last_w, u, product] = vectors;
    std::array<Lanes, columns_a_pass> own_last_u, own_last_w, own_u, dots;
    for_each_index<columns_a_pass>([&](std::size_t c) {
        own_last_u[c] = Lanes(vectors.last_u[column + c]);
        own_last_w[c] = Lanes(vectors.last_w[column + c]);
        own_u[c] = Lanes(vectors.u[column + c]);
        dots[c] = Lanes(0.0);
    });
    const std::size_t block_end = column / line_size * line_size + line_size;
    for (std::size_t i = block_end - line_size; i < matrix.rows; i += lane_count) {
        const Lanes left = Lanes::load_aligned(last_u + i);
        const Lanes right = Lanes::load_aligned(last_w + i);
        const Lanes along = Lanes::load_aligned(u + i);
        Lanes sum = Lanes::load_aligned(product + i);
        BVSWEEP_UNROLL
        for (std::size_t c = 0; c < columns_a_pass; ++c) {
            double* const place = matrix[column + c] + i;
            const Lanes entry =
                minus_product(left, own_last_w[c],
                              minus_product(right, own_last_u[c], Lanes::load_aligned(place)));
            entry.store_aligned(place);
            dots[c] = xsimd::fma(entry, along, dots[c]);
            sum = xsimd::fma(entry, own_u[c], sum);
        }
        if (i >= block_end) {  // the block on the diagonal has its own upper triangle
            sum.store_aligned(product + i);
        }
    }
    for (std::size_t c = 0; c < columns_a_pass; ++c) {
        product[column + c] += sum_of_lanes(dots[c]);
    }
}

double dot_from(std::size_t first, std::size_t size, const double* a, const double* b) {
    return sum_of_lanes(dot(reinterpret_cast<const Lanes*>(a + first),
                            reinterpret_cast<const Lanes*>(b + first),
                            divide_up(size - first, lane_count)));
}

}  // namespace

std::size_t tridiagonalise(MatrixRef matrix, double* diagonal, double* below, Pacer& pacer) {
    const std::size_t size = matrix.rows;
    Columns work;
    work.assign(size, 3);
    double negligible = 0;
    for (std::size_t k = 0; k < size; ++k) {
        double rest = 0;  // the trace of what is left, which bounds its norm
        for (std::size_t i = k; i < size; ++i) {
            rest += std::abs(matrix[i][i] - 2 * work[0][i] * work[1][i]);
        }
        negligible = k == 0 ? 1e-15 * rest : negligible;
        if (rest <= negligible) {
            return k;
        }
        const std::size_t top = k / line_size * line_size;
        double* const u = matrix[k];
        const StepVectors vectors{work[0], work[1], u, work[2]};
        const double own_u = std::exchange(vectors.last_u[k], 0);
        const double own_w = std::exchange(vectors.last_w[k], 0);
        diagonal[k] = u[k] - 2 * own_u * own_w;
        for (std::size_t i = k + 1; i < size; ++i) {
            u[i] -= vectors.last_u[i] * own_w + vectors.last_w[i] * own_u;
        }
        std::fill(u + top, u + k + 1, 0.0);
        if (k + 1 == size) {
            return k;
        }
        const double squares = dot_from(top, size, u, u);
        const double length = squares > 1e-290 ? std::copysign(std::sqrt(squares), u[k + 1]) : 0;
        below[k + 1] = -length;
        u[k + 1] += length;
        const double scale = length != 0 ? 1 / std::sqrt(length * u[k + 1]) : 0;
        std::for_each(u + k + 1, u + size, [scale](double& entry) { entry *= scale; });

        std::fill(vectors.product + top, vectors.product + work.stride(), 0.0);
        for (std::size_t column = (k + 1) / columns_a_pass * columns_a_pass; column < size;
             column += columns_a_pass) {
            update_and_multiply(matrix, column, vectors);
        }
        const double half = dot_from(top, size, u, vectors.product) / 2;
        for (std::size_t i = k + 1; i < size; ++i) {
            vectors.last_u[i] = u[i];
            vectors.last_w[i] = vectors.product[i] - half * u[i];
        }
        pacer.advance((size - k) * (size - k) / 4);
    }
    return 0;
}

}  // namespace bvsweep::BVSWEEP_PATH
