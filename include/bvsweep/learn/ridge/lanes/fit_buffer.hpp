#pragma once

#include "bvsweep/learn/ridge/lanes/job.hpp"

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
    explicit FitBuffer(const TestMeasure& measure) : measure_(measure) {}

    /// Makes room for these cells, at every σ. Each fit has room for the terms of the largest K.
    void open(const Job& job, std::size_t intercept, IndexRange ks, IndexRange lambdas);

    [[nodiscard]] Fit at(std::size_t k, std::size_t lambda, std::size_t side, std::size_t batch) {
        const std::size_t slot =
            (side * ks_.size() + k - ks_.begin) * lambdas_.size() + lambda - lambdas_.begin;
        return {&records_[(slot * batches_ + batch) * stride_]};
    }

    /// Summarises each cell, and hands it to the job's receiver.
    void deliver(const Job& job);

private:
    BlockSummary summarise(const Job& job, std::size_t k, Fit first);
    void project(const Projection& projection, std::size_t terms, const Lanes* coefficients);
    void summarise_points(const Job& job, std::size_t terms, const Lanes* coefficients);
    [[nodiscard]] double mean_of(const Lanes* values, std::size_t stride) const;
    [[nodiscard]] BlockMoments moments_of(const Lanes* values) const;

    const TestMeasure& measure_;
    std::size_t intercept_ = 0;
    IndexRange ks_;
    IndexRange lambdas_;
    std::size_t batches_ = 0;
    std::size_t stride_ = 0;
    double share_ = 0;    ///< of one trial in the block
    LaneVector present_;  ///< 1 for a trial of the block, 0 for a lane past its end
    LaneVector records_;
    LaneVector coordinates_;
    LaneVector errors_;
    LaneVector distances_;
    LaneVector predictions_;
    std::vector<double> mean_;
    std::vector<PointSummary> points_;
};

}  // namespace bvsweep::BVSWEEP_PATH
