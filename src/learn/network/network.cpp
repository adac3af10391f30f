#include "bvsweep/learn/network/network.hpp"

#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "bvsweep/learn/network/denormals.hpp"
#include "bvsweep/learn/network/progress.hpp"
#include "bvsweep/learn/network/scaled_data.hpp"
#include "bvsweep/learn/softmax.hpp"

namespace bvsweep {
namespace {

/// Without --steps, a network stops at the first of these at which it has settled.
constexpr std::array<std::size_t, 4> automatic_steps{2000, 4000, 8000, 16'000};

/// scikit-learn's start: uniform on ±√(6 / (inputs + outputs)) of the parameter's layer. The units
/// of every width come from one stream, so that neighbouring widths start much alike.
std::vector<float> starting_parameters(const NetworkShape& shape, const FitRandom& random) {
    std::vector<double> uniforms(shape.parameters());
    random.uniform(0, std::span(uniforms).first(shape.first_output_bias()));
    random.uniform(1, std::span(uniforms).last(shape.outputs));
    const double hidden_bound = std::sqrt(6 / static_cast<double>(shape.inputs + shape.width));
    const double output_bound = std::sqrt(6 / static_cast<double>(shape.width + shape.outputs));
    std::vector<float> start(uniforms.size());
    for (std::size_t i = 0; i < start.size(); ++i) {
        const bool is_output =
            i >= shape.first_output_bias() || i % shape.slots() >= shape.output_slot();
        if (shape.biases != Intercept::none || !shape.is_bias(i)) {
            const double bound = is_output ? output_bound : hidden_bound;
            start[i] = static_cast<float>(bound * (2 * uniforms[i] - 1));
        }
    }
    return start;
}

/// The share of the hidden values, over some of the rows, at which tanh has no slope to learn from.
/// Such a network settles on a constant, and so its objective looks like that of one that is done.
double saturated_share(const NetworkShape& shape, std::span<const float> parameters,
                       const NetworkRows& rows) {
    if (shape.activation != Activation::tanh) {
        return 0;
    }
    const std::size_t examined = std::min<std::size_t>(rows.count, 16);
    std::size_t flat = 0;
    for (std::size_t i = 0; i < examined; ++i) {
        const float* const row = rows.inputs + i * rows.count / examined * shape.inputs;
        for (std::size_t unit = 0; unit < shape.width; ++unit) {
            const float* const weights = &parameters[unit * shape.slots()];
            const float sum =
                std::inner_product(row, row + shape.inputs, weights, weights[shape.bias_slot()]);
            flat += std::abs(sum) > tanh_flat_past ? 1 : 0;
        }
    }
    return static_cast<double>(flat) / static_cast<double>(examined * shape.width);
}

/// The networks that one trainer holds.
struct SideBySide {
    NetworkShape shape;
    std::vector<double> penalties;
    std::unique_ptr<NetworkTrainer> trainer;
    std::size_t first_cell = 0;
    double saturated = 0;
};

class NetworkModel final : public Model {
public:
    NetworkModel(const Study& study, const NetworkTraining& training, const VectorPath& path,
                 std::size_t inputs)
        : study_(study), training_(training), path_(path), inputs_(inputs), softmax_(path.math) {}

    // For the widest vectors, so that no box is cut where its networks could share them.
    [[nodiscard]] FitEffort effort(std::size_t samples, std::size_t points,
                                   const CellBox& cells) const override {
        constexpr std::size_t lanes = 16;
        std::size_t bundles = 0;
        for (std::size_t k = cells.ks.begin; k < cells.ks.end; ++k) {
            const std::size_t width = study_.complexities[k];
            bundles += divide_up(cells.lambdas.size(), networks_side_by_side(width, lanes)) *
                       divide_up(width, lanes);
        }
        const auto inputs = static_cast<double>(inputs_);
        const auto rows = static_cast<double>(samples + points);
        const std::size_t steps =
            is_automatic() ? automatic_steps.back() / 2 : study_.stages.back();
        const double passes = as_double(steps * (samples + 8)) + rows;
        const auto widest = static_cast<double>(study_.complexities[cells.ks.end - 1]);
        const auto outputs = static_cast<double>(std::min(cells.lambdas.size(), lanes));
        return {static_cast<double>(bundles) * passes * (3 + inputs / 4),
                4 * rows * (inputs + 1 + outputs) + widest * (32 * (inputs + 2) + 256)};
    }

    void fit(const FitTask& task, const FitOutput& out, const Poll& poll) override {
        data_.load(task, study_.standardize);
        if (task.classes > 0) {
            softmax_.load(task);
            data_.use_labels(softmax_.labels());
        }
        const IndexRange lambdas = task.cells.lambdas;
        for (std::size_t k = task.cells.ks.begin; k < task.cells.ks.end; ++k) {
            const NetworkShape shape{task.training.dimension,
                                     study_.complexities[k],
                                     training_.activation,
                                     task.intercept,
                                     task.classes > 0 ? softmax_.scores() : 1,
                                     task.classes > 0};
            const std::vector<float> start = starting_parameters(shape, task.random);
            const double saturated = saturated_share(shape, start, data_.training());
            const std::size_t together = networks_side_by_side(shape.width, 2 * path_.lanes);
            for (std::size_t first = lambdas.begin; first < lambdas.end; first += together) {
                SideBySide networks{shape, {}, nullptr, task.cells.index(k, first), saturated};
                for (std::size_t l = first; l < std::min(first + together, lambdas.end); ++l) {
                    networks.penalties.push_back(study_.penalty(task.training.count, l));
                }
                networks.trainer =
                    BVSWEEP_OF_PATH(path_, make_network_trainer)(shape, start, networks.penalties);
                fit_together(networks, task.cells.stage_size(), out, poll);
                poll();
            }
        }
    }

private:
    /// Of one network, in the units in which it is trained.
    struct Standing {
        double residual_squares = 0;
        double objective = 0;
    };

    [[nodiscard]] bool is_automatic() const { return study_.stages.back() == 0; }

    /// Of the outputs at the training rows: the RSS, or twice the log loss.
    [[nodiscard]] double deviance(std::span<const float> outputs) const {
        const NetworkRows rows = data_.training();
        const std::size_t scores = outputs.size() / rows.count;
        double sum = 0;
        for (std::size_t row = 0; row < rows.count; ++row) {
            if (!study_.classifies()) {
                const double residual = outputs[row] - rows.targets[row];
                sum += residual * residual;
                continue;
            }
            const auto score = [&](std::size_t label) -> double {
                return scores > 1 ? outputs[label * rows.count + row]
                                  : as_double(label) * outputs[row];
            };
            double odds = 0;
            for (std::size_t label = 0; label < softmax_.counts().size(); ++label) {
                odds += std::exp(std::min(score(label) - score(softmax_.labels()[row]), 700.0));
            }
            sum += 2 * std::log(odds);
        }
        return sum;
    }

    /// That of the best constant.
    [[nodiscard]] double null_deviance() const {
        if (!study_.classifies()) {
            const double spread = data_.target_scale().spread;
            return spread > 0 ? data_.target_moments().squares / (spread * spread) : 0;
        }
        double sum = 0;
        for (const double count : softmax_.counts()) {
            sum += 2 * count * std::log(as_double(data_.training().count) / count);
        }
        return sum;
    }

    std::vector<Standing> measure(const SideBySide& networks, const Poll& poll) {
        const NetworkRows rows = data_.training();
        const std::size_t each = networks.shape.outputs * rows.count;
        outputs_.resize(networks.penalties.size() * each);
        networks.trainer->predict(rows, outputs_.data(), poll);
        std::vector<Standing> standings;
        for (std::size_t network = 0; network < networks.penalties.size(); ++network) {
            const double squares = deviance(std::span(outputs_).subspan(network * each, each));
            double norm = 0;
            const std::vector<float> parameters = networks.trainer->parameters(network);
            for (std::size_t i = 0; i < parameters.size(); ++i) {
                const double value = parameters[i];
                norm += networks.shape.is_decayed(i) ? value * value : 0;
            }
            standings.push_back({squares, squares + networks.penalties[network] * norm});
        }
        return standings;
    }

    void fit_together(const SideBySide& networks, std::size_t stage_size, const FitOutput& out,
                      const Poll& outer_poll) {
        const FlushedDenormals flushed;
        const Poll poll = [&] { flushed.call_outside(outer_poll); };
        const NetworkRows rows = data_.training();
        const NetworkRows points = data_.points();
        NetworkTrainer& trainer = *networks.trainer;

        const std::size_t each = networks.shape.outputs * points.count;
        const double of_constant = null_deviance();
        const double of_zero = deviance(std::vector<float>(networks.shape.outputs * rows.count));
        const auto ends =
            is_automatic() ? std::span<const std::size_t>(automatic_steps) : study_.stages;
        // Progress is judged by the objective at the start, halfway and at the end.
        std::map<std::size_t, std::vector<Standing>> after_steps{{0, measure(networks, poll)}};
        for (const std::size_t steps : ends) {
            after_steps.insert({{steps / 2, {}}, {steps, {}}});
        }
        auto reached = after_steps.begin();
        const std::vector<Standing>& start = reached->second;

        std::vector<bool> is_done(start.size());
        // Each network is taken when it has settled itself, however long its neighbours go on.
        for (std::size_t stage = 0; stage < ends.size() && std::ranges::count(is_done, false) > 0;
             ++stage) {
            while (reached->first < ends[stage]) {
                const std::size_t taken = reached++->first;
                trainer.train(rows, reached->first - taken, training_.rate, poll);
                reached->second = measure(networks, poll);
            }
            const std::vector<Standing>& halfway = after_steps[ends[stage] / 2];
            const std::vector<Standing>& end = reached->second;
            outputs_.resize(end.size() * each);
            trainer.predict(points, outputs_.data(), poll);
            for (std::size_t network = 0; network < end.size(); ++network) {
                if (is_done[network]) {
                    continue;
                }
                const std::size_t cell =
                    (is_automatic() ? 0 : stage * stage_size) + networks.first_cell + network;
                const TrainingProgress progress{start[network].objective,
                                                halfway[network].objective, end[network].objective,
                                                of_zero, of_constant};
                const auto own = std::span(outputs_).subspan(network * each, each);
                const bool is_finite = deliver(own, end[network], out, cell);
                const bool failed =
                    !is_finite || progress.diverged() || trainer.overflowed(network);
                out.failed[cell] = failed ? 1 : 0;
                out.diagnostics[2 * cell] = !failed && progress.unfinished() ? 1 : 0;
                out.diagnostics[2 * cell + 1] = networks.saturated;
                is_done[network] = is_automatic() && (failed || progress.settled());
            }
        }
    }

    /// Writes a cell's results in the target's own units. If they are not finite, it writes those
    /// of the targets' mean or of even odds instead, and returns false.
    [[nodiscard]] bool deliver(std::span<const float> outputs, const Standing& standing,
                               const FitOutput& out, std::size_t cell) {
        const bool is_finite =
            std::isfinite(standing.objective) &&
            std::ranges::all_of(outputs, [](float output) { return std::isfinite(output); });
        if (study_.classifies()) {
            const std::size_t points = data_.points().count;
            std::vector<double> scores(outputs.size());
            std::copy_n(outputs.begin(), is_finite ? outputs.size() : 0, scores.begin());
            softmax_.write({scores.data(), points, softmax_.scores(), points}, out.of(cell),
                           points);
            return is_finite;
        }
        if (!is_finite) {
            std::fill_n(out.of(cell), outputs.size(), data_.target_moments().mean());
            out.residual_squares[cell] = data_.target_moments().squares;
            return false;
        }
        const ColumnScale& scale = data_.target_scale();
        std::ranges::transform(outputs, out.of(cell),
                               [&](float output) { return scale.from_network(output); });
        out.residual_squares[cell] = standing.residual_squares * scale.spread * scale.spread;
        return true;
    }

    const Study& study_;
    NetworkTraining training_;
    const VectorPath& path_;
    std::size_t inputs_;
    ScaledData data_;
    Softmax softmax_;
    std::vector<float> outputs_;
};

}  // namespace

std::unique_ptr<Model> make_network_model(const Study& study, const NetworkTraining& training,
                                          const VectorPath& path, std::size_t inputs) {
    return std::make_unique<NetworkModel>(study, training, path, inputs);
}

}  // namespace bvsweep
