#pragma once

#include <memory>

#include "bvsweep/learn/model.hpp"
#include "bvsweep/learn/tree/grower.hpp"

namespace bvsweep {

class Problem;
struct VectorPath;

struct BoostingRules {
    double rate = 0;
    std::size_t depth = 0;
    GrowthRules growth;
};

/// Gradient boosting (Friedman, 2001). K counts its rounds. `problem` and `path` outlive it.
std::unique_ptr<Model> make_boosting_model(const Problem& problem, const BoostingRules& rules,
                                           const VectorPath& path);

}  // namespace bvsweep
