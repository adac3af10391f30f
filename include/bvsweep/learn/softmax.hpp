#pragma once

#include <vector>

#include "bvsweep/core/array_math.hpp"
#include "bvsweep/learn/dense/columns.hpp"
#include "bvsweep/learn/model.hpp"

namespace bvsweep {

/// For learners whose scores are log probabilities. As in scikit-learn, only the classes that a
/// training set has get a score, and two classes share one: the log odds of the second.
class Softmax {
public:
    /// `math` must outlive this.
    explicit Softmax(const ArrayMath& math) : math_(math) {}

    void load(const FitTask& task);

    [[nodiscard]] std::size_t scores() const { return present_.size() == 2 ? 1 : present_.size(); }
    /// Each training row's position among the classes that are present, and how many each has.
    [[nodiscard]] const std::vector<std::size_t>& labels() const { return labels_; }
    [[nodiscard]] const std::vector<double>& counts() const { return counts_; }
    /// The class that a score is of, as such a position.
    [[nodiscard]] std::size_t label_of(std::size_t score) const {
        return scores() == 1 ? 1 : score;
    }
    [[nodiscard]] std::size_t class_of(std::size_t score) const {
        return present_[label_of(score)];
    }
    /// Each score's 0 or 1 for each training row.
    [[nodiscard]] MatrixView indicators() const { return indicators_.all(); }

    /// Writes the probabilities of all classes, `stride` apart, from a column for each score.
    /// Those of the present classes never underflow to 0.
    void write(MatrixView scores, double* out, std::size_t stride);

private:
    void write_pair(const double* scores, std::size_t points, double* first, double* second) const;

    const ArrayMath& math_;
    std::vector<std::size_t> present_, absent_, labels_;
    std::vector<double> counts_, totals_;
    Columns indicators_;
};

}  // namespace bvsweep
