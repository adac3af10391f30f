#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "bvsweep/measure/test_measure.hpp"

namespace bvsweep {
namespace {

using Rule = TestMeasure::Rule;

constexpr std::size_t default_test_size = 10'000;

/// The positions on the K axis that need a projection of their own.
std::vector<std::size_t> projected_sizes(const Study& study) {
    const std::size_t count = study.complexities.size();
    std::vector<std::size_t> positions(study.basis->nested ? 1 : count);
    std::iota(positions.begin(), positions.end(), count - positions.size());
    return positions;
}

/// ⟨noise scale²⟩. On the way, it refuses formulas that are not finite.
double noise_factor(const Problem& problem, const TestPoints& points, const Poll& poll) {
    double sum = 0;
    for_each_chunk(points, poll, [&](const TestChunk& chunk, IndexRange /*range*/) {
        for (std::size_t i = 0; i < chunk.weights.size(); ++i) {
            sum += chunk.weights[i] * chunk.noise_scales[i] * chunk.noise_scales[i];
        }
    });
    return problem.has_noise_scale() ? sum : 1;
}

/// Asks the quadrature for no more than evenly spaced cuts.
class EvenPanels final : public Basis {
public:
    explicit EvenPanels(double count) : count_(count) {}
    void evaluate(const double* /*inputs*/, std::size_t /*count*/, double* /*features*/,
                  const ArrayMath& /*math*/) const override {}
    [[nodiscard]] std::vector<double> quadrature_cuts(Interval range) const override {
        return count_ > 0 ? even_cuts(range, count_) : std::vector<double>{};
    }

private:
    double count_;
};

/// Whether quadrature can average over them.
bool has_density(const Problem& problem, const Distribution& inputs) {
    return problem.dimension() == 1 && inputs.code.empty();
}

/// Finds now what the trials would otherwise stumble on later.
void check_training_inputs(const Problem& problem, const Poll& poll) {
    const Study& study = problem.study();
    const Distribution& inputs = study.simulation.inputs;
    if (inputs.kind == Distribution::Kind::grid) {
        for (const std::size_t samples : study.samples) {
            noise_factor(problem, drawn_points(problem, inputs, samples), poll);
        }
    } else if (has_density(problem, inputs)) {
        QuadratureMaker(problem, inputs, poll).check(EvenPanels(0));
    } else {
        noise_factor(problem, drawn_points(problem, inputs, 256), poll);
    }
}

/// A measure with all but its rule and projections.
TestMeasure begin_measure(const Problem& problem, const Poll& poll) {
    const std::vector<double>& points = problem.study().points;
    TestMeasure measure;
    if (problem.study().resampling) {
        measure.point_truths.resize(points.size());
        measure.point_noise_factors.resize(points.size());
        return measure;
    }
    check_training_inputs(problem, poll);
    if (problem.classes() > 0) {
        return measure;
    }
    const TestChunk chunk = weighted_points(problem, {points, points}).chunk({0, points.size()});
    measure.point_truths = chunk.targets;
    for (const double scale : chunk.noise_scales) {
        measure.point_noise_factors.push_back(scale * scale);
    }
    return measure;
}

void refuse_test_size(const Study& study, const std::string& reason) {
    if (study.simulation.test_size > 0) {
        study.settings.refuse("test-size", "it does not apply, because " + reason);
    }
}

std::vector<TestPoints> grid_points(const Problem& problem) {
    const Study& study = problem.study();
    refuse_test_size(study, "a grid is tested at its own n points");
    std::vector<TestPoints> sets;
    for (const std::size_t samples : study.samples) {
        sets.push_back(drawn_points(problem, study.simulation.test_inputs, samples));
    }
    return sets;
}

/// A fit may be a step function, but its expected error is smooth on the scale of the gaps between
/// samples. So some hundreds of Gauss points serve, with more where the truth needs them. A main
/// prediction stays a step function, and takes more.
std::optional<PointRule> gauss_points(const Problem& problem) {
    constexpr std::size_t most_points = 20'000;
    const Study& study = problem.study();
    const Distribution& inputs = study.simulation.test_inputs;
    std::size_t detail = study.samples.back() / 8;
    if (study.basis != nullptr) {
        detail = std::max(detail, study.complexities.back());
    }
    const std::size_t panels =
        std::bit_ceil(std::clamp<std::size_t>(detail, study.classifies() ? 128 : 32, 512));
    // The rule for a normal input reaches far into its tails, and has 24 panels of its own.
    const double scale = inputs.kind == Distribution::Kind::normal ? 1.5 : 1;
    const Poll uninterrupted = [] {};
    QuadratureMaker maker(problem, inputs, uninterrupted);
    auto rule = maker.make(EvenPanels(scale * static_cast<double>(panels)));
    if (!rule || rule->nodes.size() > most_points) {
        return std::nullopt;
    }
    return PointRule{
        Rule::quadrature, {weighted_points(problem, std::move(*rule))}, maker.diverges()};
}

Doubt find_doubt(const Problem& problem, const TestMeasure& measure, bool diverges,
                 const Poll& poll) {
    if (diverges) {
        return Doubt::divergent;
    }
    if (has_coarse_inputs(problem.study())) {
        return Doubt::coarse_inputs;
    }
    return measure.rule == Rule::fixed_points && problem.classes() == 0
               ? check_fixed_points(problem, measure.size, poll)
               : Doubt::none;
}

/// A table's rows have their own class for certain. Its points of --at have none.
void list_probabilities(const Problem& problem, const TestPoints& points, const Poll& poll,
                        Projection& projection) {
    const Study& study = problem.study();
    const std::size_t places = points.size + study.point_count();
    projection.target.resize(problem.classes() * places);
    const auto evaluate = [&](const std::vector<double>& inputs, IndexRange range) {
        std::vector<double> scratch;
        std::vector<double> values(problem.classes() * range.size());
        problem.probabilities({inputs.data(), range.size(), scalar_math(), scratch}, values.data());
        for (std::size_t i = 0; i < values.size(); ++i) {
            projection.target[i / range.size() * places + range.begin + i % range.size()] =
                values[i];
        }
    };
    for_each_chunk(points, poll, [&](const TestChunk& chunk, IndexRange range) {
        projection.weights.insert(projection.weights.end(), chunk.weights.begin(),
                                  chunk.weights.end());
        if (!study.resampling) {
            evaluate(chunk.inputs, range);
        }
        for (std::size_t i = 0; study.resampling && i < range.size(); ++i) {
            projection
                .target[static_cast<std::size_t>(chunk.targets[i]) * places + range.begin + i] = 1;
        }
    });
    if (!study.resampling) {
        evaluate(chosen_inputs(study), {points.size, places});
    }
    // So that the loss of a certain miss is 1, whatever a rule for normal inputs leaves out.
    const double total = std::accumulate(projection.weights.begin(), projection.weights.end(), 0.0);
    std::ranges::for_each(projection.weights, [total](double& weight) { weight /= total; });
    projection.weights.resize(places);
}

class MeasureBuilder {
public:
    MeasureBuilder(const Problem& problem, const Poll& poll, Turn turn)
        : problem_(problem), study_(problem.study()), poll_(poll), turn_(turn) {}

