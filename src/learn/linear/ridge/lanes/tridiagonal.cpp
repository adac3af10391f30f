#include "bvsweep/learn/linear/ridge/lanes/tridiagonal.hpp"

#include <algorithm>

namespace bvsweep::BVSWEEP_PATH {
namespace {

constexpr std::size_t strip_rows = 5;  // each takes two registers

/// product = A v, for the part of the symmetric A from `first` on.
void multiply_symmetric(const Triangle& matrix, std::size_t first, const Lanes* v, Lanes* product) {
    const std::size_t size = matrix.size();
    std::fill(product + first, product + size, Lanes(0.0));
    in_pieces<strip_rows>(first, size, [&]<std::size_t Height>(std::size_t top, Count<Height>) {
        std::array<const Lanes*, Height> rows{};
        std::array<Lanes, Height> heads;
        std::array<Lanes, Height> sums;
        BVSWEEP_UNROLL
        for (std::size_t r = 0; r < Height; ++r) {
            rows[r] = matrix.row(top + r);
            heads[r] = v[top + r];
            sums[r] = product[top + r];
        }
        BVSWEEP_UNROLL
        for (std::size_t r = 0; r < Height; ++r) {
            BVSWEEP_UNROLL
            for (std::size_t c = 0; c < Height; ++c) {
                sums[r] = xsimd::fma(rows[std::min(r, c)][top + std::max(r, c)], heads[c], sums[r]);
            }
        }
        for (std::size_t k = top + Height; k < size; ++k) {
            const Lanes v_k = held(v[k]);
            Lanes mirrored = product[k];
            BVSWEEP_UNROLL
            for (std::size_t r = 0; r < Height; ++r) {
                const Lanes entry = held(rows[r][k]);
                sums[r] = xsimd::fma(entry, v_k, sums[r]);
                mirrored = xsimd::fma(entry, heads[r], mirrored);
            }
            product[k] = mirrored;
        }
        BVSWEEP_UNROLL
        for (std::size_t r = 0; r < Height; ++r) {
            product[top + r] = sums[r];
        }
    });
}

/// A −= v wᵀ + w vᵀ, from `first` on.
void subtract_rank_two(Triangle& matrix, std::size_t first, const Lanes* v, const Lanes* w) {
    const std::size_t size = matrix.size();
    in_pieces<strip_rows>(first, size, [&]<std::size_t Height>(std::size_t top, Count<Height>) {
        const auto heads =
            make_block<2, Height>([&](auto i, auto r) { return (i == 0 ? v : w)[top + r]; });
        std::array<Lanes*, Height> rows{};
        const auto update = [&](std::size_t r, std::size_t k, Lanes v_k, Lanes w_k) {
            rows[r][k] =
                minus_product(heads[0][r], w_k, minus_product(heads[1][r], v_k, rows[r][k]));
        };
        BVSWEEP_UNROLL
        for (std::size_t r = 0; r < Height; ++r) {
            rows[r] = matrix.row(top + r);
            BVSWEEP_UNROLL
            for (std::size_t c = r; c < Height; ++c) {
                update(r, top + c, heads[0][c], heads[1][c]);
            }
        }
        for (std::size_t k = top + Height; k < size; ++k) {
            const Lanes v_k = v[k];
            const Lanes w_k = w[k];
            BVSWEEP_UNROLL
            for (std::size_t r = 0; r < Height; ++r) {
                update(r, k, v_k, w_k);
            }
        }
    });
}

/// Turns x into the v for which (I − v vᵀ) x is a multiple of the first axis, and returns that
/// multiple. Entries of a Gram matrix are squares already, so x is scaled before it is squared.
Lanes make_reflection(Lanes* x, std::size_t length) {
    Lanes largest(0.0);
    for (std::size_t k = 0; k < length; ++k) {
        largest = xsimd::max(largest, xsimd::abs(x[k]));
    }
    const Lanes shrink = inverse_or_zero(largest);
    for (std::size_t k = 0; k < length; ++k) {
        x[k] *= shrink;
    }
    const Lanes norm = xsimd::copysign(xsimd::sqrt(sum_of_squares(x, length)), x[0]);
    x[0] += norm;
    const Lanes scale = xsimd::sqrt(inverse_or_zero(norm * x[0]));
    for (std::size_t k = 0; k < length; ++k) {
        x[k] *= scale;
    }
    return -norm * largest;
}

}  // namespace

// Householder's reduction: with p = A v and w = p − (vᵀp/2) v, H A H = A − v wᵀ − w vᵀ.
[[gnu::flatten, gnu::noinline]] void Tridiagonal::reduce(const Triangle& gram, std::size_t size) {
    matrix_.resize(size, 0);
    for (std::size_t j = 0; j < size; ++j) {
        std::copy(gram.row(j) + j, gram.row(j) + size, matrix_.row(j) + j);
    }
    rotation_.clear();
    couplings_.assign(size + 1, Lanes(0.0));
    work_.resize(std::max(work_.size(), size));
    for (std::size_t first = 1; first < size; ++first) {
        Lanes* const v = matrix_.row(first - 1);
        if (first + 1 == size) {
            couplings_[first] = v[first];
            break;
        }
        couplings_[first] = make_reflection(v + first, size - first);
        multiply_symmetric(matrix_, first, v, work_.data());
        const Lanes half = 0.5 * dot(v + first, &work_[first], size - first);
        for (std::size_t k = first; k < size; ++k) {
            work_[k] = minus_product(half, v[k], work_[k]);
        }
        subtract_rank_two(matrix_, first, v, work_.data());
    }
}

void Tridiagonal::expect_solutions(std::size_t count) {
    constexpr std::size_t largest_in_cache = 64;
    const std::size_t size = matrix_.size();
    if (size < 3 || size > largest_in_cache || count < 4 * size) {
        return;
    }
    rotation_.assign(size * size, Lanes(0.0));
    for (std::size_t j = 0; j < size; ++j) {
        rotation_[j * size + j] = Lanes(1.0);
        rotate(&rotation_[j * size]);
    }
}

[[gnu::noinline]] void Tridiagonal::rotate(Lanes* vector) const {
    const std::size_t size = matrix_.size();
    for (std::size_t j = 0; j + 2 < size; ++j) {
        const Lanes* const v = matrix_.row(j);
        const Lanes weight = dot(v + j + 1, vector + j + 1, size - j - 1);
        for (std::size_t k = j + 1; k < size; ++k) {
            vector[k] = minus_product(weight, v[k], vector[k]);
        }
    }
}

}  // namespace bvsweep::BVSWEEP_PATH
