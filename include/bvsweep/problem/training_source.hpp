#pragma once

#include <cstddef>
#include <memory>

#include "bvsweep/problem/problem.hpp"

namespace bvsweep {

/// Consecutive samples of several trials, each value at `[row * lanes + lane]`.
/// A target is `signal + sigma * noise`.
struct TrainingRows {
    const double* inputs;  ///< one input after another
    const double* signal;
    const double* noise;
    const std::uint32_t* table_rows = nullptr;  ///< their places, if they are of a table
};

/// Draws training sets a few rows at a time, so that n does not bound memory. With random inputs,
/// a trial's smaller training sets are the first rows of its larger ones.
class TrainingSource {
public:
    /// Every draw but a training set's last takes this many rows.
    static constexpr std::size_t chunk_rows = 24;

    virtual ~TrainingSource() = default;

    /// Begins the training sets of `lanes` consecutive trials, of `samples` rows each.
    /// Each `repeat` has the same inputs, and noise of its own.
    virtual void start(std::size_t first_trial, std::size_t lanes, std::size_t samples,
                       std::size_t repeat) = 0;

    /// The next rows, valid until the next call.
    virtual TrainingRows draw(std::size_t rows) = 0;
};

/// For a known truth or a bootstrapped table. A `Subsampler` draws those of other tables.
std::unique_ptr<TrainingSource> open_training_source(const Problem& problem, const ArrayMath& math);

}  // namespace bvsweep
