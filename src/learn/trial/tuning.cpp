#include "bvsweep/learn/trial/tuning.hpp"

#include <algorithm>
#include <cmath>

#include "bvsweep/learn/trial/moments.hpp"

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
        const FitOutput out = fits_.open(scores.size(), inside.size(), study_.tallies.size());
        runner_.fit_predictions(training_, order, validation_.inputs(), out, poll);
        for (std::size_t cell = 0; cell < scores.size(); ++cell) {
            scores[cell] +=
                squared_distance(validation_.targets, out.of(cell)) / static_cast<double>(rows);
        }
    }
}

std::pair<std::size_t, std::size_t> pick_cell(const Study& study, const CellBox& candidates,
                                              const CellBox& box, std::span<const double> scores) {
    constexpr double clearly_lower = 1 - 1e-12;  // equal fits may differ by rounding
    const auto [ks, lambdas] = candidates;
    const auto simplest_k = [&](IndexRange range, std::size_t rank) {
        return study.learner->larger_k_is_simpler ? range.end - 1 - rank : range.begin + rank;
    };
    std::pair best(simplest_k(ks, 0), lambdas.end - 1);
    double lowest = HUGE_VAL;
    for (std::size_t rank = 0; rank < ks.size(); ++rank) {
        const std::size_t k = simplest_k(ks, rank);
        for (std::size_t lambda = lambdas.end; lambda-- > lambdas.begin;) {
            if (const double score = scores[box.index(k, lambda)]; score < clearly_lower * lowest) {
                lowest = score;
                best = {k, lambda};
            }
        }
    }
    return best;
}

}  // namespace bvsweep
