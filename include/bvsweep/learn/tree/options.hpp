#pragma once

#include "bvsweep/learn/tree/grower.hpp"
#include "bvsweep/study/study.hpp"

namespace bvsweep {

constexpr Option min_leaf_option{
    Option::Group::learner, "min-leaf", "", "COUNT", "1", identity::words, "fewest rows in a leaf"};

/// For a regression tree on all rows and inputs. Throws `InputError`.
GrowthRules tree_rules(const Study& study);

}  // namespace bvsweep
