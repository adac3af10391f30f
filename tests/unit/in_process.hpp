#pragma once

#include "bvsweep/learn/learners.hpp"
#include "bvsweep/results/results.hpp"

/// A whole run without MPI or a file, for tests that need hundreds of them.
/// `block_trials` replaces the block size of the plan, unless it is 0.
inline bvsweep::Results run_in_process(const bvsweep::Study& study, bvsweep::TableRows table = {},
                                       std::size_t block_trials = 0) {
    using namespace bvsweep;
    const Poll poll = [] {};
    const Problem problem(study, std::move(table));
    Learners learners(study, {&problem, 1}, available_paths().back());
    Blocking blocking = learners.plan().blocking;
    blocking.block_trials = block_trials > 0 ? block_trials : blocking.block_trials;
    State state(study, blocking);
    state.lay_out(study, learners.build_measures(poll));
    learners.prepare(state.measures, poll);
    const std::size_t block = state.blocking.block_trials;
    while (const auto run = state.coverage.next(study.trials)) {
        std::vector<CellSums>& sums = run->trials < block ? state.remainder : state.body;
        const FitReceiver receiver{
            [&](std::size_t cell, const BlockSummary& summary) { sums[cell].add(summary); }};
        for (std::size_t index = run->first; index < run->first + run->count; ++index) {
            for (std::size_t tile = 0; tile < learners.plan().tile_costs.size(); ++tile) {
                learners.fit({tile, index * block, run->trials}, receiver, poll);
            }
        }
        state.coverage.record(*run);
    }
    Results results;
    results.study = study;
    derive_results(state, results);
    return results;
}
