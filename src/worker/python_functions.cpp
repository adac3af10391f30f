#include "bvsweep/worker/python_functions.hpp"

#include <cmath>
#include <numbers>

#include "bvsweep/study/python_text.hpp"
#include "bvsweep/worker/worker.hpp"

namespace bvsweep {
namespace {

/// Scattered over the middle half of each interval.
std::vector<double> probe_inputs(std::span<const Interval> intervals, std::size_t count) {
    std::vector<double> inputs(count * intervals.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        const double fraction = std::fmod(as_double(i + 1) * std::numbers::phi, 1);
        inputs[i] =
            intervals[i / count].middle() + intervals[i / count].width() * (fraction - 0.5) / 2;
    }
    return inputs;
}

Message call_function(const Study& study, std::string_view option, std::string_view request,
                      std::string_view first, std::string_view second) {
    Worker& worker = Worker::of_this_rank();
    const std::string code = python_code(study.settings.text(option)).value_or("");
    worker.define({"function", code}, worker.patient_poll(), worker.uncounted_warnings());
    return worker.ask(
        {request, code, format_parameters(mentioned_in(code, study.parameters)), first, second},
        worker.patient_poll(), worker.uncounted_warnings());
}

Message ask_for_truth(const Study& study, const double* inputs, std::size_t count) {
    const std::size_t dimension = study.simulation.dimension;
    return call_function(study, study.truth_option(), study.truth_option(),
                         std::to_string(dimension), as_part(inputs, count * dimension));
}

}  // namespace

std::size_t load_python_truth(const Study& study, std::span<const Interval> intervals) {
    // With as many points as inputs, a function that mistakes rows for columns would pass.
    const std::size_t count = intervals.size() == 8 ? 9 : 8;
    try {
        const Message answer = ask_for_truth(study, probe_inputs(intervals, count).data(), count);
        return answer.at(0).size() / sizeof(double) / count;
    } catch (const PythonError& error) {
        study.settings.refuse(study.truth_option(), error.what());
    }
}

void evaluate_python_truth(const Study& study, const double* inputs, std::size_t count,
                           std::span<double> out) {
    try {
        if (count > 0) {
            read_numbers(ask_for_truth(study, inputs, count), out);
        }
    } catch (const PythonError& error) {
        throw PythonError(std::string("the truth: ") + error.what());
    }
}

std::vector<double> draw_python_inputs(const Study& study, std::string_view option,
                                       const std::string& seed, std::size_t count) {
    try {
        const Message answer = call_function(study, option, "draw", seed, std::to_string(count));
        std::vector<double> values(answer.at(0).size() / sizeof(double));
        read_numbers(answer, values);
        return values;
    } catch (const PythonError& error) {
        study.settings.refuse(option, error.what());
    }
}

std::string python_packages() {
    Worker& worker = Worker::of_this_rank();
    return worker.versions(worker.patient_poll());
}

}  // namespace bvsweep
