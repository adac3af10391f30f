#pragma once

#include "bvsweep/learn/linear/ridge/lanes/block_lanes.hpp"
#include "bvsweep/learn/linear/ridge/lanes/job.hpp"
#include "bvsweep/learn/linear/ridge/lanes/point_summariser.hpp"
#include "bvsweep/measure/cancellation.hpp"

namespace bvsweep::BVSWEEP_PATH {

/// One batch's fit in one cell.
struct Fit {
    static constexpr std::size_t header = 2;

    Lanes* record = nullptr;

    [[nodiscard]] Lanes& residual_squares() const { return record[0]; }
    [[nodiscard]] Lanes& ill_conditioned() const { return record[1]; }     ///< 0 or 1
    [[nodiscard]] Lanes* coefficients() const { return record + header; }  ///< the intercept first
};

/// Holds a whole block's fits for a few cells, so that their moments can be taken about the
/// block's own mean while the fits are still in cache.
class FitBuffer {
public:
    FitBuffer(const Problem& problem, const TestMeasure& measure)
        : measure_(measure), cancellation_(problem, measure) {}

    /// Makes room for these cells, at every σ. Each fit has room for the terms of the largest K.
    void open(const Job& job, std::size_t intercept, IndexRange ks, IndexRange lambdas);

    [[nodiscard]] Fit at(std::size_t k, std::size_t lambda, std::size_t side, std::size_t batch) {
        const std::size_t slot =
            (side * ks_.size() + k - ks_.begin) * lambdas_.size() + lambda - lambdas_.begin;
        return {&records_[(slot * block_.batches() + batch) * stride_]};
    }

    /// Summarises each cell, and hands it to the job's receiver.
    void deliver(const Job& job);

private:
    BlockSummary summarise(const Job& job, const Cell& cell, Fit first);
    void project(const Projection& projection, std::size_t terms, const Lanes* coefficients);
    void measure_distances(const Projection& projection, std::size_t terms);
    void mark_cancellation(const Job& job, const Cell& cell, Fit first);

    const TestMeasure& measure_;
    Cancellation cancellation_;
    std::size_t intercept_ = 0;
    IndexRange ks_;
    IndexRange lambdas_;
    BlockLanes block_;
    std::size_t stride_ = 0;
    LaneVector records_;
    LaneVector coordinates_;
    LaneVector errors_;
    LaneVector distances_;
    std::vector<double> mean_;
    PointSummariser points_;
};

}  // namespace bvsweep::BVSWEEP_PATH
