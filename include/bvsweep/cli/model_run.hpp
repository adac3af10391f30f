#pragma once

#include <memory>
#include <optional>

#include "bvsweep/cli/saver.hpp"
#include "bvsweep/cli/study_inputs.hpp"
#include "bvsweep/sweep/sweep.hpp"
#include "bvsweep/worker/worker.hpp"

namespace bvsweep {

/// One model's steps in `bvsweep run`, in their order. Unless it says otherwise, a step is
/// collective, and fails on all ranks or none. Only rank 0 holds the results.
class ModelRun {
public:
    /// Makes the problems. The references must outlive this.
    ModelRun(const World& world, const Request& request, std::size_t index, ModelInputs inputs);

    /// On rank 0: takes on what the output holds. False if that is all that is asked for.
    bool resume(StoredResult stored, Saver& saver);
    /// Chooses the vector path and the learner, and checks the memory.
    void plan(Saver& saver);
    /// Builds the test measure, and starts what the fits need.
    void prepare(const Poll& poll);
    /// On rank 0: the warnings that are known before any trial.
    void warn() const;
    /// On rank 0: the time and the memory that the run would take.
    void print_sizing(const Stopwatch& started, const Poll& poll);
    /// Runs the trials, with checkpoints, until they are done or `control` stops them.
    SweepEnding sweep(SweepControl control, Saver& saver);
    void save(Saver& saver);

    [[nodiscard]] const Results& results() const { return results_; }
    [[nodiscard]] const TableFacts& table() const { return inputs_.table->facts; }

private:
    void record_degrees_of_freedom(const Poll& poll);
    const World& world_;
    const Request& request_;
    std::size_t index_;
    ModelInputs inputs_;
    Study study_;
    std::vector<Problem> problems_;  ///< of the substudies
    Results results_;
    State state_;
    bool is_resumed_ = false;
    double earlier_wall_time_ = 0;
    Stopwatch running_;
    const VectorPath* path_ = nullptr;
    std::optional<Learners> learners_;
    std::optional<KeptFits> kept_;
};

}  // namespace bvsweep
