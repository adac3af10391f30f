#include "bvsweep/results/results.hpp"

#include <limits>
#include <numeric>
#include <set>

#include "bvsweep/results/cautions.hpp"
#include "bvsweep/results/declared.hpp"
#include "bvsweep/results/precision.hpp"
#include "bvsweep/results/ranking.hpp"
#include "bvsweep/results/remarks.hpp"
#include "bvsweep/results/surfaces.hpp"

namespace bvsweep {
namespace {

Warnings test_average_warnings(Doubt doubt) {
    switch (doubt) {
        case Doubt::none: break;
        case Doubt::divergent: return {{Warning::Kind::infinite_test_average}};
        case Doubt::rare_values: return {{Warning::Kind::rare_test_values}};
        case Doubt::too_few_points: return {{Warning::Kind::few_test_points}};
        case Doubt::undefined: return {{Warning::Kind::undefined_test_average}};
        case Doubt::coarse_inputs: return {{Warning::Kind::coarse_inputs}};
    }
    return {};
}

Warnings gather_warnings(const State& state, Results& results, Warnings warnings) {
    const auto append = [&](const Warnings& more) {
        warnings.insert(warnings.end(), more.begin(), more.end());
    };
    std::set<Doubt> doubts;
    for (const TestMeasure& measure : state.measures) {
        if (doubts.insert(measure.doubt).second) {
            append(test_average_warnings(measure.doubt));
        }
    }
    append(resampling_warnings(results.study, results.table));
    Warnings raised = state.body_warnings;
    add_warnings(raised, state.remainder_warnings);
    append(raised);
    if (const std::string& paths = results.provenance.instruction_set;
        paths.find('+') != std::string::npos) {
        warnings.push_back({.kind = Warning::Kind::vector_paths, .detail = paths});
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
    results.test_rule = describe_measures(state.measures);
    for (auto& [path, values] : surfaces) {
        datasets[path] = std::move(values);
    }
    for (Cell cell; study.basis != nullptr && study.grid.index(cell) < study.grid.size();
         ++cell.further) {
        for (std::size_t k = 0; k < study.complexities.size(); ++k) {
            datasets["features"].push_back(as_double(study.variant_of(cell).features(k)));
        }
    }
    Warnings cautions = mark_and_warn(results);
    derive_differences(results);
    results.warnings = gather_warnings(state, results, std::move(cautions));
    results.notes = result_notes(results);
}

}  // namespace bvsweep
