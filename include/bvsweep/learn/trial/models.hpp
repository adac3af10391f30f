#pragma once

#include <deque>

#include "bvsweep/learn/model.hpp"
#include "bvsweep/problem/problem.hpp"

namespace bvsweep {

/// The model of each variant of a substudy. Only the one in use holds its working memory.
class Models {
public:
    /// Both arguments must outlive this.
    Models(const Problem& problem, const VectorPath& path);

    /// Valid until another is asked for.
    Model& operator[](std::size_t variant);
    void prepare(const Poll& poll);
    [[nodiscard]] const Fingerprints& fingerprints() const { return fingerprints_; }
    /// Whether --split-variance has to fit again with other random numbers of the learner.
    [[nodiscard]] bool are_random();

private:
    const VectorPath& path_;
    std::deque<Problem> problems_;
    std::vector<std::unique_ptr<Model>> models_;
    std::size_t in_use_ = 0;
    Fingerprints fingerprints_;
};

}  // namespace bvsweep
