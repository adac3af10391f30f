#include "bvsweep/state/state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "bvsweep/stats/classes.hpp"

namespace bvsweep {

namespace {

/// What a fitted cell and a tuned one have in common.
SumSet common_sums(const Study& study, const Cell& cell, bool is_sampled) {
    SumSet sums{Sum::train_loss, Sum::error, Sum::error_by_trials};
    sums.add(Sum::coordinates, !study.is_subsampled() && !study.classifies());
    sums.add(Sum::distances, sums.has(Sum::coordinates));
    sums.add(Sum::class_means, !study.is_subsampled() && study.classifies());
    sums.add(Sum::error_rate, study.classifies());
    sums.add(Sum::error_by_points, is_sampled);
    sums.add(Sum::variance,
             study.has_halves(cell.n) && metric_of(study.metric_of(cell)).gap != nullptr);
    return sums;
}

/// Its one diagnostic is the winning score.
CellShape tuned_shape(const Study& study, const Blocking& blocking, const Cell& cell,
                      std::size_t terms, bool is_sampled) {
    SumSet sums = common_sums(study, cell, is_sampled);
    sums.add(Sum::diagnostics);
    sums.add(Sum::choices);
    return {sums, blocking, terms, 0, 1, study.grid.size(is_tuned_axis)};
}

std::size_t terms_of(const Study& study, const TestMeasure& measure, const Cell& cell) {
    const std::size_t targets = measure.goal(study.variant_of(cell), cell.n, cell.k).target.size();
    const std::size_t points = measure.projection(cell.n, cell.k).weights.size();
    return points == 0 ? targets : ClassTerms{targets / points, points, study.point_count()}.size();
}

}  // namespace

CellShape cell_shape(const Study& study, const Blocking& blocking, const Cell& cell,
                     std::size_t terms, bool is_sampled) {
    SumSet sums = common_sums(study, cell, is_sampled);
    sums.add(Sum::points, !study.points.empty() && !sums.has(Sum::class_means));
    sums.add(Sum::diagnostics, !study.diagnostics.empty());
    sums.add(Sum::refits, study.split_variance && !study.is_subsampled());
    sums.add(Sum::learner_variance, study.split_variance && study.has_halves(cell.n));
    return {sums, blocking, terms, study.points.size(), study.diagnostics.size()};
}

State::State(const Study& study, Blocking chosen)
    : blocking(chosen), coverage(Coverage::start(study.shard, chosen.block_trials)) {}

void State::lay_out(const Study& study, std::vector<TestMeasure> built) {
    measures = std::move(built);
    body = remainder = empty_sums(study);
}

std::vector<CellSums> State::empty_sums(const Study& study) const {
    std::vector<CellSums> sums;
    if (!has_measure()) {
        return sums;
    }
    const Grid& fitted = study.fitted_grid;
    const std::size_t tuned_rows = study.tuned_rows();
    std::map<std::tuple<bool, bool, bool, MetricKind, std::size_t>,
             std::shared_ptr<const CellLayout>>
        layouts;
    const auto add_cell = [&](const Cell& cell, bool is_tuned) {
        const TestMeasure& measure = measures[study.substudy_of(cell)];
        const std::size_t terms = terms_of(study, measure, cell);
        auto& layout = layouts[{is_tuned, study.has_halves(cell.n), measure.is_sampled(),
                                study.metric_of(cell), terms}];
        if (!layout) {
            CellShape shape = (is_tuned ? tuned_shape : cell_shape)(study, blocking, cell, terms,
                                                                    measure.is_sampled());
            shape.sums = shape.sums & kept;
            shape.points = std::max(shape.points,
                                    is_tuned ? 0 : measure.point_truths.size());  // of each class
            layout = CellLayout::of(shape);
        }
        sums.emplace_back(*layout);
    };
    sums.reserve(fitted.size() + tuned_rows);
    for (std::size_t cell = 0; cell < fitted.size(); ++cell) {
        add_cell(fitted.cell(cell), false);
    }
    for (std::size_t row = 0; row < tuned_rows; ++row) {
        add_cell(study.grid.cell(study.last_candidate(row)), true);
    }
    return sums;
}

SumSet State::held() const {
    SumSet sums;
    for (std::size_t index = 0; index < sum_names.size(); ++index) {
        const auto sum = static_cast<Sum>(index);
        sums.add(sum, std::ranges::any_of(
                          body, [sum](const CellSums& cell) { return cell.layout().has(sum); }));
    }
    return sums;
}

void State::aim_at(const Study& study) {
    if (study.shard.count == 1) {
        std::replace(coverage.shard_blocks.begin(), coverage.shard_blocks.end(), Coverage::absent,
                     std::int64_t{0});
    }
    if (coverage.remainder_end != 0 && coverage.remainder_end != study.trials) {
        coverage.remainder_end = 0;
        remainder = empty_sums(study);
        remainder_warnings.clear();
    }
}

void State::take(const Study& study, State& other) {
    std::vector<std::int64_t>& shards = coverage.shard_blocks;
    const std::vector<std::int64_t>& others = other.coverage.shard_blocks;
    if (shards.size() != others.size()) {
        throw InputError(fmt::format("they overlap: one is cut into {} shards and one into {}",
                                     shards.size(), others.size()));
    }
    if (blocking != other.blocking ||
        (has_measure() && other.has_measure() && !agree(measures, other.measures))) {
        throw InputError("their sums are laid out differently; run all shards with one build");
    }
    for (std::size_t shard = 0; shard < shards.size(); ++shard) {
        if (shards[shard] != Coverage::absent && others[shard] != Coverage::absent) {
            throw InputError(
                fmt::format("they overlap: shard {}/{} is there twice", shard, shards.size()));
        }
        shards[shard] = std::max(shards[shard], others[shard]);
    }
    coverage.remainder_end = std::max(coverage.remainder_end, other.coverage.remainder_end);
    add_warnings(body_warnings, other.body_warnings);
    add_warnings(remainder_warnings, other.remainder_warnings);
    if (!has_measure()) {
        std::swap(measures, other.measures);
        std::swap(body, other.body);
        std::swap(remainder, other.remainder);
    }
    if (kept != other.kept) {
        kept = kept & other.kept;
        const std::vector<CellSums> common = empty_sums(study);
        for (auto* cells : {&body, &remainder, &other.body, &other.remainder}) {
            for (std::size_t cell = 0; cell < cells->size(); ++cell) {
                (*cells)[cell].narrow_to(common[cell].layout());
            }
        }
    }
    for (std::size_t cell = 0; cell < other.body.size(); ++cell) {
        body[cell].take(other.body[cell]);
        remainder[cell].take(other.remainder[cell]);
    }
}

StateReader::StateReader(const Study& study, const State& state)
    : study_(study),
      state_(state),
      blocks_(state.coverage.blocks()),
      group_trials_(state.coverage.group_trials()) {}

CellTotals StateReader::numbered(std::size_t cell) const {
    return {state_.body[cell], blocks_, state_.remainder[cell], state_.coverage.remainder_trials(),
            group_trials_};
}

Reference StateReader::reference(const Cell& cell) const {
    const Goal goal = measure(cell).goal(study_.variant_of(cell), cell.n, cell.k);
    const double sigma = study_.fitted_sigmas[cell.sigma];
    Reference reference{goal.target,
                        goal.unexplained,
                        sigma * sigma * measure(cell).noise_factor(cell.n),
                        study_.metric_of(cell),
                        measure(cell).projection(cell.n, cell.k).weights,
                        study_.point_count()};
    reference.noise = reference.weights.empty() ? reference.noise : class_noise(reference);
    return reference;
}

}  // namespace bvsweep
