#include "bvsweep/problem/problem.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "bvsweep/core/text.hpp"
#include "bvsweep/problem/covariance.hpp"
#include "bvsweep/problem/random.hpp"
#include "bvsweep/study/limits.hpp"
#include "bvsweep/study/python_text.hpp"
#include "bvsweep/table/table.hpp"
#include "bvsweep/worker/python_truth.hpp"

namespace bvsweep {
namespace {

/// Of the rows that any trial may train on.
std::vector<Interval> column_ranges(const TableRows& table, bool are_dealt_afresh) {
    std::vector<Interval> ranges(table.features, {limits::magnitude, -limits::magnitude});
    for (std::size_t i = 0; i < (are_dealt_afresh ? table.rows() : table.training_rows()); ++i) {
        const double* const values = table.row(are_dealt_afresh ? i : table.training_place(i));
        for (std::size_t d = 0; d < table.features; ++d) {
            ranges[d] = {std::min(ranges[d].low, values[d]), std::max(ranges[d].high, values[d])};
        }
    }
    for (Interval& range : ranges) {
        if (range.width() == 0) {  // a constant column still needs an interval to lay a basis on
            const double margin = std::max(1.0, std::abs(range.low));
            range = {range.low - margin, range.high + margin};
        }
    }
    return ranges;
}

}  // namespace

Problem::Problem(const Study& study, TableRows table) : study_(&study), table_(std::move(table)) {
    if (study.resampling) {
        intervals_ = column_ranges(table_, study.is_subsampled() && table_.folds > 1);
        if (study.is_subsampled()) {
            input_order_ = table_.canonical_order();
        }
        if (!table_.groups->empty()) {
            fingerprints_["groups_sha256"] = sha256(fmt::to_string(fmt::join(*table_.groups, " ")));
        }
        return;
    }
    const Simulation& simulation = study.simulation;
    intervals_.assign(simulation.dimension, simulation.inputs.interval());
    if (study.settings.has("covariance")) {
        covariance_ = study.settings.parse("covariance", [&](std::string_view text) {
            return std::make_shared<Covariance>(parse_covariance(text, dimension()), dimension());
        });
        if (!covariance_->checksum().empty()) {
            fingerprints_["covariance_sha256"] = covariance_->checksum();
        }
    }
    const auto compile = [&](std::string_view text) {
        return Expression(substitute(text, study.parameters), dimension());
    };
    if (python_truth(simulation.truth)) {
        fingerprints_["truth_packages"] = load_python_truth(study);
    } else if (simulation.beta.empty()) {
        truth_ = study.settings.parse("truth", compile);
    }
    if (trim(simulation.noise_scale) != "1") {
        noise_scale_ = study.settings.parse("noise-scale", compile);
    }
}

std::unique_ptr<Basis> Problem::make_basis(std::size_t k) const {
    const auto draw_normals = [&](std::size_t feature, std::size_t count) {
        std::vector<double> normals(count);
        Random(study_->seed, scalar_math())
            .normal({.purpose = Purpose::basis, .channel = feature, .count = count},
                    normals.data());
        return normals;
    };
    return make_basis(k, draw_normals);
}

std::unique_ptr<Basis> Problem::make_basis(std::size_t k, const NormalDraws& draws) const {
    const auto draw_in_order = [&](std::size_t feature, std::size_t count) {
        const std::vector<double> drawn = draws(feature, count);  // an offset, then one an input
        std::vector<double> placed = drawn;
        for (std::size_t rank = 0; rank < input_order_.size(); ++rank) {
            placed[1 + input_order_[rank]] = drawn[1 + rank];
        }
        return placed;
    };
    // Without a free intercept, the input's origin is a part of the model.
    const bool centres = study_->is_subsampled() && study_->standardize &&
                         study_->intercepts == std::vector{Intercept::free};
    return study_->basis->make({study_->complexities[k], intervals_, study_->period, study_->width,
                                draw_in_order, centres});
}

void Problem::truth(const Points& points, double* out) const {
    if (truth_) {
        truth_->evaluate(points.inputs, points.count, out, points.math, points.scratch);
        return;
    }
    if (!study_->simulation.truth.empty()) {
        evaluate_python_truth(*study_, points.inputs, points.count, out);
        return;
    }
    std::fill_n(out, points.count, 0.0);
    const double* inputs = points.inputs;
    for (const double slope : study_->simulation.beta) {
        for (std::size_t i = 0; i < points.count; ++i) {
            out[i] += slope * inputs[i];
        }
        inputs += points.count;
    }
}

void Problem::noise_scale(const Points& points, double* out) const {
    if (noise_scale_) {
        noise_scale_->evaluate(points.inputs, points.count, out, points.math, points.scratch);
    } else {
        std::fill_n(out, points.count, 1.0);
    }
}

void Problem::require_finite(std::string_view option, const Points& points,
                             const double* values) const {
    const double* const bad = std::find_if(values, values + points.count, [](double value) {
        return !(std::abs(value) <= limits::magnitude);
    });
    if (bad == values + points.count) {
        return;
    }
    std::vector<double> x(dimension());
    for (std::size_t d = 0; d < x.size(); ++d) {
        x[d] = points.inputs[d * points.count + static_cast<std::size_t>(bad - values)];
    }
    const std::string cause = std::isfinite(*bad)
                                  ? fmt::format("beyond the limit of {}", limits::magnitude)
                                  : std::string("not finite");
    study_->settings.refuse(option == "truth" && study_->settings.has("beta") ? "beta" : option,
                            fmt::format("it is {} at x = {}", cause,
                                        excerpt(fmt::format("{:.6g}", fmt::join(x, ", ")))));
}

}  // namespace bvsweep
