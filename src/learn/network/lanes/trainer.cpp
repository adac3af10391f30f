#include "bvsweep/learn/network/trainer.hpp"

#include <cmath>

#include "bvsweep/learn/network/lanes/passes.hpp"

namespace bvsweep::BVSWEEP_PATH {
namespace {

// Adam's constants, as in scikit-learn.
constexpr double mean_memory = 0.9;
constexpr double square_memory = 0.999;
constexpr float adam_epsilon = 1e-8F;

/// Vectors of parameters times rows, which is a millisecond or two of work.
constexpr std::size_t work_between_polls = 1'000'000;

/// The lanes that no unit needs hold zeros, whose gradient is zero too.
class LaneTrainer final : public NetworkTrainer {
public:
    LaneTrainer(const NetworkShape& shape, std::span<const float> start,
                std::span<const double> penalties)
        : shape_(shape),
          networks_(penalties.size()),
          passes_(shape),
          parameters_(passes_.bundles() * shape.slots() + shape.outputs, Floats(0.0F)),
          gradient_(parameters_),
          means_(parameters_),
          squares_(parameters_) {
        std::vector<float> lanes(parameters_.size() * float_lanes);
        std::array<float, float_lanes> penalty{};
        for (std::size_t network = 0; network < networks_; ++network) {
            const std::size_t group = passes_.group_size();
            for (std::size_t parameter = 0; parameter < start.size(); ++parameter) {
                std::fill_n(&lanes[place(network, parameter)],
                            parameter < shape.first_output_bias() ? 1 : group, start[parameter]);
            }
            std::fill_n(&penalty[network * group], group, static_cast<float>(penalties[network]));
        }
        for (std::size_t i = 0; i < parameters_.size(); ++i) {
            parameters_[i] = Floats::load_unaligned(&lanes[i * float_lanes]);
        }
        penalty_ = Floats::load_unaligned(penalty.data());
    }

    void train(const NetworkRows& rows, std::size_t steps, double rate, const Poll& poll) override {
        for (std::size_t step = 0; step < steps; ++step) {
            std::fill(gradient_.begin(), gradient_.end(), Floats(0.0F));
            in_batches(rows, poll, [&](std::size_t /*first*/, const NetworkRows& batch) {
                passes_.forward(parameters_.data(), batch);
                passes_.backward(parameters_.data(), batch, gradient_.data());
            });
            finish_gradient(rows.count);
            take_step(rate);
        }
    }

    void predict(const NetworkRows& rows, float* out, const Poll& poll) override {
        const NetworkRows points{rows.inputs, nullptr, rows.count};
        in_batches(points, poll, [&](std::size_t first, const NetworkRows& batch) {
            const Floats* const outputs = passes_.forward(parameters_.data(), batch);
            for (std::size_t list = 0; list < networks_ * shape_.outputs; ++list) {
                const std::size_t lane = list / shape_.outputs * passes_.group_size();
                const Floats* const own =
                    outputs + list % shape_.outputs * NetworkPasses::most_rows;
                for (std::size_t row = 0; row < batch.count; ++row) {
                    out[list * rows.count + first + row] = own[row].get(lane);
                }
            }
        });
    }

    [[nodiscard]] std::vector<float> parameters(std::size_t network) const override {
        return gather(parameters_, network);
    }

    [[nodiscard]] std::vector<float> gradient(std::size_t network) const override {
        return gather(gradient_, network);
    }

    [[nodiscard]] bool overflowed(std::size_t network) const override {
        return !std::ranges::all_of(gather(squares_, network),
                                    [](float square) { return std::isfinite(square); });
    }

private:
    /// Where a parameter stands, counted in floats.
    [[nodiscard]] std::size_t place(std::size_t network, std::size_t parameter) const {
        const std::size_t group = passes_.group_size();
        if (parameter >= shape_.first_output_bias()) {
            return (parameters_.size() + parameter - shape_.parameters()) * float_lanes +
                   network * group;
        }
        const std::size_t unit = parameter / shape_.slots();
        const std::size_t vector = unit / group * shape_.slots() + parameter % shape_.slots();
        return vector * float_lanes + network * group + unit % group;
    }

