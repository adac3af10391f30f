#pragma once

#include "bvsweep/learn/network/trainer.hpp"
#include "bvsweep/vector/floats.hpp"

namespace bvsweep::BVSWEEP_PATH {

/// The forward and backward passes over a few rows, whose hidden values stay in the cache.
///
/// Parameters are laid out as `NetworkShape` lists them, but with a vector of units, a *bundle*,
/// in the place of each unit. A network has `group_size()` neighbouring lanes of every vector, and
/// what belongs to the network as a whole, such as its output, stands in each of them.
class NetworkPasses {
public:
    static constexpr std::size_t most_rows = 64;

    explicit NetworkPasses(const NetworkShape& shape);

    [[nodiscard]] std::size_t group_size() const { return group_size_; }
    [[nodiscard]] std::size_t bundles() const { return bundles_; }

    /// The outputs as `[output][most_rows]`; with targets, the slopes of the loss in them.
    const Floats* forward(const Floats* parameters, const NetworkRows& rows);

    /// After `forward` on the same rows: adds the gradient of RSS/2 to `sums`. With one output, the
    /// sums for a unit's input weights and bias still lack a factor, the unit's output weight.
    void backward(const Floats* parameters, const NetworkRows& rows, Floats* sums);

private:
    // Inlined into their callers, these loops would keep their sums in memory.
    template <class Unit, bool OneInput>
    [[gnu::noinline]] void activate(const Floats* bundle, const NetworkRows& rows, Floats* hidden);
    template <class Unit, bool OneInput>
    [[gnu::noinline]] Floats differentiate(const NetworkRows& rows, const Floats* residuals,
                                           Floats* hidden, Floats* sums);
    template <std::size_t GroupSize>
    [[gnu::noinline]] void finish_outputs(Floats bias, const NetworkRows& rows, Floats* outputs);
    void add_further_outputs(const Floats* parameters, std::size_t rows);
    void subtract_labels(const NetworkRows& rows);
    void mix_residuals(const Floats* bundle, std::size_t rows, const Floats* hidden, Floats* sums);

    NetworkShape shape_;
    std::size_t group_size_;
    std::size_t bundles_;
    FloatsVector hidden_;  ///< `[bundle][row]`: first Σ w x, then h, then the residual times φ′
    FloatsVector outputs_;
    FloatsVector mixed_;  ///< by row: the residuals of several outputs, times a bundle's weights
};

}  // namespace bvsweep::BVSWEEP_PATH
