#include "bvsweep/worker/python_truth.hpp"

#include <cmath>
#include <numbers>
#include <vector>

#include "bvsweep/study/python_text.hpp"
#include "bvsweep/worker/worker.hpp"

namespace bvsweep {
namespace {

/// Scattered over the middle half of the interval.
std::vector<double> probe_inputs(Interval interval, std::size_t count) {
    std::vector<double> inputs(count);
    for (std::size_t i = 0; i < count; ++i) {
        const double fraction = std::fmod(static_cast<double>(i + 1) * std::numbers::phi, 1);
        inputs[i] = interval.middle() + interval.width() * (fraction - 0.5) / 2;
    }
    return inputs;
}

void ask_for_truth(const Study& study, const double* inputs, std::span<double> out) {
    const std::size_t dimension = study.simulation.dimension;
    const Parameters parameters = mentioned_in(study.simulation.truth, study.parameters);
    Worker& worker = Worker::of_this_rank();
    read_numbers(worker.ask({"evaluate", format_parameters(parameters), std::to_string(dimension),
                             as_part(inputs, out.size() * dimension)},
                            worker.patient_poll(), worker.uncounted_warnings()),
                 out);
}

}  // namespace

std::string load_python_truth(const Study& study) {
    Worker& worker = Worker::of_this_rank();
    // With as many points as inputs, a function that mistakes rows for columns would pass.
    const std::size_t dimension = study.simulation.dimension;
    std::vector<double> values(dimension == 8 ? 9 : 8);
    const std::vector inputs =
        probe_inputs(study.simulation.inputs.interval(), values.size() * dimension);
    try {
        worker.define({"truth", python_truth(study.simulation.truth).value_or("")},
                      worker.patient_poll(), worker.uncounted_warnings());
        ask_for_truth(study, inputs.data(), values);
    } catch (const PythonError& error) {
        study.settings.refuse("truth", error.what());
    }
    return worker.versions(worker.patient_poll());
}

void evaluate_python_truth(const Study& study, const double* inputs, std::size_t count,
                           double* out) {
    try {
        if (count > 0) {
            ask_for_truth(study, inputs, {out, count});
        }
    } catch (const PythonError& error) {
        throw PythonError(std::string("the truth: ") + error.what());
    }
}

}  // namespace bvsweep
