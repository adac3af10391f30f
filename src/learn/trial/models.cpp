#include "bvsweep/learn/trial/models.hpp"

#include <algorithm>

namespace bvsweep {

Models::Models(const Problem& problem, const VectorPath& path)
    : path_(path), models_(problem.study().variants().size()) {
    for (const Study& variant : problem.study().variants()) {
        problems_.push_back(problem.posed_to(variant));
    }
}

Model& Models::operator[](std::size_t variant) {
    if (variant != in_use_ && models_[in_use_] && !models_[in_use_]->is_worth_keeping()) {
        models_[in_use_].reset();
    }
    in_use_ = variant;
    if (!models_[variant]) {
        models_[variant] =
            problems_[variant].study().learner->make_model(problems_[variant], path_);
    }
    return *models_[variant];
}

void Models::prepare(const Poll& poll) {
    for (std::size_t variant = 0; variant < models_.size(); ++variant) {
        (*this)[variant].prepare(poll);
    }
    fingerprints_ = (*this)[in_use_].fingerprints();
}

bool Models::are_random() {
    return (*this)[in_use_].is_random() || std::ranges::any_of(problems_, [](const Problem& own) {
               return own.study().redraws_features;
           });
}

}  // namespace bvsweep
