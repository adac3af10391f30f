#pragma once

#include <algorithm>
#include <vector>

#include "bvsweep/learn/linear/ridge/lanes/job.hpp"
#include "bvsweep/learn/linear/ridge/lanes/triangle.hpp"
#include "bvsweep/problem/training_source.hpp"

namespace bvsweep::BVSWEEP_PATH {

/// Draws a batch's design matrix, a few rows at a time. Its columns are the constant, the features
/// and then the targets for each σ.
class DesignReader {
public:
    explicit DesignReader(const Problem& problem)
        : source_(open_training_source(problem, lane_math())) {}

    /// Calls `take(first_row, rows)`, which may overwrite the rows.
    template <class Take>
    void read(const Job& job, std::size_t batch, Take take) {
        source_->start(job.unit.first_trial + batch * lane_count, lane_count, job.samples(), 0);
        for (std::size_t first = 0; first < job.samples(); first += TrainingSource::chunk_rows) {
            const std::size_t count = std::min(TrainingSource::chunk_rows, job.samples() - first);
            const TrainingRows drawn = source_->draw(count);
            entries_.resize(std::max(entries_.size(), (1 + job.features() + job.sides()) * count));
            std::fill_n(entries_.begin(), count, Lanes(1.0));
            job.tile.basis->evaluate(drawn.inputs, count * lane_count,
                                     doubles(entries_.data() + count), lane_math());
            Lanes* target = entries_.data() + (1 + job.features()) * count;
            for (const double sigma : job.study.fitted_sigmas) {
                for (std::size_t at = 0; at < count * lane_count; at += lane_count) {
                    *target++ = Lanes::load_unaligned(drawn.signal + at) +
                                sigma * Lanes::load_unaligned(drawn.noise + at);
                }
            }
            take(first, NewRows{entries_.data(), count, count});
            job.poll();
        }
    }

    /// For a single input: each lane's distinct values in rising order, up to `most` of them.
    std::vector<std::vector<double>> places(const Job& job, std::size_t batch, std::size_t most);

private:
    std::unique_ptr<TrainingSource> source_;
    LaneVector entries_;
};

}  // namespace bvsweep::BVSWEEP_PATH
