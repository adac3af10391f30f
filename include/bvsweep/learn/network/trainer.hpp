#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/study/grid.hpp"
#include "bvsweep/vector/path.hpp"

namespace bvsweep {

enum class Activation { tanh, relu };

/// Past this, on either side, the networks' tanh is exactly ±1.
constexpr float tanh_flat_past = 8;

/// A network with one hidden layer and linear outputs. Its parameters are listed unit by unit,
/// each with its input weights, its bias and its output weights; the outputs' biases come last.
struct NetworkShape {
    std::size_t inputs = 1;
    std::size_t width = 1;
    Activation activation = Activation::tanh;
    Intercept biases = Intercept::free;
    std::size_t outputs = 1;
    bool classifies = false;  ///< whether the outputs are the scores of a `Softmax`

    [[nodiscard]] std::size_t bias_slot() const { return inputs; }
    [[nodiscard]] std::size_t output_slot() const { return inputs + 1; }
    [[nodiscard]] std::size_t slots() const { return inputs + 1 + outputs; }
    [[nodiscard]] std::size_t first_output_bias() const { return width * slots(); }
    [[nodiscard]] std::size_t parameters() const { return first_output_bias() + outputs; }

    [[nodiscard]] bool is_bias(std::size_t parameter) const {
        return parameter >= first_output_bias() || parameter % slots() == bias_slot();
    }
    [[nodiscard]] bool is_decayed(std::size_t parameter) const {
        return biases == Intercept::penalized || !is_bias(parameter);
    }
};

/// Points in single precision, one after another.
struct NetworkRows {
    const float* inputs = nullptr;
    const float* targets = nullptr;  ///< values or labels; not needed to predict
    std::size_t count = 0;
};

/// Each lane of a vector holds a hidden unit. Networks that are narrower than half a vector share
/// it, and this many fit. A network's arithmetic is the same with any neighbours, to the last bit.
constexpr std::size_t networks_side_by_side(std::size_t width, std::size_t float_lanes) {
    return float_lanes / std::min(std::bit_ceil(width), float_lanes);
}

/// Trains networks that differ only in their decay, side by side, on (RSS + λ‖θ‖²) / 2n.
/// For classes, twice the log loss takes the place of the RSS.
/// The caller should flush denormals, which decayed weights soon become.
class NetworkTrainer {
public:
    virtual ~NetworkTrainer() = default;

    /// Takes further steps of Adam, each on all the rows.
    virtual void train(const NetworkRows& rows, std::size_t steps, double rate,
                       const Poll& poll) = 0;

    /// Fills `out` as `[network][output][row]`.
    virtual void predict(const NetworkRows& rows, float* out, const Poll& poll) = 0;

    [[nodiscard]] virtual std::vector<float> parameters(std::size_t network) const = 0;

    /// The gradient that the last step followed.
    [[nodiscard]] virtual std::vector<float> gradient(std::size_t network) const = 0;

    /// Whether the square of a gradient has left single precision, which stalls Adam.
    [[nodiscard]] virtual bool overflowed(std::size_t network) const = 0;
};

/// One network for each λ of `penalties`, of which there are at most `networks_side_by_side`.
BVSWEEP_ON_EVERY_PATH(std::unique_ptr<NetworkTrainer> make_network_trainer(
    const NetworkShape& shape, std::span<const float> start, std::span<const double> penalties))

}  // namespace bvsweep
