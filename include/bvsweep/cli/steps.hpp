#pragma once

#include <memory>

#include "bvsweep/cli/saver.hpp"
#include "bvsweep/cli/study_inputs.hpp"
#include "bvsweep/sweep/sweep.hpp"

// What `bvsweep run` does with each model. Unless it says otherwise, a step is collective, and
// fails on all ranks or none.

namespace bvsweep {

/// What all the models of a run share.
struct Run {
    const World& world;
    const Request& request;
    Saver& saver;
};

/// A model and its data. It must not move, since the problems point to the study.
struct LoadedModel {
    std::size_t index;
    ModelInputs inputs;
    Study study;
    std::vector<Problem> problems;  ///< of the substudies
};

/// What a model has come to so far. Only rank 0 holds the results.
struct Outcome {
    Results results;
    State state = {};
    bool is_resumed = false;
    bool has_work = true;
};

std::unique_ptr<const LoadedModel> load_model(const World& world, std::size_t index,
                                              ModelInputs inputs);

/// With no trials.
Outcome empty_outcome(const World& world, const LoadedModel& model);

/// On rank 0: what the output holds, if `empty` can go on from there.
Outcome resumed_outcome(const Run& run, const LoadedModel& model, const Outcome& empty,
                        StoredResult stored);

/// Chooses the vector path and the learners, and checks the memory.
Learners plan_model(const Run& run, const LoadedModel& model, Outcome& outcome);

/// Builds the test measure, and starts what the fits need.
void prepare_model(const Run& run, const LoadedModel& model, Learners& learners, Outcome& outcome,
                   const Poll& poll);

/// On rank 0: the warnings that are known before any trial.
void warn_of_model(const Request& request, const Results& results);

/// Runs the trials, with checkpoints, until they are done or `control` stops them, and saves them.
SweepEnding sweep_model(const Run& run, const LoadedModel& model, Learners& learners,
                        Outcome& outcome, SweepControl control);

void save_model(const Run& run, const LoadedModel& model, Outcome& outcome);

}  // namespace bvsweep
