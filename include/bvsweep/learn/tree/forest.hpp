#pragma once

#include <cstdint>
#include <vector>

#include "bvsweep/learn/model.hpp"
#include "bvsweep/learn/tree/grower.hpp"
#include "bvsweep/learn/tree/pruner.hpp"
#include "bvsweep/study/study.hpp"

namespace bvsweep {

/// The mean of some trees; the learner `tree` is a forest of one, grown without the bootstrap.
/// Each tree is grown once, to the greatest depth asked for, and then pruned for every cell.
/// The stages are numbers of trees.
class Forest final : public Model {
public:
    /// `study` must outlive this.
    Forest(const Study& study, std::size_t dimension, const GrowthRules& rules)
        : study_(&study),
          dimension_(dimension),
          outputs_(std::max<std::size_t>(rules.classes, 1)),
          trees_(study.stages.back()),
          rules_(rules),
          grower_(rules) {}

    [[nodiscard]] FitEffort effort(std::size_t samples, std::size_t points,
                                   const CellBox& cells) const override;
    void fit(const FitTask& task, const FitOutput& out, const Poll& poll) override;

private:
    void list_prunings(const FitTask& task);
    void report(const FitTask& task, std::size_t stage, std::size_t list, const CellQuad* sums,
                const FitOutput& out) const;

    const Study* study_;
    std::size_t dimension_;
    std::size_t outputs_;
    std::size_t trees_;
    GrowthRules rules_;
    SortedInputs sorted_;
    Grower grower_;
    Pruner pruner_;
    std::vector<Prunings> prunings_;
    std::vector<std::uint32_t> leaves_;  ///< of the points, and then of the training rows
    std::vector<CellQuad> sums_;         ///< over the trees, as `[quad][output][point or row]`
};

}  // namespace bvsweep
