#include "bvsweep/learn/trial/tuned_block.hpp"

#include <algorithm>

#include "bvsweep/learn/trial/tuning.hpp"

namespace bvsweep {

void TunedBlock::open(const TrialTile& tile, const Unit& unit, std::size_t stride) {
    tile_ = &tile;
    unit_ = unit;
    rows_.resize(tile.tuned.size());
    for (Picks& picks : rows_) {
        picks.values.resize(unit.trials * stride);
        picks.fits.resize(unit.trials);
        picks.choices.assign(tile.tuned.front().candidates.size(), 0);
        picks.score = 0;
    }
}

void TunedBlock::add(std::size_t trial, const FitOutput& fits, std::span<const double> scores,
                     const FitReceiver& receiver) {
    for (std::size_t row = 0; row < rows_.size(); ++row) {
        Picks& picks = rows_[row];
        const auto [choice, picked] = tile_->tuned[row].pick(scores);
        double* const copy = &picks.values[trial * fits.stride];
        const std::size_t fit = tile_->fit_of(picked);
        std::copy_n(fits.of(fit), fits.stride, copy);
        picks.fits[trial] = {copy, study_.grid.cell(tile_->cells[picked]).k,
                             fits.residual_squares[picked], fits.failed[fit]};
        picks.choices[choice] += 1;
        picks.score += scores[picked];
        for (std::size_t i = 0; receiver.keep && i < picks.choices.size(); ++i) {
            const std::size_t place = tile_->tuned[row].candidates[i].place;
            receiver.keep({.cell = tile_->cells[place],
                           .trial = unit_.first_trial + trial,
                           .score = scores.subspan(place, 1),
                           .is_chosen = place == picked});
        }
    }
}

void TunedBlock::deliver(Summariser& summariser, const FitReceiver& receiver) {
    for (std::size_t index = 0; index < rows_.size(); ++index) {
        const std::size_t row = tile_->tuned[index].row;
        BlockSummary block = summariser.summarise(study_.grid.cell(study_.last_candidate(row)),
                                                  unit_.first_trial, rows_[index].fits, false);
        block.diagnostics = {&rows_[index].score, 1};
        block.choices = rows_[index].choices;
        receiver.take(study_.fitted_grid.size() + row, block);
    }
}

}  // namespace bvsweep
