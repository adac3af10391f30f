#include "bvsweep/problem/training_source.hpp"

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "bvsweep/core/vectorised.hpp"
#include "bvsweep/problem/covariance.hpp"
#include "bvsweep/problem/random.hpp"

namespace bvsweep {
namespace {

class SimulatedSource final : public TrainingSource {
public:
    SimulatedSource(const Problem& problem, const ArrayMath& math)
        : problem_(problem), math_(math), random_(problem.study().seed, math) {}

    void start(std::size_t first_trial, std::size_t lanes, std::size_t samples,
               std::size_t repeat) override {
        repeat_ = repeat;
        draws_ = {.first_trial = first_trial, .lanes = lanes};
        samples_ = samples;
        inputs_.resize(problem_.dimension() * chunk_rows * lanes);
        for (auto* values : {&signal_, &noise_, &scale_}) {
            values->resize(chunk_rows * lanes);
        }
    }

    TrainingRows draw(std::size_t rows) override {
        const Simulation& simulation = problem_.study().simulation;
        const std::size_t count = rows * draws_.lanes;
        draws_.count = rows;
        draws_.purpose = Purpose::inputs;
        draw_inputs(problem_, simulation.inputs, samples_, draws_, random_, inputs_.data());
        const Problem::Points points{inputs_.data(), count, math_, scratch_};

        draws_.purpose = Purpose::noise;
        draws_.channel = repeat_;
        if (problem_.classes() > 0) {
            draw_labels(points);
        } else {
            problem_.truth(points, signal_.data());
            problem_.require_finite("truth", points, signal_.data());
            random_.noise(simulation.noise, draws_, noise_.data());
        }
        if (problem_.has_noise_scale()) {
            problem_.noise_scale(points, scale_.data());
            problem_.require_finite("noise-scale", points, scale_.data());
            for (std::size_t i = 0; i < count; ++i) {
                noise_[i] *= scale_[i];
            }
        }
        draws_.first += rows;
        return {inputs_.data(), signal_.data(), noise_.data()};
    }

private:
    /// By the inverse of the classes' distribution function. They are the signal, as σ is 0.
    void draw_labels(const Problem::Points& points) {
        probabilities_.resize(problem_.classes() * points.count);
        problem_.probabilities(points, probabilities_.data());
        random_.uniform(draws_, noise_.data());
        for (std::size_t i = 0; i < points.count; ++i) {
            std::size_t label = 0;
            for (double rest = noise_[i]; label + 1 < problem_.classes() &&
                                          (rest -= probabilities_[label * points.count + i]) > 0;) {
                ++label;
            }
            signal_[i] = as_double(label);
        }
    }

    const Problem& problem_;
    const ArrayMath& math_;
    Random random_;
    Draws draws_;
    std::size_t samples_ = 0;
    std::size_t repeat_ = 0;
    std::vector<double> inputs_, signal_, noise_, scale_, probabilities_, scratch_;
};

/// Writes the first `width` entries of the rows as `[column][row]`, in squares of four by four.
BVSWEEP_VECTORISED void transpose(std::span<const double* const> rows, std::size_t width,
                                  double* columns) {
    const std::size_t count = rows.size();
    const std::size_t whole_rows = count / 4 * 4;
    const std::size_t whole_columns = width / 4 * 4;
    for (std::size_t column = 0; column < whole_columns; column += 4) {
        // All rows in turn, so that their cache misses overlap.
        for (std::size_t top = 0; top < whole_rows; top += 4) {
            const auto from = [&](std::size_t i) { return rows[top + i] + column; };
            const auto pairs = [&](std::size_t i, std::size_t j, Four& both) {
                both = Four{from(i)[j], from(i)[j + 1], from(i + 2)[j], from(i + 2)[j + 1]};
            };
            for (std::size_t j = 0; j < 4; j += 2) {
                Four even;
                Four odd;
                pairs(0, j, even);
                pairs(1, j, odd);
                double* const out = columns + (column + j) * count + top;
                *reinterpret_cast<Four*>(out) = Four{even[0], odd[0], even[2], odd[2]};
                *reinterpret_cast<Four*>(out + count) = Four{even[1], odd[1], even[3], odd[3]};
            }
        }
    }
    for (std::size_t column = 0; column < width; ++column) {
        for (std::size_t i = column < whole_columns ? whole_rows : 0; i < count; ++i) {
            columns[column * count + i] = rows[i][column];
        }
    }
}

class BootstrapSource final : public TrainingSource {
public:
    BootstrapSource(const Problem& problem, const ArrayMath& math)
        : table_(problem.table()), random_(problem.study().seed, math) {}

    void start(std::size_t first_trial, std::size_t lanes, std::size_t /*samples*/,
               std::size_t /*repeat*/) override {
        draws_ = {.purpose = Purpose::resampling,
                  .channel = table_.fold(),
                  .first_trial = first_trial,
                  .lanes = lanes};
        columns_.resize((table_.features + 1) * chunk_rows * lanes);
        uniforms_.resize(chunk_rows * lanes);
        picked_.resize(chunk_rows * lanes);
        row_numbers_.resize(chunk_rows * lanes);
        no_noise_.resize(chunk_rows * lanes);
    }

    TrainingRows draw(std::size_t rows) override {
        const std::size_t count = rows * draws_.lanes;
        const std::size_t width = table_.features + 1;
        const std::size_t available = table_.training_rows();
        draws_.count = rows;
        random_.uniform(draws_, uniforms_.data());
        draws_.first += rows;
        for (std::size_t i = 0; i < count; ++i) {
            const auto any =
                static_cast<std::size_t>(uniforms_[i] * static_cast<double>(available));
            const std::size_t place = table_.training_place(std::min(any, available - 1));
            row_numbers_[i] = static_cast<std::uint32_t>(place);
            picked_[i] = table_.row(place);
        }
        transpose({picked_.data(), count}, width, columns_.data());
        return {columns_.data(), &columns_[table_.features * count], no_noise_.data(),
                row_numbers_.data()};
    }

private:
    const TableRows& table_;
    Random random_;
    Draws draws_;
    std::vector<const double*> picked_;
    RowList row_numbers_;
    std::vector<double> columns_, uniforms_, no_noise_;
};

}  // namespace

std::unique_ptr<TrainingSource> open_training_source(const Problem& problem,
                                                     const ArrayMath& math) {
    if (problem.study().resampling) {
        return std::make_unique<BootstrapSource>(problem, math);
    }
    return std::make_unique<SimulatedSource>(problem, math);
}

}  // namespace bvsweep