    [[nodiscard]] std::vector<float> gather(const FloatsVector& from, std::size_t network) const {
        std::vector<float> values(shape_.parameters());
        for (std::size_t parameter = 0; parameter < values.size(); ++parameter) {
            const std::size_t at = place(network, parameter);
            values[parameter] = from[at / float_lanes].get(at % float_lanes);
        }
        return values;
    }

    template <class Body>
    void in_batches(const NetworkRows& rows, const Poll& poll, Body body) {
        for (std::size_t first = 0; first < rows.count; first += NetworkPasses::most_rows) {
            const std::size_t count = std::min(NetworkPasses::most_rows, rows.count - first);
            const float* const targets = rows.targets == nullptr ? nullptr : rows.targets + first;
            body(first, NetworkRows{rows.inputs + first * shape_.inputs, targets, count});
            work_ += (count + 8) * parameters_.size();  // a step of Adam costs a few rows
            if (work_ >= work_between_polls) {
                work_ = 0;
                poll();
            }
        }
    }

    /// Turns the sums of the backward passes into the gradient of the objective.
    void finish_gradient(std::size_t rows) {
        const Floats scale(1.0F / static_cast<float>(rows));
        const Floats bias_scale = shape_.biases == Intercept::none ? Floats(0.0F) : scale;
        const Floats decay = penalty_ * scale;
        const Floats bias_decay = shape_.biases == Intercept::penalized ? decay : Floats(0.0F);
        const std::size_t inputs = shape_.inputs;
        const Floats* values = parameters_.data();
        Floats* sums = gradient_.data();
        const auto finish = [&](std::size_t slot, Floats factor, Floats pull) {
            sums[slot] = sums[slot] * factor + pull * values[slot];
        };
        for (std::size_t bundle = 0; bundle < passes_.bundles(); ++bundle) {
            const Floats output_weight =
                shape_.outputs == 1 ? values[shape_.output_slot()] : Floats(1.0F);
            for (std::size_t input = 0; input < inputs; ++input) {
                finish(input, scale * output_weight, decay);
            }
            finish(shape_.bias_slot(), bias_scale * output_weight, bias_decay);
            for (std::size_t slot = shape_.output_slot(); slot < shape_.slots(); ++slot) {
                finish(slot, scale, decay);
            }
            values += shape_.slots();
            sums += shape_.slots();
        }
        for (std::size_t output = 0; output < shape_.outputs; ++output) {
            finish(output, bias_scale, bias_decay);
        }
    }

    void take_step(double rate) {
        mean_power_ *= mean_memory;
        square_power_ *= square_memory;
        const Floats length(
            static_cast<float>(rate * std::sqrt(1 - square_power_) / (1 - mean_power_)));
        const auto blend = [](double memory, Floats past, Floats present) {
            return static_cast<float>(memory) * past + static_cast<float>(1 - memory) * present;
        };
        for (std::size_t i = 0; i < parameters_.size(); ++i) {
            const Floats slope = gradient_[i];
            const Floats mean = means_[i] = blend(mean_memory, means_[i], slope);
            const Floats square = squares_[i] = blend(square_memory, squares_[i], slope * slope);
            parameters_[i] -= length * mean / (xsimd::sqrt(square) + adam_epsilon);
        }
    }

    Floats penalty_;
    NetworkShape shape_;
    std::size_t networks_;
    NetworkPasses passes_;
    FloatsVector parameters_;
    FloatsVector gradient_;
    FloatsVector means_;
    FloatsVector squares_;
    double mean_power_ = 1;
    double square_power_ = 1;
    std::size_t work_ = 0;
};

}  // namespace

std::unique_ptr<NetworkTrainer> make_network_trainer(const NetworkShape& shape,
                                                     std::span<const float> start,
                                                     std::span<const double> penalties) {
    return std::make_unique<LaneTrainer>(shape, start, penalties);
}

}  // namespace bvsweep::BVSWEEP_PATH
