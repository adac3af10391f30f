#include <algorithm>
#include <cmath>
#include <numeric>

#include "bvsweep/measure/test_measure.hpp"

namespace bvsweep {
namespace {

using Rule = TestMeasure::Rule;

/// The positions on the K axis that need a projection of their own.
std::vector<std::size_t> projected_sizes(const Study& study) {
    const std::size_t count = study.grid.complexities.size();
    std::vector<std::size_t> positions(study.basis->nested ? 1 : count);
    std::iota(positions.begin(), positions.end(), count - positions.size());
    return positions;
}

/// ⟨noise scale²⟩. On the way, it refuses formulas that are not finite.
double noise_factor(const Problem& problem, const TestPoints& points) {
    constexpr std::size_t chunk_size = 512;
    double sum = 0;
    for (std::size_t first = 0; first < points.size; first += chunk_size) {
        const TestChunk chunk = points.chunk({first, std::min(points.size, first + chunk_size)});
        for (std::size_t i = 0; i < chunk.weights.size(); ++i) {
            sum += chunk.weights[i] * chunk.noise_scales[i] * chunk.noise_scales[i];
        }
    }
    return problem.has_noise_scale() ? sum : 1;
}

/// Finds now what the trials would otherwise stumble on later.
void check_training_inputs(const Problem& problem) {
    const Study& study = problem.study();
    const Distribution& inputs = study.simulation.inputs;
    if (inputs.kind == Distribution::Kind::grid) {
        for (const std::size_t samples : study.grid.samples) {
            noise_factor(problem, drawn_points(problem, inputs, samples));
        }
    } else if (problem.dimension() == 1) {
        build_quadrature(problem, inputs, *problem.make_basis(0));
    } else {
        noise_factor(problem, drawn_points(problem, inputs, 256));
    }
}

/// For inputs of mean μ and deviation s, ⟨(b + w·x)²⟩ = (b + μ Σw)² + s² ‖w‖².
Projection exact_projection(const Study& study) {
    const Distribution& inputs = study.simulation.test_inputs;
    const std::vector<double>& beta = study.simulation.beta;
    const bool is_normal = inputs.kind == Distribution::Kind::normal;
    const double mean = is_normal ? inputs.first : inputs.interval().middle();
    const double deviation = is_normal ? inputs.second : inputs.interval().width() / std::sqrt(12);
    const std::size_t terms = study.grid.complexities.back() + 1;

    Projection projection;
    projection.independent = true;
    projection.factor.assign(terms, mean);
    projection.factor.resize(2 * terms, deviation);
    projection.factor[0] = projection.factor[terms] = 1;
    projection.target = {mean * std::accumulate(beta.begin(), beta.end(), 0.0)};
    for (const double slope : beta) {
        projection.target.push_back(deviation * slope);
    }
    projection.unexplained.resize(projection.target.size() + 1);
    for (std::size_t j = projection.target.size(); j-- > 0;) {
        projection.unexplained[j] =
            projection.unexplained[j + 1] + std::pow(projection.target[j], 2);
    }
    projection.target.resize(terms);
    projection.unexplained.resize(terms + 1);
    return projection;
}

class MeasureBuilder {
public:
    MeasureBuilder(const Problem& problem, const Poll& poll, Turn turn)
        : problem_(problem), study_(problem.study()), poll_(poll), turn_(turn) {}

    TestMeasure build() {
        if (study_.resampling) {
            measure_.size = problem_.dataset().test_rows();
            measure_.point_truths.resize(study_.points.size());
            measure_.point_noise_factors.resize(study_.points.size());
            add(Rule::table_rows, table_points(problem_));
            return measure_;
        }
        check_training_inputs(problem_);
        add_chosen_points();
        const Simulation& simulation = study_.simulation;
        const bool is_linear =
            !simulation.beta.empty() && study_.basis->inputs == BasisKind::Inputs::first_k;
        if (simulation.test_inputs.kind == Distribution::Kind::grid) {
            add_grids();
        } else if (is_linear && !problem_.has_noise_scale()) {
            refuse_test_size("the test average is exact");
            measure_.rule = Rule::exact;
            measure_.noise_factors = {1};
            measure_.projections = {exact_projection(study_)};
        } else if (problem_.dimension() > 1 || !add_quadrature()) {
            add_fixed_points(is_linear);
        }
        return measure_;
    }

private:
    void refuse_test_size(const std::string& reason) const {
        if (study_.simulation.test_size > 0) {
            study_.settings.refuse("test-size", "it does not apply, because " + reason);
        }
    }

    void add_projection(std::size_t k, const TestPoints& points) {
        poll_();
        const bool is_mine = turn_.builder_of(measure_.projections.size()) == turn_.builder;
        measure_.projections.push_back(is_mine ? project(problem_, k, points, poll_)
                                               : Projection{});
    }

    void add(Rule rule, const TestPoints& points) {
        measure_.rule = rule;
        measure_.noise_factors.push_back(study_.resampling ? 0 : noise_factor(problem_, points));
        for (const std::size_t k : projected_sizes(study_)) {
            add_projection(k, points);
        }
    }

    void add_chosen_points() {
        const TestChunk chunk = weighted_points(problem_, {study_.points, study_.points})
                                    .chunk({0, study_.points.size()});
        measure_.point_truths = chunk.targets;
        for (const double scale : chunk.noise_scales) {
            measure_.point_noise_factors.push_back(scale * scale);
        }
    }

    void add_grids() {
        refuse_test_size("a grid is tested at its own n points");
        for (const std::size_t samples : study_.grid.samples) {
            add(Rule::grid, drawn_points(problem_, study_.simulation.test_inputs, samples));
        }
    }

    bool add_quadrature() {
        double factor = 1;
        for (const std::size_t k : projected_sizes(study_)) {
            auto rule =
                build_quadrature(problem_, study_.simulation.test_inputs, *problem_.make_basis(k));
            if (!rule) {
                measure_.projections.clear();
                return false;
            }
            refuse_test_size("one input is averaged by quadrature");
            const TestPoints points = weighted_points(problem_, std::move(*rule));
            factor = noise_factor(problem_, points);
            add_projection(k, points);
        }
        measure_.rule = Rule::quadrature;
        measure_.noise_factors = {factor};
        return true;
    }

    /// A linear truth needs them only for the average of its noise.
    void add_fixed_points(bool is_linear) {
        const std::size_t largest = study_.features(study_.grid.complexities.size() - 1);
        const std::size_t asked = study_.simulation.test_size;
        measure_.size = asked > 0 ? asked : std::max<std::size_t>(10'000, 10 * largest);
        const TestPoints points =
            drawn_points(problem_, study_.simulation.test_inputs, measure_.size);
        if (is_linear) {
            measure_.rule = Rule::fixed_points;
            measure_.noise_factors = {noise_factor(problem_, points)};
            measure_.projections = {exact_projection(study_)};
        } else {
            add(Rule::fixed_points, points);
        }
    }

    const Problem& problem_;
    const Study& study_;
    const Poll& poll_;
    Turn turn_;
    TestMeasure measure_;
};

}  // namespace

TestMeasure build_test_measure(const Problem& problem, const Poll& poll, Turn turn) {
    return MeasureBuilder(problem, poll, turn).build();
}

}  // namespace bvsweep
