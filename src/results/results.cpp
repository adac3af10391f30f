#include "bvsweep/results/results.hpp"

#include <limits>
#include <numeric>

#include "bvsweep/results/cautions.hpp"
#include "bvsweep/results/declared.hpp"
#include "bvsweep/results/precision.hpp"
#include "bvsweep/results/ranking.hpp"
#include "bvsweep/results/remarks.hpp"
#include "bvsweep/results/surfaces.hpp"

namespace bvsweep {
namespace {

std::vector<std::string> gather_warnings(const State& state, Results& results,
                                         std::vector<std::string> warnings) {
    const auto append = [&](const std::vector<std::string>& more) {
        warnings.insert(warnings.end(), more.begin(), more.end());
    };
    if (state.measure.doubt != Doubt::none) {
        warnings.emplace_back(warning_of(state.measure.doubt));
    }
    append(resampling_warnings(results.study, results.table));
    append(results.provenance.notices);
    if (const std::string& paths = results.provenance.instruction_set;
        paths.find('+') != std::string::npos) {
        warnings.push_back("the trials ran on different vector paths (" + paths +
                           "), so the last bits differ from a straight run's. Set BVSWEEP_ISA to "
                           "one that all nodes have.");
    }
    if (results.study.precision > 0 && results.complete) {
        append(precision_warnings(results, check_precision(results.study, state)));
    }
    return warnings;
}

}  // namespace

double Results::value(std::string_view path, std::size_t index) const {
    const auto found = datasets.find(path);
    return found == datasets.end() ? unknown : found->second[index];
}

std::vector<double> counting_axis(std::size_t size) {
    std::vector<double> axis(size);
    std::iota(axis.begin(), axis.end(), 0.0);
    return axis;
}

void forget_derived(Results& results) {
    for (const Declared& array : declared_arrays(results.study)) {
        if (array.origin != Declared::Origin::recorded) {
            results.datasets.erase(array.path);
        }
    }
}

void derive_results(const State& state, Results& results) {
    std::vector<std::size_t> cells(results.study.grid.size());
    std::iota(cells.begin(), cells.end(), 0);
    forget_derived(results);
    derive_from_surfaces(state, derive_surfaces(results.study, state, cells), results);
}

void derive_from_surfaces(const State& state, Datasets&& surfaces, Results& results) {
    const Study& study = results.study;
    Datasets& datasets = results.datasets;
    results.trials = state.coverage.trials();
    results.test_rule = state.has_measure() ? state.measure.describe() : "not yet chosen";
    for (auto& [path, values] : surfaces) {
        datasets[path] = std::move(values);
    }
    for (std::size_t k = 0; study.basis != nullptr && k < study.grid.complexities.size(); ++k) {
        datasets["features"].push_back(static_cast<double>(study.features(k)));
    }
    std::vector<std::string> cautions = mark_and_warn(results);
    derive_differences(results);
    results.warnings = gather_warnings(state, results, std::move(cautions));
    results.notes = result_notes(results);
}

}  // namespace bvsweep
