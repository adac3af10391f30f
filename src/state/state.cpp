#include "bvsweep/state/state.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace bvsweep {

CellLayout cell_layout(const Study& study, const Blocking& blocking, std::size_t terms,
                       bool is_sampled) {
    return {terms,
            study.points.size(),
            blocking,
            {.groups = true,
             .test_groups = is_sampled,
             .split = study.split_variance,
             .tallies = study.tallies.size()}};
}

// Its one tally is the winning score.
CellLayout tuned_layout(const Study& study, const Blocking& blocking, std::size_t terms,
                        bool is_sampled) {
    return {terms,
            0,
            blocking,
            {.groups = true,
             .test_groups = is_sampled,
             .tallies = 1,
             .choices = study.candidates({}).size()}};
}

State::State(const Study& study, Blocking chosen)
    : blocking(chosen), coverage(Coverage::start(study.shard, chosen.block_trials)) {}

void State::lay_out(const Study& study, TestMeasure built) {
    measure = std::move(built);
    body = tail = empty_sums(study);
}

std::vector<CellSums> State::empty_sums(const Study& study) const {
    std::vector<CellSums> sums;
    if (!has_measure()) {
        return sums;
    }
    const Grid fitted = study.fitted_grid();
    const Grid tuned = study.tuned_grid();
    const auto terms = [&](const Cell& cell) {
        return measure.goal(study, cell.n, cell.k).target.size();
    };
    sums.reserve(fitted.size() + tuned.size());
    for (std::size_t cell = 0; cell < fitted.size(); ++cell) {
        CellLayout layout =
            cell_layout(study, blocking, terms(fitted.cell(cell)), measure.is_sampled());
        layout.extras = has_extras ? layout.extras : ExtraSums{};
        sums.emplace_back(layout);
    }
    for (std::size_t cell = 0; cell < tuned.size(); ++cell) {
        sums.emplace_back(tuned_layout(study, blocking,
                                       terms(study.largest_candidate(tuned.cell(cell))),
                                       measure.is_sampled()));
    }
    return sums;
}

void State::aim_at(const Study& study) {
    if (study.shard.count == 1) {
        std::replace(coverage.shard_blocks.begin(), coverage.shard_blocks.end(), Coverage::absent,
                     std::int64_t{0});
    }
    if (coverage.tail_end != 0 && coverage.tail_end != study.trials) {
        coverage.tail_end = 0;
        tail = empty_sums(study);
    }
}

void State::take(State& other) {
    std::vector<std::int64_t>& shards = coverage.shard_blocks;
    const std::vector<std::int64_t>& others = other.coverage.shard_blocks;
    if (shards.size() != others.size()) {
        throw InputError(fmt::format("they overlap: one is cut into {} shards and one into {}",
                                     shards.size(), others.size()));
    }
    if (blocking != other.blocking ||
        (has_measure() && other.has_measure() && !agree(measure, other.measure))) {
        throw InputError("their sums are laid out differently; run all shards with one build");
    }
    for (std::size_t shard = 0; shard < shards.size(); ++shard) {
        if (shards[shard] != Coverage::absent && others[shard] != Coverage::absent) {
            throw InputError(
                fmt::format("they overlap: shard {}/{} is there twice", shard, shards.size()));
        }
        shards[shard] = std::max(shards[shard], others[shard]);
    }
    coverage.tail_end = std::max(coverage.tail_end, other.coverage.tail_end);
    if (!has_measure()) {
        std::swap(measure, other.measure);
        std::swap(body, other.body);
        std::swap(tail, other.tail);
    }
    if (has_extras != other.has_extras) {
        has_extras = false;
        for (auto* cells : {&body, &tail, &other.body, &other.tail}) {
            std::ranges::for_each(*cells, &CellSums::drop_extras);
        }
    }
    for (std::size_t cell = 0; cell < other.body.size(); ++cell) {
        body[cell].take(other.body[cell]);
        tail[cell].take(other.tail[cell]);
    }
}

StateReader::StateReader(const Study& study, const State& state)
    : study_(study),
      state_(state),
      fitted_(study.fitted_grid()),
      tuned_(study.tuned_grid()),
      blocks_(state.coverage.blocks()),
      group_trials_(state.coverage.group_trials()) {}

CellTotals StateReader::numbered(std::size_t cell) const {
    return {state_.body[cell], blocks_, state_.tail[cell], state_.coverage.tail_trials(),
            group_trials_};
}

Reference StateReader::reference(const Cell& cell) const {
    const Goal goal = state_.measure.goal(study_, cell.n, cell.k);
    const double sigma = fitted_.sigmas[cell.sigma];
    return {goal.target, goal.unexplained, sigma * sigma * state_.measure.noise_factor(cell.n)};
}

}  // namespace bvsweep
