#include "bvsweep/learn/trial/training_set.hpp"

#include <algorithm>
#include <limits>

namespace bvsweep {
namespace {

constexpr std::uint32_t not_seen = std::numeric_limits<std::uint32_t>::max();

void select_links(const RowList& whole, const RowList& rows, RowList& links) {
    links.resize(whole.empty() ? 0 : rows.size());
    for (std::size_t i = 0; i < links.size(); ++i) {
        const auto first = std::lower_bound(rows.begin(), rows.end(), whole[rows[i]]);
        links[i] = static_cast<std::uint32_t>(first - rows.begin());
    }
}

}  // namespace

void TrainingSet::select(const TrainingSet& whole, const RowList& rows) {
    dimension = whole.dimension;
    columns.resize(dimension * rows.size());
    targets.resize(rows.size());
    places.resize(whole.places.empty() ? 0 : rows.size());
    for (std::size_t input = 0; input < dimension; ++input) {
        const double* const column = whole.inputs().column(input);
        for (std::size_t i = 0; i < rows.size(); ++i) {
            columns[input * rows.size() + i] = column[rows[i]];
        }
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
        targets[i] = whole.targets[rows[i]];
    }
    for (std::size_t i = 0; i < places.size(); ++i) {
        places[i] = whole.places[rows[i]];
    }
    select_links(whole.first_copy, rows, first_copy);
    select_links(whole.first_in_group, rows, first_in_group);
}

TrainingSets::TrainingSets(const Problem& problem, const ArrayMath& math)
    : problem_(problem),
      source_(open_training_source(problem, math)),
      first_seen_(problem.table().rows(), not_seen) {
    set_.dimension = problem.dimension();
}

const TrainingSet& TrainingSets::draw(std::size_t trial, std::size_t samples, double sigma,
                                      std::size_t repeat, const Poll& poll) {
    constexpr std::size_t chunk = TrainingSource::chunk_rows;
    set_.columns.resize(samples * set_.dimension);
    set_.targets.resize(samples);
    set_.places.clear();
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
        if (rows.table_rows != nullptr) {
            set_.places.insert(set_.places.end(), rows.table_rows, rows.table_rows + count);
        }
    }
    link_rows();
    return set_;
}

const TrainingSet& TrainingSets::gather(std::span<const std::uint32_t> places) {
    const TableRows& table = problem_.table();
    const bool reorders = problem_.study().learner->draws_by_input;
    const std::size_t count = places.size();
    // An estimator takes its rows from the table by their places, so they need no copy.
    set_.dimension = problem_.study().resampling->for_estimator ? 0 : table.features;
    set_.places.assign(places.begin(), places.end());
    set_.columns.resize(count * set_.dimension);
    set_.targets.resize(count);
    for (std::size_t i = 0; i < count; ++i) {
        const double* const row = table.row(places[i]);
        for (std::size_t input = 0; input < set_.dimension; ++input) {
            set_.columns[input * count + i] = row[reorders ? problem_.input_order()[input] : input];
        }
        set_.targets[i] = row[table.features];
    }
    link_rows();
    return set_;
}

void TrainingSets::link_rows() {
    const TableRows& table = problem_.table();
    const bool has_groups = !table.groups->empty();
    const bool repeats_rows = !set_.places.empty() && !problem_.study().is_subsampled();
    if (repeats_rows || (has_groups && table.groups_are_copies)) {
        find_firsts(set_.first_copy, table.groups_are_copies);
    }
    if (repeats_rows || has_groups) {
        find_firsts(set_.first_in_group, true);
    }
}

void TrainingSets::find_firsts(RowList& firsts, bool by_group) {
    const auto first_of = [&](std::size_t place) -> std::uint32_t& {
        return first_seen_[by_group ? problem_.table().group(place) : place];
    };
    firsts.resize(set_.places.size());
    for (std::uint32_t i = 0; i < firsts.size(); ++i) {
        std::uint32_t& first = first_of(set_.places[i]);
        firsts[i] = first = std::min(first, i);
    }
    for (const std::size_t place : set_.places) {
        first_of(place) = not_seen;
    }
}

}  // namespace bvsweep
