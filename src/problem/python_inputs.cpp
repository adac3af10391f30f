#include "bvsweep/problem/python_inputs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bvsweep/worker/python_functions.hpp"

namespace bvsweep {
namespace {

std::string seed_of(const Study& study, Purpose purpose, std::size_t trial) {
    return fmt::format("{} {} {}", static_cast<int>(purpose), trial, study.seed);
}

}  // namespace

void PythonInputs::draw(const Study& study, std::string_view option, std::size_t size,
                        const Draws& draws, double* out) {
    const std::size_t dimension = study.simulation.dimension;
    Sets& sets = latest_[draws.purpose];
    if (std::string key = fmt::format("{} {} {} {}", option, size, draws.first_trial, draws.lanes);
        key != sets.key) {
        sets = {};
        for (std::size_t lane = 0; lane < draws.lanes; ++lane) {
            const std::string seed = seed_of(study, draws.purpose, draws.first_trial + lane);
            const std::size_t given =
                sets.lanes.emplace_back(draw_python_inputs(study, option, seed, size)).size() /
                size;
            if (given != dimension) {
                study.settings.refuse(
                    option, fmt::format("it gives {} inputs, and --dim is {}", given, dimension));
            }
        }
        sets.key = std::move(key);
    }
    for (std::size_t input = 0; input < dimension; ++input) {
        for (std::size_t row = draws.first; row < draws.first + draws.count; ++row) {
            for (const std::vector<double>& set : sets.lanes) {
                *out++ = set[input * size + row];
            }
        }
    }
}

std::vector<Interval> probe_python_inputs(const Study& study) {
    constexpr std::ptrdiff_t count = 1000;
    const std::vector<double> values =
        draw_python_inputs(study, "inputs", seed_of(study, Purpose::basis, 0), count);
    std::vector<Interval> ranges;
    for (auto first = values.begin(); first != values.end(); first += count) {
        const auto [low, high] = std::minmax_element(first, first + count);
        ranges.push_back(*low < *high ? Interval{*low, *high} : Interval{*low - 1, *high + 1});
    }
    return ranges;
}

}  // namespace bvsweep
