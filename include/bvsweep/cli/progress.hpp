#pragma once

#include "bvsweep/core/clock.hpp"
#include "bvsweep/sweep/sweep.hpp"

namespace bvsweep {

/// On a terminal, one line that is rewritten. In a log, and under mpirun, whose stderr is never a
/// terminal, whole lines at growing intervals.
class ProgressPrinter {
public:
    explicit ProgressPrinter(double trials_at_start);
    ~ProgressPrinter();
    ProgressPrinter(const ProgressPrinter&) = delete;
    ProgressPrinter& operator=(const ProgressPrinter&) = delete;

    void update(const Progress& progress);

private:
    Stopwatch watch_;
    double trials_at_start_;
    bool rewrites_;
    bool is_watched_;  ///< on a terminal, or through a notebook's bar
    bool line_is_open_ = false;
    double next_time_;
};

}  // namespace bvsweep
