#pragma once

#include <algorithm>
#include <vector>

#include "bvsweep/learn/learner.hpp"
#include "bvsweep/parallel/world.hpp"
#include "bvsweep/results/results.hpp"

namespace bvsweep {

/// Appends `fit` to `records`, which can be sent to another rank.
void record_fit(const KeptFit& fit, std::vector<double>& records);

/// Extends `fits/` to the first `trials` with the recorded fits, and draws their training sets.
/// `problems` are those of the substudies.
void store_fits(const Study& study, std::span<const Problem> problems, const VectorPath& path,
                std::size_t trials, const std::vector<std::vector<double>>& records,
                Datasets& datasets);

/// The fits of --keep-fits, on their way from the ranks that made them to the group `fits/`.
class KeptFits {
public:
    /// Only rank 0's `datasets` count. They may hold the fits of an earlier run. Collective.
    KeptFits(const World& world, const Study& study, std::span<const Problem> problems,
             const VectorPath& path, Datasets& datasets);

    [[nodiscard]] IndexRange missing() const { return {trials, std::max(trials, wanted_)}; }

    void take(const std::vector<double>& records);

    /// Brings the datasets up to `trials`, the training sets too. Collective.
    void store();

    /// How many of the first trials have all their fits stored, or taken by some rank.
    std::size_t trials = 0;

private:
    const World& world_;
    const Study& study_;
    std::span<const Problem> problems_;
    const VectorPath& path_;
    Datasets& datasets_;
    std::size_t wanted_;
    std::size_t stored_ = 0;
    std::vector<double> records_;
};

/// Stores the parameters of fixed random features under `basis/`.
void keep_basis(const Problem& problem, Datasets& datasets);

}  // namespace bvsweep
