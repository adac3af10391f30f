#include "bvsweep/sweep/memory.hpp"

#include <algorithm>

#include "bvsweep/state/state.hpp"

namespace bvsweep {
namespace {

double kept_values(const Study& study, const Problem& problem) {
    const Grid& grid = study.grid;
    const std::size_t terms =
        study.has_coefficients ? study.features(study.complexities.size() - 1) + 1 : 0;
    const double training_sets = as_double(study.grid.size(is_problem_axis) / study.sigmas.size()) *
                                 as_double(study.samples.back()) *
                                 as_double(problem.dimension() + study.sigmas.size());
    return as_double(std::min(study.kept_fits, study.trials)) *
           (training_sets +
            as_double(grid.size() * (terms + study.point_count() * problem.outputs())));
}

}  // namespace

MemoryEstimate estimate_memory(const Study& study, const Problem& problem, const Plan& plan) {
    constexpr double program_bytes = 40e6;
    constexpr double histogram_bytes = 3000;  // about ten octaves
    const double python_bytes = study.settings.has("estimator") ? 150e6 : 0;
    const Grid& grid = study.fitted_grid;
    const std::size_t sizes = study.complexities.size();

    MemoryEstimate estimate;
    for (std::size_t k = 0; k < sizes; ++k) {
        const auto layout =
            CellLayout::of(cell_shape(study, plan.blocking, {}, plan.terms[k], true));
        estimate.sums += as_double(grid.size() / sizes) *
                         (as_double(8 * layout->words() + 4 * layout->tops()) + histogram_bytes);
    }

    const double results =
        as_double(grid.size()) *
        as_double(32 + 2 * group_count + (7 + problem.outputs()) * study.point_count());
    estimate.results = sizeof(double) * (results + kept_values(study, problem));
    // Kept fits pass through records. The second copy of the sums is the pending results, the short
    // last block, or the packed one of a save.
    const double values = as_double(problem.table().values->size()) + kept_values(study, problem);
    estimate.per_rank = program_bytes + python_bytes + 2 * estimate.sums + plan.working_bytes +
                        estimate.results + sizeof(double) * values;
    return estimate;
}

}  // namespace bvsweep
