#include "bvsweep/measure/test_measure.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "bvsweep/core/text.hpp"

namespace bvsweep {
namespace {

/// The first packed number holds the rule, and the doubt times this.
constexpr std::size_t doubt_factor = 16;
/// A projection begins with 0, with 1 if it is `independent`, or with this.
constexpr std::size_t with_weights = 3;
constexpr std::size_t end_of_measure = 2;

std::string describe_rule(const TestMeasure& measure) {
    using enum TestMeasure::Rule;
    switch (measure.rule) {
        case quadrature: return "quadrature";
        case exact: return "exact";
        case grid: return "the grid's own points";
        case fixed_points: return counted(measure.size, "fixed test point");
        case folds: return counted(measure.size, "row") + ", each tested in its fold";
        case table_rows: break;
    }
    return counted(measure.size, "test row");
}

}  // namespace

const Projection& TestMeasure::projection(std::size_t n, std::size_t k) const {
    const std::size_t per_set = projections.size() / noise_factors.size();
    return projections.at((noise_factors.size() > 1 ? n : 0) * per_set + (per_set > 1 ? k : 0));
}

Goal TestMeasure::goal(const Study& study, std::size_t n, std::size_t k) const {
    const Projection& own = projection(n, k);
    if (own.factor.empty()) {
        return {own.target, own.unexplained.front()};
    }
    const std::size_t terms = study.features(k) + 1;
    return {std::span(own.target).first(terms), own.unexplained[terms]};
}

bool agree(std::span<const TestMeasure> left, std::span<const TestMeasure> right) {
    return std::ranges::equal(left, right, [](const TestMeasure& one, const TestMeasure& other) {
        return one.rule == other.rule && one.size == other.size &&
               agree(one.noise_factors, other.noise_factors) &&
               agree(one.point_truths, other.point_truths) &&
               std::ranges::equal(one.projections, other.projections,
                                  [](const auto& a, const auto& b) { return agree(a, b); });
    });
}

std::string describe_measures(std::span<const TestMeasure> measures) {
    std::set<std::string> rules;
    for (const TestMeasure& measure : measures) {
        rules.insert(describe_rule(measure));
    }
    return rules.empty() ? "not yet chosen" : fmt::to_string(fmt::join(rules, " or "));
}

std::vector<double> pack_measures(std::span<const TestMeasure> measures) {
    std::vector<double> values;
    const auto append = [&](const std::vector<double>& part) {
        values.push_back(as_double(part.size()));
        values.insert(values.end(), part.begin(), part.end());
    };
    for (const TestMeasure& measure : measures) {
        const std::size_t code = static_cast<std::size_t>(measure.rule) +
                                 doubt_factor * static_cast<std::size_t>(measure.doubt);
        values.insert(values.end(), {as_double(code), as_double(measure.size)});
        append(measure.noise_factors);
        append(measure.point_truths);
        append(measure.point_noise_factors);
        for (const Projection& projection : measure.projections) {
            values.push_back(projection.weights.empty() ? (projection.independent ? 1 : 0)
                                                        : as_double(with_weights));
            append(projection.factor);
            append(projection.target);
            append(projection.unexplained);
            if (!projection.weights.empty()) {
                append(projection.weights);
            }
        }
        values.insert(values.end(), &measure == &measures.back() ? 0 : 1, end_of_measure);
    }
    return values.empty() ? std::vector<double>(5) : values;  // one without projections
}

std::vector<TestMeasure> unpack_measures(std::span<const double> values) {
    const auto take = [&](std::size_t count) {
        if (count > values.size()) {
            throw std::runtime_error("the test measure is cut short");
        }
        const auto part = values.first(count);
        values = values.subspan(count);
        return std::vector<double>(part.begin(), part.end());
    };
    const auto number = [&] { return static_cast<std::size_t>(take(1)[0]); };
    std::vector<TestMeasure> measures;
    while (!values.empty()) {
        TestMeasure& measure = measures.emplace_back();
        const std::size_t code = number();
        measure.rule = static_cast<TestMeasure::Rule>(code % doubt_factor);
        measure.doubt = static_cast<Doubt>(code / doubt_factor);
        measure.size = number();
        measure.noise_factors = take(number());
        measure.point_truths = take(number());
        measure.point_noise_factors = take(number());
        for (std::size_t form = 0; !values.empty() && (form = number()) != end_of_measure;) {
            measure.projections.push_back({form == 1, take(number()), take(number()),
                                           take(number()),
                                           take(form == with_weights ? number() : 0)});
        }
    }
    std::erase_if(measures, [](const TestMeasure& own) { return own.projections.empty(); });
    return measures;
}

}  // namespace bvsweep
