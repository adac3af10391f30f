#include "bvsweep/learn/linear/ridge/lanes/triangle.hpp"

namespace bvsweep::BVSWEEP_PATH {
namespace {

/// In two chains, which halves the wait for the result.
template <std::size_t Size>
[[gnu::always_inline]] inline Lanes short_dot(Lanes start, const std::array<Lanes, Size>& a,
                                              const Lanes* b) {
    std::array<Lanes, 2> sums{a[0] * b[0], start};
    BVSWEEP_UNROLL
    for (std::size_t r = 1; r < Size; ++r) {
        sums[r % 2] = xsimd::fma(a[r], b[r], sums[r % 2]);
    }
    return sums[0] + sums[1];
}

template <std::size_t Size>
[[gnu::always_inline]] inline std::array<Lanes, Size> load_column(const Lanes* entries) {
    return make_block<1, Size>([&](auto /*row*/, auto r) { return entries[r]; })[0];
}

// The reflection that folds a column v into the diagonal entry α ≥ 0 is I − τ u uᵀ, with
// β = √(α² + ‖v‖²), u = (α + β, v) and τ = 1/(β (α + β)). It leaves −β, so the row is negated.
struct Reflection {
    Lanes head;
    Lanes tau;

    template <std::size_t Size>
    [[gnu::always_inline]] static Reflection fold(Lanes& diagonal, const Lanes* entries) {
        const auto column = load_column<Size>(entries);
        const Lanes norm = xsimd::sqrt(short_dot(diagonal * diagonal, column, entries));
        const Lanes head = diagonal + norm;
        diagonal = norm;
        return {head, inverse_or_zero(norm * head)};
    }

    template <std::size_t Size>
    [[gnu::always_inline]] void apply(const std::array<Lanes, Size>& tail, Lanes& top,
                                      Lanes* entries) const {
        // The tail fills the registers, so the entries are read twice.
        const Lanes weight = tau * short_dot(head * top, tail, entries);
        top = xsimd::fms(weight, head, top);
        BVSWEEP_UNROLL
        for (std::size_t r = 0; r < Size; ++r) {
            entries[r] = minus_product(weight, tail[r], entries[r]);
        }
    }
};

template <std::size_t Size>
void absorb_pass(Triangle& factor, Lanes* entries, std::size_t stride, std::size_t first) {
    const std::size_t size = factor.size();
    const std::size_t width = factor.width();
    Reflection next = Reflection::fold<Size>(factor.row(first)[first], entries + first * stride);
    for (std::size_t j = first; j < size; ++j) {
        const Reflection reflection = next;
        const auto tail = load_column<Size>(entries + j * stride);
        Lanes* const row = factor.row(j);
        std::size_t k = j + 1;
        if (k < size) {
            // The next root and division then run while the other columns are updated.
            reflection.apply(tail, row[k], entries + k * stride);
            next = Reflection::fold<Size>(factor.row(k)[k], entries + k * stride);
            ++k;
        }
        for (; k < width; ++k) {
            reflection.apply(tail, row[k], entries + k * stride);
        }
    }
}

}  // namespace

void absorb(Triangle& factor, const NewRows& rows) {
    if (rows.first_column >= factor.size()) {
        return;
    }
    in_pieces<rows_per_pass>(0, rows.count, [&](std::size_t row, auto count) {
        absorb_pass<count>(factor, rows.entries + row, rows.stride, rows.first_column);
    });
}

}  // namespace bvsweep::BVSWEEP_PATH
