#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "bvsweep/problem/expression.hpp"
#include "bvsweep/problem/table_rows.hpp"
#include "bvsweep/study/study.hpp"

namespace bvsweep {

class Covariance;
class PythonInputs;

using Fingerprints = std::map<std::string, std::string>;

/// Where a study's data comes from: a truth with its noise, or a table.
class Problem {
public:
    /// `study` must outlive this. Throws `InputError` for a bad formula or matrix.
    Problem(const Study& study, TableRows table);

    /// The same data, for one of the study's variants.
    [[nodiscard]] Problem posed_to(const Study& variant) const {
        Problem posed = *this;
        posed.study_ = &variant;
        return posed;
    }

    [[nodiscard]] const Study& study() const { return *study_; }
    [[nodiscard]] const TableRows& table() const { return table_; }
    [[nodiscard]] std::size_t dimension() const { return intervals_.size(); }
    [[nodiscard]] bool has_noise_scale() const { return noise_scale_.has_value(); }
    /// Empty for regression. A target is a position in this list.
    [[nodiscard]] const std::vector<std::string>& class_names() const { return class_names_; }
    [[nodiscard]] std::size_t classes() const { return class_names_.size(); }
    /// The numbers that a fit gives at each point.
    [[nodiscard]] std::size_t outputs() const { return std::max<std::size_t>(classes(), 1); }
    [[nodiscard]] PythonInputs& python_inputs() const { return *python_inputs_; }
    /// Null for independent inputs.
    [[nodiscard]] const Covariance* covariance() const { return covariance_.get(); }

    /// For a subsampled table, its `canonical_order`; otherwise empty.
    [[nodiscard]] const std::vector<std::size_t>& input_order() const { return input_order_; }

    /// The basis at position `k` of the K axis.
    [[nodiscard]] std::unique_ptr<Basis> make_basis(std::size_t k) const;
    /// The same, with random features from these draws and not from the seed's own.
    [[nodiscard]] std::unique_ptr<Basis> make_basis(std::size_t k, const NormalDraws& draws) const;

    /// What the draws depend on besides the study's text and its table, such as a file's checksum.
    /// Each becomes a root attribute, which must not change on a resume or between shards.
    [[nodiscard]] const Fingerprints& fingerprints() const { return fingerprints_; }

    /// Points at which to evaluate a formula, as `inputs[input * count + i]`.
    struct Points {
        const double* inputs;
        std::size_t count;
        const ArrayMath& math;
        std::vector<double>& scratch;
    };

    /// For classes, a number that bends wherever their probabilities or the likeliest class do.
    void truth(const Points& points, double* out) const;
    /// Of one class after another, with the label noise. Throws `InputError` if they are none.
    void probabilities(const Points& points, double* out) const;
    void noise_scale(const Points& points, double* out) const;

    /// Refuses the option unless all of `values`, computed at `points`, are of a usable size.
    void require_finite(std::string_view option, const Points& points, const double* values) const;

private:
    void compile_truth();
    [[noreturn]] void refuse_at(std::string_view option, const Points& points, std::size_t point,
                                std::string_view cause) const;

    const Study* study_;
    TableRows table_;
    Fingerprints fingerprints_;
    std::vector<Interval> intervals_;
    std::vector<std::size_t> input_order_;
    std::shared_ptr<const Covariance> covariance_;
    std::shared_ptr<PythonInputs> python_inputs_;
    std::vector<std::string> class_names_;
    std::vector<Expression> formulas_;  ///< of the truth, or of the classes
    std::optional<Expression> noise_scale_;
};

}  // namespace bvsweep
