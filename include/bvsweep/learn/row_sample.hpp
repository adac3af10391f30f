#pragma once

#include <algorithm>

#include "bvsweep/learn/model.hpp"
#include "bvsweep/study/study.hpp"

namespace bvsweep {

/// Every `step`-th row of a training set, from `first` on.
struct RowSample {
    std::size_t first = 0;
    std::size_t step = 1;
};

/// The rows that give the training loss. For a learner that `is_lazy`, those of a large set are a
/// random few, so that the loss is unbiased and costs less than the predictions at `points`.
/// A study that keeps fits may be checked against them, and takes all rows.
inline RowSample sample_training_rows(const Study& study, std::size_t rows, const Inputs& points,
                                      const FitRandom& random) {
    constexpr std::size_t most_in_full = 500;
    constexpr std::size_t fewest_sampled = 100;
    const std::size_t step = rows / std::max(fewest_sampled, (points.count - points.chosen) / 3);
    const bool samples =
        study.learner->is_lazy && study.kept_fits == 0 && rows > most_in_full && step > 1;
    return samples ? RowSample{random.bits(0) % step, step} : RowSample{};
}

}  // namespace bvsweep