    TestMeasure build() {
        measure_ = begin_measure(problem_, poll_);
        if (study_.resampling) {
            measure_.size = problem_.table().test().size();
            add(Rule::table_rows, table_points(problem_));
            return measure_;
        }
        const Simulation& simulation = study_.simulation;
        const bool is_linear = has_exact_average(study_);
        if (simulation.test_inputs.kind == Distribution::Kind::grid) {
            for (const TestPoints& points : grid_points(problem_)) {
                add(Rule::grid, points);
            }
        } else if (is_linear && !problem_.has_noise_scale()) {
            refuse_test_size(study_, "the test average is exact");
            measure_.rule = Rule::exact;
            measure_.noise_factors = {1};
            measure_.projections = {exact_projection(problem_)};
        } else if (!has_density(problem_, simulation.test_inputs) || !add_quadrature()) {
            add_fixed_points(is_linear);
        }
        measure_.doubt = find_doubt(problem_, measure_, diverges_, poll_);
        return measure_;
    }

private:
    void add_projection(std::size_t k, const TestPoints& points) {
        poll_();
        const bool is_mine = turn_.builder_of(measure_.projections.size()) == turn_.builder;
        measure_.projections.push_back(is_mine ? project(problem_, k, points, poll_)
                                               : Projection{});
    }

