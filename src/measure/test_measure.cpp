#include "bvsweep/measure/test_measure.hpp"

#include <algorithm>
#include <stdexcept>

#include "bvsweep/core/text.hpp"

namespace bvsweep {
namespace {

/// The first packed number holds the rule, and the doubt times this.
constexpr std::size_t doubt_factor = 16;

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

bool agree(const TestMeasure& left, const TestMeasure& right) {
    return left.rule == right.rule && left.size == right.size &&
           agree(left.noise_factors, right.noise_factors) &&
           agree(left.point_truths, right.point_truths) &&
           std::equal(left.projections.begin(), left.projections.end(), right.projections.begin(),
                      right.projections.end(),
                      [](const auto& a, const auto& b) { return agree(a, b); });
}

std::string TestMeasure::describe() const {
    switch (rule) {
        case Rule::quadrature: return "quadrature";
        case Rule::exact: return "exact";
        case Rule::grid: return "the grid's own points";
        case Rule::fixed_points: return counted(size, "fixed test point");
        case Rule::folds: return counted(size, "row") + ", each tested in its fold";
        case Rule::table_rows: break;
    }
    return counted(size, "test row");
}

std::vector<double> TestMeasure::pack() const {
    const std::size_t code =
        static_cast<std::size_t>(rule) + doubt_factor * static_cast<std::size_t>(doubt);
    std::vector<double> values{static_cast<double>(code), static_cast<double>(size)};
    const auto append = [&](const std::vector<double>& part) {
        values.push_back(static_cast<double>(part.size()));
        values.insert(values.end(), part.begin(), part.end());
    };
    append(noise_factors);
    append(point_truths);
    append(point_noise_factors);
    for (const Projection& projection : projections) {
        values.push_back(projection.independent ? 1 : 0);
        append(projection.factor);
        append(projection.target);
        append(projection.unexplained);
    }
    return values;
}

TestMeasure TestMeasure::unpack(std::span<const double> values) {
    const auto take = [&](std::size_t count) {
        if (count > values.size()) {
            throw std::runtime_error("the test measure is cut short");
        }
        const auto part = values.first(count);
        values = values.subspan(count);
        return std::vector<double>(part.begin(), part.end());
    };
    const auto number = [&] { return static_cast<std::size_t>(take(1)[0]); };
    TestMeasure measure;
    const std::size_t code = number();
    measure.rule = static_cast<Rule>(code % doubt_factor);
    measure.doubt = static_cast<Doubt>(code / doubt_factor);
    measure.size = number();
    measure.noise_factors = take(number());
    measure.point_truths = take(number());
    measure.point_noise_factors = take(number());
    while (!values.empty()) {
        Projection& projection = measure.projections.emplace_back();
        projection.independent = number() != 0;
        projection.factor = take(number());
        projection.target = take(number());
        projection.unexplained = take(number());
    }
    return measure;
}

}  // namespace bvsweep
