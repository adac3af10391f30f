#pragma once

#include "bvsweep/learn/learner.hpp"

namespace bvsweep {

/// The learners of a study's substudies as one, with their tiles and cells numbered right through.
class Learners {
public:
    /// `problems` are those of the substudies. All arguments must outlive this.
    Learners(const Study& study, std::span<const Problem> problems, const VectorPath& path);

    [[nodiscard]] const Plan& plan() const { return plan_; }
    [[nodiscard]] const VectorPath& path() const { return path_; }
    [[nodiscard]] std::span<const std::unique_ptr<Learner>> each() const { return learners_; }
    [[nodiscard]] std::vector<TestMeasure> build_measures(const Poll& poll) const;
    void prepare(std::span<const TestMeasure> measures, const Poll& poll);
    void fit(const Unit& unit, const FitReceiver& receiver, const Poll& poll);

private:
    const Study& study_;
    const VectorPath& path_;
    std::vector<std::unique_ptr<Learner>> learners_;
    std::vector<std::size_t> first_tiles_;
    Plan plan_;
};

}  // namespace bvsweep
