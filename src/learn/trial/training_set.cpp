#include "bvsweep/learn/trial/training_set.hpp"

#include <algorithm>
#include <limits>

namespace bvsweep {
namespace {

constexpr std::uint32_t not_drawn = std::numeric_limits<std::uint32_t>::max();

}  // namespace

void TrainingSet::select(const TrainingSet& whole, const std::vector<std::uint32_t>& rows) {
    dimension = whole.dimension;
    columns.resize(dimension * rows.size());
    targets.resize(rows.size());
    first_copy.resize(whole.first_copy.empty() ? 0 : rows.size());
    for (std::size_t input = 0; input < dimension; ++input) {
        const double* const column = whole.inputs().column(input);
        for (std::size_t i = 0; i < rows.size(); ++i) {
            columns[input * rows.size() + i] = column[rows[i]];
        }
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
        targets[i] = whole.targets[rows[i]];
    }
    for (std::size_t i = 0; i < first_copy.size(); ++i) {
        const auto first = std::lower_bound(rows.begin(), rows.end(), whole.first_copy[rows[i]]);
        first_copy[i] = static_cast<std::uint32_t>(first - rows.begin());
    }
}

TrainingSets::TrainingSets(const Problem& problem, const ArrayMath& math)
    : source_(open_training_source(problem, math)) {
    set_.dimension = problem.dimension();
    if (const auto& table = problem.study().resampling; table && table->with_replacement) {
        first_draw_.assign(problem.table().training_rows(), not_drawn);
    }
}

const TrainingSet& TrainingSets::draw(std::size_t trial, std::size_t samples, double sigma,
                                      std::size_t repeat, const Poll& poll) {
    constexpr std::size_t chunk = TrainingSource::chunk_rows;
    set_.columns.resize(samples * set_.dimension);
    set_.targets.resize(samples);
    table_rows_.clear();
    source_->start(trial, 1, samples, repeat);
    for (std::size_t first = 0; first < samples; first += chunk) {
        if (first % (64 * chunk) == 0) {
            poll();
        }
        const std::size_t count = std::min(chunk, samples - first);
        const TrainingRows rows = source_->draw(count);
        for (std::size_t input = 0; input < set_.dimension; ++input) {
            std::copy_n(rows.inputs + input * count, count, &set_.columns[input * samples + first]);
        }
        for (std::size_t i = 0; i < count; ++i) {
            set_.targets[first + i] = rows.signal[i] + sigma * rows.noise[i];
        }
        if (!first_draw_.empty()) {
            table_rows_.insert(table_rows_.end(), rows.table_rows, rows.table_rows + count);
        }
    }
    find_copies();
    return set_;
}

void TrainingSets::find_copies() {
    set_.first_copy.resize(table_rows_.size());
    for (std::size_t i = 0; i < table_rows_.size(); ++i) {
        std::uint32_t& first = first_draw_[table_rows_[i]];
        set_.first_copy[i] = first = std::min(first, static_cast<std::uint32_t>(i));
    }
    for (const std::size_t row : table_rows_) {
        first_draw_[row] = not_drawn;
    }
}

}  // namespace bvsweep
