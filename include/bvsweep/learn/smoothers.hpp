#pragma once

#include <cmath>
#include <vector>

#include "bvsweep/learn/model.hpp"
#include "bvsweep/study/study.hpp"

// What the learners with a hat matrix share.
namespace bvsweep {

constexpr Diagnostic df_diagnostic{"df", "degrees of freedom"};

/// For the first of each row's copies, how many there are; 0 for the others.
inline std::vector<double> count_copies(const FitTask& task) {
    std::vector<double> copies(task.training.count);
    for (std::size_t row = 0; row < copies.size(); ++row) {
        ++copies[task.first_copy == nullptr ? row : task.first_copy[row]];
    }
    return copies;
}

inline bool tunes_by_loo(const Study& study) {
    return study.tuning && study.tuning->rule == Tuning::Rule::loo;
}

/// That of generalised cross-validation (Craven and Wahba, 1979).
inline double generalised_score(double residual_squares, double df, std::size_t samples) {
    const double left = as_double(samples) - df;
    return left > 1e-6 ? as_double(samples) * residual_squares / (left * left) : HUGE_VAL;
}

}  // namespace bvsweep
