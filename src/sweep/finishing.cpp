#include "bvsweep/sweep/finishing.hpp"

#include <algorithm>

#include "bvsweep/parallel/gather.hpp"
#include "bvsweep/parallel/reduce.hpp"
#include "bvsweep/results/declared.hpp"
#include "bvsweep/results/surfaces.hpp"

namespace bvsweep {
namespace {

/// Cells that many ranks hold go in runs to at most this many owners, each of which costs a
/// reduction.
constexpr std::size_t most_owners = 64;
constexpr std::size_t cells_in_run = 32;

/// For each cell, the first of those that must share its owner. Rank 0 gets those of cell 0: the
/// tuned cells, and all if the precision is to be checked.
std::vector<std::size_t> heads_of_cells(const Study& study, const State& state) {
    const Grid& fitted = study.fitted_grid;
    std::vector<std::size_t> heads(state.body.size());
    for (std::size_t index = 0;
         study.precision == 0 && index < std::min(heads.size(), fitted.size()); ++index) {
        Cell cell = fitted.cell(index);
        cell.sigma = study.split_variance ? 0 : cell.sigma;  // the split reads the noiseless cell
        heads[index] = fitted.index(cell);
    }
    return heads;
}

std::vector<std::size_t> cells_of(const Study& study, const std::vector<std::int32_t>& owners,
                                  std::size_t rank) {
    const Grid& fitted = study.fitted_grid;
    std::vector<std::size_t> cells;
    for (std::size_t index = 0; index < study.grid.size(); ++index) {
        // Without a measure there are no sums, and rank 0 fills in every cell as unknown.
        const auto owner = owners.empty() ? 0 : owners[fitted.index(study.grid.cell(index))];
        if (static_cast<std::size_t>(owner) == rank) {
            cells.push_back(index);
        }
    }
    return cells;
}

/// Calls `visit` with the values of `cells` in each dataset that has some for every cell.
template <class Visit>
void for_each_row(const Study& study, Datasets& surfaces, const std::vector<std::size_t>& cells,
                  Visit visit) {
    for (const Declared& array : declared_arrays(study)) {
        const auto found = surfaces.find(array.path);
        if (found != surfaces.end() && array.axes.starts_with("cell") &&
            !array.path.starts_with("tuned/")) {
            const std::size_t width = found->second.size() / study.grid.size();
            for (const std::size_t cell : cells) {
                visit(std::span(found->second).subspan(cell * width, width));
            }
        }
    }
}

}  // namespace

std::vector<std::int32_t> move_to_owners(const World& world, const Study& study, State& state) {
    std::vector<std::int32_t> owners(state.body.size());
    if (world.size() == 1 || state.coverage.trials() == 0) {
        return owners;
    }
    const std::vector<std::size_t> heads = heads_of_cells(study, state);
    const auto rank = static_cast<std::int32_t>(world.rank());
    const auto ranks = static_cast<std::int32_t>(world.size());
    // After the maximum, the highest and the lowest rank that holds any of a head's cells.
    std::vector<std::int32_t> holders(2 * heads.size());
    for (std::size_t cell = 0; cell < heads.size(); ++cell) {
        if (state.body[cell].errors().total() + state.remainder[cell].errors().total() > 0 ||
            (cell == 0 && world.is_root())) {
            holders[2 * heads[cell]] = rank;
            holders[2 * heads[cell] + 1] = ranks - rank;
        }
    }
    world.maximum_everywhere(holders);

    std::vector<std::vector<CellSums*>> moving(std::min(world.size(), most_owners));
    for (std::size_t cell = 0; cell < heads.size(); ++cell) {
        const std::size_t head = heads[cell];
        owners[cell] = holders[2 * head];
        if (owners[cell] != ranks - holders[2 * head + 1]) {
            const std::size_t owner = head / cells_in_run % moving.size();
            owners[cell] = static_cast<std::int32_t>(owner);
            if (state.coverage.blocks() > 0) {
                moving[owner].push_back(&state.body[cell]);
            }
            if (state.coverage.remainder_trials() > 0) {
                moving[owner].push_back(&state.remainder[cell]);
            }
        }
    }
    for (std::size_t owner = 0; owner < moving.size(); ++owner) {
        reduce_to(world, owner, moving[owner]);
    }
    return owners;
}

void derive_together(const World& world, const Study& study, const State& state,
                     const std::vector<std::int32_t>& owners, Results& results) {
    Datasets surfaces;
    std::vector<double> rows;
    world.together([&] {
        if (world.is_root()) {
            forget_derived(results);
        } else if (state.coverage.trials() == 0) {
            return;
        }
        const std::vector<std::size_t> own = cells_of(study, owners, world.rank());
        surfaces = derive_surfaces(study, state, own);
        if (!world.is_root()) {
            for_each_row(study, surfaces, own, [&](std::span<double> row) {
                rows.insert(rows.end(), row.begin(), row.end());
            });
        }
    });
    const auto parts = gather_on_root(world, std::move(rows));
    world.on_root([&] {
        for (std::size_t rank = 1; rank < parts.size(); ++rank) {
            if (const double* next = parts[rank].data(); !parts[rank].empty()) {
                for_each_row(study, surfaces, cells_of(study, owners, rank),
                             [&](std::span<double> row) {
                                 std::copy_n(next, row.size(), row.begin());
                                 next += row.size();
                             });
            }
        }
        derive_from_surfaces(state, std::move(surfaces), results);
    });
}

PackedSums pack_together(const World& world, State& state, std::vector<std::int32_t> owners,
                         bool consumes) {
    PackedSums packed;
    world.together([&] {
        packed =
            pack_sums(state, std::move(owners), static_cast<std::int32_t>(world.rank()), consumes);
    });
    packed.body = gather_on_root(world, std::move(packed.body.front()));
    packed.remainder = gather_on_root(world, std::move(packed.remainder.front()));
    return packed;
}

}  // namespace bvsweep
