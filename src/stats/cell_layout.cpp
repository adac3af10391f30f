#include "bvsweep/stats/cell_layout.hpp"

#include <utility>

namespace bvsweep {

std::shared_ptr<const CellLayout> CellLayout::of(const CellShape& shape) {
    const auto layout = std::make_shared<CellLayout>();
    layout->shape = shape;
    for (std::size_t index = 0; index < sum_names.size(); ++index) {
        const std::size_t top = layout->tops();
        const std::size_t word = layout->words();
        if (const auto sum = static_cast<Sum>(index); layout->has(sum)) {
            layout->place(sum);
        }
        layout->extents_.at(index) = {{top, layout->tops()}, {word, layout->words()}};
    }
    return layout;
}

void CellLayout::place(Sum sum) {
    const Blocking& blocking = shape.blocking;
    switch (sum) {
        case Sum::train_loss: train_loss = next_row(1, MomentRows::bins); break;
        case Sum::error: error.moments = next_moments(); break;
        case Sum::points:
            while (points.size() < shape.points) {
                points.push_back({next_moments(), next_moments()});
            }
            break;
        case Sum::coordinates:
            coordinates = next_moments(shape.terms);
            directions.terms = shape.terms;
            directions.width = blocking.sample_terms == 0
                                   ? shape.terms
                                   : std::min(shape.terms, blocking.sample_terms);
            directions.first = next_words(blocking.sample_trials * directions.width /
                                          DirectionWords::values_per_word);
            directions.first_scale = next_words(has_pairs() ? blocking.sample_trials / 2 : 0);
            break;
        case Sum::error_by_trials: error.by_trials = next_row(group_count); break;
        case Sum::distances: break;  // a histogram, whose length varies
        case Sum::error_by_points:
            error.by_points = next_row(group_count);
            tested = next_row(1);
            break;
        case Sum::refits:
            refits = {next_row(group_count / 2), next_row(group_count / 2),
                      next_row(group_count / 2)};
            break;
        case Sum::choices: choices = next_row(shape.choices); break;
        case Sum::diagnostics:
            while (diagnostics.size() < shape.diagnostics) {
                diagnostics.push_back(next_row(1));
            }
            break;
        case Sum::variance: variance = next_tested(); break;
        case Sum::learner_variance: learner_variance = next_tested(); break;
        case Sum::class_means:
            class_means.first = next_words(BatchWords::batches * shape.terms);
            break;
        case Sum::error_rate:
            error_rate = next_moments();
            error_rate_by_points = next_row(group_count);
            break;
    }
}

std::size_t CellLayout::next_words(std::size_t count) {
    return std::exchange(words_, words_ + count);
}

binned::Row CellLayout::next_row(std::size_t width, std::size_t bins) {
    return rows_.emplace_back(binned::Row{tops(), next_words(width * bins), width, bins});
}

MomentRows CellLayout::next_moments(std::size_t width) {
    return {next_row(width, MomentRows::bins), next_row(1, MomentRows::wide_bins),
            next_row(1, MomentRows::bins), next_row(1, MomentRows::bins)};
}

TestedRows CellLayout::next_tested() {
    return {next_moments(), next_row(group_count), next_row(group_count)};
}

}  // namespace bvsweep
