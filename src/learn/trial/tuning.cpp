#include "bvsweep/learn/trial/tuning.hpp"

#include <algorithm>
#include <cmath>

namespace bvsweep {

void CrossValidation::score(const TrainingSet& set, FitOrder order, std::span<double> scores,
                            const Poll& poll) {
    const std::size_t rows = set.targets.size();
    const std::size_t count = study_.tuning->folds;
    std::size_t distinct = 0;
    folds_.resize(rows);
    for (std::size_t row = 0; row < rows; ++row) {
        const std::size_t first = set.first_in_group.empty() ? row : set.first_in_group[row];
        folds_[row] = first != row ? folds_[first] : distinct++ % count;
    }
    std::fill(scores.begin(), scores.end(), distinct > 1 ? 0 : HUGE_VAL);
    order.wants_residuals = false;
    for (std::size_t fold = 0; distinct > 1 && fold < std::min(count, distinct); ++fold) {
        std::vector<std::uint32_t> inside;
        std::vector<std::uint32_t> outside;
        for (std::uint32_t row = 0; row < rows; ++row) {
            (folds_[row] == fold ? inside : outside).push_back(row);
        }
        training_.select(set, outside);
        validation_.select(set, inside);
        const FitOutput out = fits_.open(study_, order.fits(), outputs_ * inside.size());
        runner_.fit_predictions(training_, order, validation_.inputs(), out, poll);
        scorer_.set_targets(validation_.targets);
        for (std::size_t cell = 0; cell < scores.size(); ++cell) {
            const Outputs fit{out.of(cell % order.fits()), inside.size(), outputs_};
            scores[cell] +=
                scorer_.total_loss(study_.metrics[cell / order.fits()], fit) / as_double(rows);
        }
    }
}

}  // namespace bvsweep
