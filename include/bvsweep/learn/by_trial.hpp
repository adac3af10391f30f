#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "bvsweep/learn/learner.hpp"
#include "bvsweep/learn/model.hpp"

namespace bvsweep {

/// A model without a basis may throw this from `fit`, so that the message names one cell of its
/// box.
class CellFailure : public std::runtime_error {
public:
    CellFailure(std::size_t index_in_box, const std::string& text)
        : std::runtime_error(text), index(index_in_box) {}

    std::size_t index;
};

/// Which cells a learner gives.
enum class Giving { all_cells, tuned_cells };

/// The learner that hands `model` one training set at a time.
std::unique_ptr<Learner> learn_by_trial(const Problem& problem, const VectorPath& path,
                                        std::shared_ptr<Model> model,
                                        Giving giving = Giving::all_cells);

}  // namespace bvsweep
