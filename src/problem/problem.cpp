#include "bvsweep/problem/problem.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "bvsweep/core/text.hpp"
#include "bvsweep/problem/covariance.hpp"
#include "bvsweep/problem/python_inputs.hpp"
#include "bvsweep/problem/random.hpp"
#include "bvsweep/study/limits.hpp"
#include "bvsweep/study/python_text.hpp"
#include "bvsweep/table/table.hpp"
#include "bvsweep/worker/python_functions.hpp"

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
        class_names_ = table_.class_names;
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
    python_inputs_ = std::make_shared<PythonInputs>();
    if (!simulation.inputs.code.empty()) {
        intervals_ = probe_python_inputs(study);
        if (dimension() != simulation.dimension) {
            study.settings.refuse(
                "inputs", fmt::format("it gives {}, and --dim is {}", counted(dimension(), "input"),
                                      simulation.dimension));
        }
    }
    if (study.settings.has("covariance")) {
        covariance_ = study.settings.parse("covariance", [&](std::string_view text) {
            return std::make_shared<Covariance>(parse_covariance(text, dimension()), dimension());
        });
        if (!covariance_->checksum().empty()) {
            fingerprints_["covariance_sha256"] = covariance_->checksum();
        }
    }
    compile_truth();
    if (options_in_python(study.settings).size() > (study.settings.has("estimator") ? 1U : 0U)) {
        fingerprints_["truth_packages"] = python_packages();
    }
}

void Problem::compile_truth() {
    const Study& study = *study_;
    const auto compile = [&](std::string_view text) {
        return Expression(substitute(text, study.parameters), dimension());
    };
    std::size_t columns = 0;
    if (python_code(study.simulation.truth)) {
        columns = load_python_truth(study, intervals_);
    } else if (study.simulation.beta.empty()) {
        study.settings.parse(study.truth_option(), [&](const std::string& text) {
            for (const std::string& formula :
                 study.classifies() ? split(text, ';') : std::vector{text}) {
                formulas_.push_back(compile(formula));
            }
        });
        columns = formulas_.size();
    }
    if (columns > limits::classes) {
        study.settings.refuse("probability", fmt::format("it has {} classes, above the limit of {}",
                                                         columns, limits::classes));
    }
    while (study.classifies() && classes() < std::max<std::size_t>(columns, 2)) {
        class_names_.push_back(std::to_string(classes()));
    }
    if (trim(study.simulation.noise_scale) != "1") {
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
    if (classes() > 0) {
        std::vector<double> all(classes() * points.count);
        probabilities(points, all.data());
        for (std::size_t i = 0; i < points.count; ++i) {
            double mean = 0;
            double most = 0;
            for (std::size_t c = 0; c < classes(); ++c) {
                mean += as_double(c) * all[c * points.count + i];
                most = std::max(most, all[c * points.count + i]);
            }
            out[i] = most + mean / as_double(2 * classes());
        }
        return;
    }
    if (!formulas_.empty()) {
        formulas_[0].evaluate(points.inputs, points.count, out, points.math, points.scratch);
        return;
    }
    if (!study_->simulation.truth.empty()) {
        evaluate_python_truth(*study_, points.inputs, points.count, {out, points.count});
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

void Problem::probabilities(const Points& points, double* out) const {
    const std::size_t count = points.count;
    const bool is_binary = formulas_.size() == 1;
    if (formulas_.empty()) {
        evaluate_python_truth(*study_, points.inputs, count, {out, classes() * count});
    }
    for (std::size_t c = 0; c < formulas_.size(); ++c) {
        formulas_[c].evaluate(points.inputs, count, out + (is_binary ? 1 : c) * count, points.math,
                              points.scratch);
    }
    const bool are_weights = formulas_.size() > 1;
    const double redrawn = study_->simulation.label_noise;
    for (std::size_t i = 0; i < count; ++i) {
        out[i] = is_binary ? 1 - out[count + i] : out[i];
        double sum = 0;
        for (std::size_t c = classes(); c-- > 0;) {
            const double value = out[c * count + i];
            if (!(value >= 0 && (are_weights ? std::isfinite(value) : value <= 1))) {
                refuse_at("probability", points, i,
                          fmt::format("{}, which is no {},", value,
                                      are_weights ? "weight" : "probability in [0, 1]"));
            }
            sum += value;
        }
        if (!(sum > 0 && std::isfinite(sum))) {
            refuse_at("probability", points, i, fmt::format("{} in all", sum));
        }
        for (std::size_t c = 0; c < classes(); ++c) {
            out[c * count + i] =
                (1 - redrawn) * (out[c * count + i] / sum) + redrawn / as_double(classes());
        }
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
    if (bad != values + points.count) {
        refuse_at(option == "truth" ? study_->truth_option() : option, points,
                  static_cast<std::size_t>(bad - values),
                  std::isfinite(*bad) ? fmt::format("beyond the limit of {}", limits::magnitude)
                                      : "not finite");
    }
}

void Problem::refuse_at(std::string_view option, const Points& points, std::size_t point,
                        std::string_view cause) const {
    std::vector<double> x(dimension());
    for (std::size_t d = 0; d < x.size(); ++d) {
        x[d] = points.inputs[d * points.count + point];
    }
    study_->settings.refuse(option,
                            fmt::format("it is {} at x = {}", cause,
                                        excerpt(fmt::format("{:.6g}", fmt::join(x, ", ")))));
}

}  // namespace bvsweep
