#include "bvsweep/learn/linear/ridge/lanes/wide_system.hpp"

#include <cmath>

namespace bvsweep::BVSWEEP_PATH {

void WideSystem::load(const Job& job, std::size_t batch, DesignReader& reader) {
    const std::size_t samples = job.samples();
    const std::size_t width = 1 + job.features() + job.sides();
    design_.resize(width * samples);
    reader.read(job, batch, [&](std::size_t first, const NewRows& drawn) {
        for (std::size_t column = 0; column < width; ++column) {
            std::copy_n(drawn.entries + column * drawn.stride, drawn.count,
                        &design_[column * samples + first]);
        }
    });
    columns_.means.resize(width);
    columns_.squares.resize(width);
    for (std::size_t column = 0; column < width; ++column) {
        const Lanes* const values = &design_[column * samples];
        const Lanes mean =
            values[0] + sum_from_first(values, samples) / static_cast<double>(samples);
        columns_.means[column] = mean;
        columns_.squares[column] = sum_in_chains(samples, [&](std::size_t i, Lanes sum) {
            return xsimd::fma(values[i] - mean, values[i] - mean, sum);
        });
    }
}

// Subtracting the means would leave A Aᵀ singular. A free intercept is eliminated instead by the
// reflection that turns the constant column into the first axis, whose row is then dropped.
void WideSystem::prepare(const Job& job, Intercept intercept) {
    unknowns.prepare(job, intercept, columns_);
    const std::size_t samples = job.samples();
    const std::size_t count = unknowns.scalings().size();
    const std::size_t dropped = intercept == Intercept::free ? 1 : 0;
    const double share = 1 / (static_cast<double>(samples) + std::sqrt(samples));
    rows = samples - dropped;
    matrix_.resize((count + job.sides()) * rows);
    trace = Lanes(0.0);
    for (std::size_t j = 0; j < count + job.sides(); ++j) {
        const Lanes* const values = &design_[(unknowns.first_column() + j) * samples];
        const Lanes origin = dropped > 0 ? values[0] : Lanes(0.0);
        const Lanes shift = dropped > 0 ? share * sum_from_first(values, samples) : Lanes(0.0);
        const Lanes scaling = j < count ? unknowns.scalings()[j] : Lanes(1.0);
        Lanes* const entries = matrix_.data() + j * rows;
        const Lanes squares = sum_in_chains(rows, [&](std::size_t i, Lanes sum) {
            const Lanes entry = entries[i] = (values[dropped + i] - origin - shift) * scaling;
            return xsimd::fma(entry, entry, sum);
        });
        trace += j < count ? squares : Lanes(0.0);
    }
}

}  // namespace bvsweep::BVSWEEP_PATH
