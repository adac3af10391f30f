#include "bvsweep/learn/network/lanes/passes.hpp"

#include <numeric>

#include "bvsweep/core/ranges.hpp"
#include "bvsweep/learn/network/lanes/activations.hpp"

namespace bvsweep::BVSWEEP_PATH {
namespace {

/// How many bundles and rows are worked on at once, which the number of registers limits.
constexpr std::size_t tile_bundles = float_lanes >= 16 ? 4 : 3;
constexpr std::size_t strip_rows = float_lanes >= 16 ? 5 : 4;

/// A matrix of numbers, each of which multiplies a whole vector.
struct Factors {
    const float* values;
    std::size_t results;
    std::size_t result_stride;
    std::size_t terms;
    std::size_t term_stride;
};

/// out[bundle][r] = Σ factors(r, t) in[bundle][t], or += if `Adds`. With the inputs as factors,
/// this takes weights to the units' sums, and the units' errors to the weights' gradients.
template <bool Adds, std::size_t Bundles, std::size_t Results>
void multiply_tile(const Factors& factors, std::size_t first, const Floats* in, Floats* out,
                   std::size_t in_stride, std::size_t out_stride) {
    std::array<Floats, Bundles * Results> sums;
    unrolled<Bundles>([&](std::size_t b) {
        unrolled<Results>([&](std::size_t r) { sums[b * Results + r] = Floats(0.0F); });
    });
    const float* values = factors.values + first * factors.result_stride;
    for (std::size_t t = 0; t < factors.terms; ++t, values += factors.term_stride) {
        std::array<Floats, Bundles> terms;
        unrolled<Bundles>([&](std::size_t b) { terms[b] = in[b * in_stride + t]; });
        unrolled<Results>([&](std::size_t r) {
            const Floats factor(values[r * factors.result_stride]);
            unrolled<Bundles>([&](std::size_t b) { sums[b * Results + r] += factor * terms[b]; });
        });
    }
    unrolled<Bundles>([&](std::size_t b) {
        unrolled<Results>([&](std::size_t r) {
            Floats& result = out[b * out_stride + first + r];
            result = Adds ? result + sums[b * Results + r] : sums[b * Results + r];
        });
    });
}

template <bool Adds>
void multiply(const Factors& factors, std::size_t bundles, const Floats* in, Floats* out,
              std::size_t in_stride, std::size_t out_stride) {
    with_constant<tile_bundles>(bundles, [&](auto tile) {
        constexpr std::size_t Bundles = tile;
        in_pieces<(Bundles == 1 ? 8 : 4)>(0, factors.results, [&](std::size_t first, auto results) {
            multiply_tile<Adds, Bundles, results>(factors, first, in, out, in_stride, out_stride);
        });
    });
}

/// Calls `body(unit, one_input)` with the types that select the kernels for a shape.
template <class Body>
void with_kernel(const NetworkShape& shape, Body body) {
    const auto with_unit = [&](auto unit) {
        shape.inputs == 1 ? body(unit, std::true_type()) : body(unit, std::false_type());
    };
    shape.activation == Activation::tanh ? with_unit(TanhUnit()) : with_unit(ReluUnit());
}

}  // namespace

NetworkPasses::NetworkPasses(const NetworkShape& shape)
    : shape_(shape),
      group_size_(float_lanes / networks_side_by_side(shape.width, float_lanes)),
      bundles_(divide_up(shape.width, group_size_)),
      hidden_(bundles_ * most_rows),
      outputs_(shape.outputs * most_rows),
      mixed_(most_rows) {}

// With one input there is no matrix product, and its one term is taken here.
template <class Unit, bool OneInput>
void NetworkPasses::activate(const Floats* bundle, const NetworkRows& rows, Floats* hidden) {
    const Floats weight = bundle[0];
    const Floats bias = bundle[shape_.bias_slot()];
    const Floats output_weight = bundle[shape_.output_slot()];
    const float* const inputs = rows.inputs;
    Floats* const outputs = outputs_.data();
    in_pieces<strip_rows>(0, rows.count, [=](std::size_t first, auto count) {
        std::array<Floats, count> values;
        unrolled<count>([&](std::size_t i) {
            values[i] = OneInput ? weight * inputs[first + i] + bias : hidden[first + i] + bias;
        });
        Unit::apply(values);
        unrolled<count>([&](std::size_t i) {
            hidden[first + i] = values[i];
            outputs[first + i] += output_weight * values[i];
        });
    });
}

template <std::size_t GroupSize>
void NetworkPasses::finish_outputs(Floats bias, const NetworkRows& rows, Floats* outputs) {
    const std::size_t count = rows.count;
    const float* const targets = shape_.classifies ? nullptr : rows.targets;
    for (std::size_t row = 0; row < count; ++row) {
        const Floats offset = targets == nullptr ? bias : bias - targets[row];
        outputs[row] = sum_groups<GroupSize>(outputs[row]) + offset;
    }
}

void NetworkPasses::add_further_outputs(const Floats* parameters, std::size_t rows) {
    for (std::size_t output = 1; output < shape_.outputs; ++output) {
        Floats* const sums = &outputs_[output * most_rows];
        std::fill_n(sums, rows, Floats(0.0F));
        for (std::size_t b = 0; b < bundles_; ++b) {
            const Floats weight = parameters[b * shape_.slots() + shape_.output_slot() + output];
            for (std::size_t row = 0; row < rows; ++row) {
                sums[row] += weight * hidden_[b * rows + row];
            }
        }
    }
}

/// Turns the scores into probabilities, less 1 for each row's class.
void NetworkPasses::subtract_labels(const NetworkRows& rows) {
    for (std::size_t row = 0; row < rows.count; ++row) {
        const auto score = [&](std::size_t output) -> Floats& {
            return outputs_[output * most_rows + row];
        };
        if (shape_.outputs == 1) {
            std::array<Floats, 1> half{0.5F * score(0)};
            TanhUnit::apply(half);
            score(0) = 0.5F * half[0] + (0.5F - rows.targets[row]);
            continue;
        }
        Floats most = score(0);
        for (std::size_t output = 1; output < shape_.outputs; ++output) {
            most = xsimd::max(most, score(output));
        }
        Floats total(0.0F);
        for (std::size_t output = 0; output < shape_.outputs; ++output) {
            total += score(output) = xsimd::exp(score(output) - most);
        }
        const Floats share = 1.0F / total;
        for (std::size_t output = 0; output < shape_.outputs; ++output) {
            score(output) *= share;
        }
        score(static_cast<std::size_t>(rows.targets[row])) -= 1.0F;
    }
}

const Floats* NetworkPasses::forward(const Floats* parameters, const NetworkRows& rows) {
    const std::size_t slots = shape_.slots();
    const Factors inputs{rows.inputs, rows.count, shape_.inputs, shape_.inputs, 1};
    std::fill_n(outputs_.begin(), rows.count, Floats(0.0F));
    with_kernel(shape_, [&](auto unit, auto one_input) {
        for (std::size_t first = 0; first < bundles_; first += tile_bundles) {
            const std::size_t end = std::min(first + tile_bundles, bundles_);
            if (!one_input) {
                multiply<false>(inputs, end - first, parameters + first * slots,
                                &hidden_[first * rows.count], slots, rows.count);
            }
            for (std::size_t b = first; b < end; ++b) {
                activate<decltype(unit), one_input>(parameters + b * slots, rows,
                                                    &hidden_[b * rows.count]);
            }
        }
    });
    add_further_outputs(parameters, rows.count);
    for (std::size_t output = 0; output < shape_.outputs; ++output) {
        with_constant<std::bit_width(float_lanes)>(std::bit_width(group_size_), [&](auto bits) {
            finish_outputs<(1U << (bits - 1))>(parameters[bundles_ * slots + output], rows,
                                               &outputs_[output * most_rows]);
        });
    }
    if (shape_.classifies && rows.targets != nullptr) {
        subtract_labels(rows);
    }
    return outputs_.data();
}

/// Returns the slope in the output weight, if there is but one.
template <class Unit, bool OneInput>
Floats NetworkPasses::differentiate(const NetworkRows& rows, const Floats* residuals,
                                    Floats* hidden, Floats* sums) {
    struct Slopes {
        Floats weight = Floats(0.0F);
        Floats bias = Floats(0.0F);
        Floats output_weight = Floats(0.0F);
    };
    const std::size_t count = rows.count;
    const float* const inputs = rows.inputs;
    const auto add_row = [=](Slopes& slopes, std::size_t row) {
        const Floats product = residuals[row] * hidden[row];
        const Floats error = Unit::times_slope(residuals[row], hidden[row], product);
        slopes.output_weight += product;
        slopes.bias += error;
        if constexpr (OneInput) {
            slopes.weight += error * inputs[row];
        } else {
            hidden[row] = error;
        }
    };
    // Even and odd rows are summed apart, so that no addition waits for the one before.
    Slopes even;
    Slopes odd;
    for (std::size_t row = 1; row < count; row += 2) {
        add_row(even, row - 1);
        add_row(odd, row);
    }
    if (count % 2 == 1) {
        add_row(even, count - 1);
    }
    sums[0] += even.weight + odd.weight;
    sums[shape_.bias_slot()] += even.bias + odd.bias;
    return even.output_weight + odd.output_weight;
}

/// Also adds the slopes in the bundle's output weights.
void NetworkPasses::mix_residuals(const Floats* bundle, std::size_t rows, const Floats* hidden,
                                  Floats* sums) {
    std::fill_n(mixed_.begin(), rows, Floats(0.0F));
    for (std::size_t output = 0; output < shape_.outputs; ++output) {
        const Floats* const residuals = &outputs_[output * most_rows];
        const Floats weight = bundle[shape_.output_slot() + output];
        Floats slope(0.0F);
        for (std::size_t row = 0; row < rows; ++row) {
            mixed_[row] += weight * residuals[row];
            slope += residuals[row] * hidden[row];
        }
        sums[shape_.output_slot() + output] += slope;
    }
}

void NetworkPasses::backward(const Floats* parameters, const NetworkRows& rows, Floats* sums) {
    const std::size_t slots = shape_.slots();
    const Factors inputs{rows.inputs, shape_.inputs, 1, rows.count, shape_.inputs};
    with_kernel(shape_, [&](auto unit, auto one_input) {
        for (std::size_t first = 0; first < bundles_; first += tile_bundles) {
            const std::size_t end = std::min(first + tile_bundles, bundles_);
            for (std::size_t b = first; b < end; ++b) {
                Floats* const hidden = &hidden_[b * rows.count];
                Floats* const own = sums + b * slots;
                if (shape_.outputs == 1) {
                    own[shape_.output_slot()] += differentiate<decltype(unit), one_input>(
                        rows, outputs_.data(), hidden, own);
                } else {
                    mix_residuals(parameters + b * slots, rows.count, hidden, own);
                    differentiate<decltype(unit), one_input>(rows, mixed_.data(), hidden, own);
                }
            }
            if (!one_input) {
                multiply<true>(inputs, end - first, &hidden_[first * rows.count],
                               sums + first * slots, rows.count, slots);
            }
        }
    });
    for (std::size_t output = 0; output < shape_.outputs; ++output) {
        const Floats* const residuals = &outputs_[output * most_rows];
        sums[bundles_ * slots + output] +=
            std::accumulate(residuals, residuals + rows.count, Floats(0.0F));
    }
}

}  // namespace bvsweep::BVSWEEP_PATH