    void add(Rule rule, const TestPoints& points) {
        measure_.rule = rule;
        measure_.noise_factors.push_back(study_.resampling ? 0
                                                           : noise_factor(problem_, points, poll_));
        for (const std::size_t k : projected_sizes(study_)) {
            add_projection(k, points);
        }
    }

    bool add_quadrature() {
        double factor = 1;
        QuadratureMaker maker(problem_, study_.simulation.test_inputs, poll_);
        for (const std::size_t k : projected_sizes(study_)) {
            auto rule = maker.make(*problem_.make_basis(k));
            diverges_ = maker.diverges();
            if (!rule) {
                measure_.projections.clear();
                return false;
            }
            refuse_test_size(study_, "one input is averaged by quadrature");
            const TestPoints points = weighted_points(problem_, std::move(*rule));
            factor = noise_factor(problem_, points, poll_);
            add_projection(k, points);
        }
        measure_.rule = Rule::quadrature;
        measure_.noise_factors = {factor};
        return true;
    }

    /// A linear truth needs them only for the average of its noise.
    void add_fixed_points(bool is_linear) {
        const std::size_t largest = study_.features(study_.complexities.size() - 1);
        const std::size_t asked = study_.simulation.test_size;
        measure_.size = asked > 0 ? asked : std::max(default_test_size, 10 * largest);
        const TestPoints points =
            drawn_points(problem_, study_.simulation.test_inputs, measure_.size);
        if (is_linear) {
            measure_.rule = Rule::fixed_points;
            measure_.noise_factors = {noise_factor(problem_, points, poll_)};
            measure_.projections = {exact_projection(problem_)};
        } else {
            add(Rule::fixed_points, points);
        }
    }

    const Problem& problem_;
    const Study& study_;
    const Poll& poll_;
    Turn turn_;
    TestMeasure measure_;
    bool diverges_ = false;
};

}  // namespace

TestMeasure build_test_measure(const Problem& problem, const Poll& poll, Turn turn) {
    return MeasureBuilder(problem, poll, turn).build();
}

std::vector<double> chosen_inputs(const Study& study) {
    std::vector<double> inputs;
    for (std::size_t i = 0; study.has_lattice() && i < study.point_count(); ++i) {
        inputs.push_back(study.points[i / study.points.size()]);
    }
    for (std::size_t i = 0; i < study.point_count(); ++i) {
        inputs.push_back(study.points[i % study.points.size()]);
    }
    return inputs;
}

PointRule choose_test_points(const Problem& problem) {
    const Simulation& simulation = problem.study().simulation;
    if (problem.study().resampling) {
        return {Rule::table_rows, {table_points(problem)}};
    }
    if (simulation.test_inputs.kind == Distribution::Kind::grid) {
        return {Rule::grid, grid_points(problem)};
    }
    if (has_density(problem, simulation.test_inputs) && simulation.test_size == 0) {
        if (std::optional<PointRule> rule = gauss_points(problem)) {
            return std::move(*rule);
        }
    }
    // A classifier's sums are several times as large, for each point and class.
    const std::size_t usual = problem.classes() > 0
                                  ? std::max<std::size_t>(8000 / problem.classes(), 1000)
                                  : default_test_size;
    const std::size_t size = simulation.test_size > 0 ? simulation.test_size : usual;
    return {Rule::fixed_points, {drawn_points(problem, simulation.test_inputs, size)}};
}

TestMeasure measure_at_points(const Problem& problem, const PointRule& points, const Poll& poll) {
    TestMeasure measure = begin_measure(problem, poll);
    measure.rule = points.rule;
    measure.size = measure.is_sampled() ? points.sets.front().size : 0;
    for (const TestPoints& set : points.sets) {
        Projection& projection = measure.projections.emplace_back();
        projection.unexplained = {0};
        if (problem.classes() > 0) {
            list_probabilities(problem, set, poll, projection);
            measure.noise_factors.push_back(0);
            continue;
        }
        for_each_chunk(set, poll, [&](const TestChunk& chunk, IndexRange /*range*/) {
            for (std::size_t i = 0; i < chunk.weights.size(); ++i) {
                projection.target.push_back(std::sqrt(chunk.weights[i]) * chunk.targets[i]);
            }
        });
        measure.noise_factors.push_back(
            problem.study().resampling ? 0 : noise_factor(problem, set, poll));
    }
    measure.doubt = find_doubt(problem, measure, points.diverges, poll);
    return measure;
}

}  // namespace bvsweep
