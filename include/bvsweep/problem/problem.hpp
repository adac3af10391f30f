#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "bvsweep/problem/expression.hpp"
#include "bvsweep/problem/table_rows.hpp"
#include "bvsweep/study/study.hpp"

namespace bvsweep {

/// Where a study's data comes from: a truth with its noise, or a table.
class Problem {
public:
    /// `study` must outlive this. Throws `InputError` for a bad formula.
    Problem(const Study& study, TableRows dataset);

    [[nodiscard]] const Study& study() const { return *study_; }
    [[nodiscard]] const TableRows& dataset() const { return dataset_; }
    [[nodiscard]] std::size_t dimension() const { return intervals_.size(); }
    [[nodiscard]] bool has_noise_scale() const { return noise_scale_.has_value(); }

    /// The basis at position `k` of the K axis.
    [[nodiscard]] std::unique_ptr<Basis> make_basis(std::size_t k) const;

    /// Points at which to evaluate a formula, as `inputs[input * count + i]`.
    struct Points {
        const double* inputs;
        std::size_t count;
        const ArrayMath& math;
        std::vector<double>& scratch;
    };

    void truth(const Points& points, double* out) const;
    void noise_scale(const Points& points, double* out) const;

    /// Refuses the option unless all of `values`, computed at `points`, are of a usable size.
    void require_finite(std::string_view option, const Points& points, const double* values) const;

private:
    const Study* study_;
    TableRows dataset_;
    std::vector<Interval> intervals_;
    std::optional<Expression> truth_;
    std::optional<Expression> noise_scale_;
};

}  // namespace bvsweep
