#include "bvsweep/learn/learners.hpp"

#include <algorithm>

namespace bvsweep {

Learners::Learners(const Study& study, std::span<const Problem> problems, const VectorPath& path)
    : study_(study), path_(path) {
    for (const Problem& problem : problems) {
        const Plan& own = learners_.emplace_back(make_learner(problem, path))->plan();
        first_tiles_.push_back(plan_.tile_costs.size());
        if (learners_.size() == 1) {
            plan_ = own;
            continue;
        }
        plan_.tile_costs.insert(plan_.tile_costs.end(), own.tile_costs.begin(),
                                own.tile_costs.end());
        for (const auto size :
             {&Blocking::block_trials, &Blocking::sample_trials, &Blocking::sample_terms}) {
            plan_.blocking.*size = std::min(plan_.blocking.*size, own.blocking.*size);
        }
        std::ranges::transform(plan_.terms, own.terms, plan_.terms.begin(), std::ranges::max);
        plan_.working_bytes += own.working_bytes;
    }
}

std::vector<TestMeasure> Learners::build_measures(const Poll& poll) const {
    std::vector<TestMeasure> measures;
    measures.reserve(learners_.size());
    for (const auto& learner : learners_) {
        measures.push_back(learner->build_measure(poll, {}));
    }
    return measures;
}

void Learners::prepare(std::span<const TestMeasure> measures, const Poll& poll) {
    for (std::size_t index = 0; index < learners_.size(); ++index) {
        learners_[index]->prepare(measures[index], poll);
    }
}

void Learners::fit(const Unit& unit, const FitReceiver& receiver, const Poll& poll) {
    if (learners_.size() == 1) {
        learners_.front()->fit(unit, receiver, poll);
        return;
    }
    const auto index = static_cast<std::size_t>(std::ranges::upper_bound(first_tiles_, unit.tile) -
                                                first_tiles_.begin() - 1);
    const Study& own = study_.substudies()[index];
    const std::size_t fitted = own.fitted_grid.size();
    const std::size_t first_tuned = study_.fitted_grid.size() + index * own.tuned_rows();
    const std::size_t first_cell = index * own.grid.size();

    FitReceiver renumbering{[&](std::size_t cell, const BlockSummary& block) {
        receiver.take(cell < fitted ? index * fitted + cell : first_tuned + cell - fitted, block);
    }};
    if (receiver.keep) {
        renumbering.keep = [&](KeptFit fit) {
            fit.cell += first_cell;
            receiver.keep(fit);
        };
    }
    if (receiver.warn) {
        renumbering.warn = [&](Warning warning) {
            std::ranges::for_each(warning.cells, [&](std::size_t& cell) { cell += first_cell; });
            receiver.warn(warning);
        };
    }
    learners_[index]->fit({unit.tile - first_tiles_[index], unit.first_trial, unit.trials},
                          renumbering, poll);
}

}  // namespace bvsweep
