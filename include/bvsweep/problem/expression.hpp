#pragma once

#include <cstddef>
#include <functional>
#include <string_view>
#include <vector>

#include "bvsweep/core/array_math.hpp"

namespace bvsweep {

/// A formula in `x` or `x1`…`xD`. muparser reads it; its byte code then runs over whole arrays,
/// because one muparser call for each sample would cost a third of a typical sweep.
class Expression {
public:
    /// Throws `InputError`.
    Expression(std::string_view text, std::size_t dimension);

    /// Reads `inputs[input * count + i]`. `scratch` is working memory, to be reused between calls.
    void evaluate(const double* inputs, std::size_t count, double* out, const ArrayMath& math,
                  std::vector<double>& scratch) const;

    /// What a step works on: its operands lie `count` apart from `values`, where its result goes.
    struct StackTop {
        double* values;
        const double* inputs;
        std::size_t count;
        const ArrayMath& math;
    };

    struct Step {
        std::size_t operands;
        std::function<void(const StackTop&)> apply;
    };

private:
    std::vector<Step> steps_;
    std::size_t depth_ = 0;
};

}  // namespace bvsweep
