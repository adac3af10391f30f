#include "bvsweep/learn/trial/tuned_block.hpp"

#include <algorithm>

#include "bvsweep/learn/trial/tuning.hpp"

namespace bvsweep {

TunedBlock::TunedBlock(const Study& study)
    : study_(study), tuned_grid_(study.tuned_grid()), first_cell_(study.fitted_grid().size()) {}

void TunedBlock::open(const TrialTile& tile, const Unit& unit, std::size_t stride) {
    tile_ = tile;
    unit_ = unit;
    const std::vector<Cell> places = tile.tuned_cells(*study_.tuning);
    cells_.resize(places.size());
    for (std::size_t i = 0; i < cells_.size(); ++i) {
        TunedCell& tuned = cells_[i];
        tuned.cell = places[i];
        tuned.values.resize(unit.trials * stride);
        tuned.picks.resize(unit.trials);
        tuned.choices.assign(study_.candidates(tuned.cell).size(), 0);
        tuned.score = 0;
    }
}

void TunedBlock::add(std::size_t trial, const FitOutput& fits, std::span<const double> scores,
                     const FitReceiver& receiver) {
    for (TunedCell& tuned : cells_) {
        const CellBox candidates = study_.candidates(tuned.cell);
        const auto [k, lambda] = pick_cell(study_, candidates, tile_.cells, scores);
        const std::size_t picked = tile_.cells.index(k, lambda);
        double* const copy = &tuned.values[trial * fits.stride];
        std::copy_n(fits.of(picked), fits.stride, copy);
        tuned.picks[trial] = {copy, k, fits.residual_squares[picked], fits.failed[picked]};
        tuned.choices[candidates.index(k, lambda)] += 1;
        tuned.score += scores[picked];
        for (std::size_t i = 0; receiver.keep && i < candidates.size(); ++i) {
            const Cell cell = tile_.cell(candidates.k(i), candidates.lambda(i));
            const std::size_t own = tile_.cells.index(cell.k, cell.lambda);
            receiver.keep({.cell = cell,
                           .trial = unit_.first_trial + trial,
                           .score = scores.subspan(own, 1),
                           .is_chosen = own == picked});
        }
    }
}

void TunedBlock::deliver(Summariser& summariser, const FitReceiver& receiver) {
    for (const TunedCell& tuned : cells_) {
        BlockSummary block = summariser.summarise(study_.largest_candidate(tuned.cell),
                                                  unit_.first_trial, tuned.picks, false);
        block.tallies = {&tuned.score, 1};
        block.choices = tuned.choices;
        receiver.take(first_cell_ + tuned_grid_.index(tuned.cell), block);
    }
}

}  // namespace bvsweep
