#include "bvsweep/learn/subsamples.hpp"

#include <array>

#include "bvsweep/learn/trial/fold_sums.hpp"
#include "bvsweep/learn/trial/tiles.hpp"
#include "bvsweep/learn/trial/tuning.hpp"
#include "bvsweep/problem/splits.hpp"

namespace bvsweep {
namespace {

/// The fits of a tile to one training set.
struct TileFits {
    Fits fits;
    std::vector<double> scores;  ///< of --tune
    std::size_t rows = 0;
};

class SubsampleLearner final : public Learner {
public:
    SubsampleLearner(const Problem& problem, const VectorPath& path)
        : problem_(problem),
          study_(problem.study()),
          table_(problem.table()),
          models_(problem, path),
          subsampler_(study_, table_),
          sets_(problem, path.math),
          runner_(problem, path, models_),
          validation_(problem, path.math, runner_),
          scorer_(problem, path.math) {
        const std::vector points(study_.samples.size(),
                                 table_.most_test_rows() + study_.points.size());
        planned_ = plan_trials(problem, models_, Giving::all_cells, points);
        for (std::size_t tile = 0; tile < planned_.tiles.size(); ++tile) {
            const double sets = study_.has_halves(planned_.tiles[tile].n) ? 2 : 1;
            planned_.plan.tile_costs[tile] *= sets * as_double(table_.folds);
        }
    }

    [[nodiscard]] const Plan& plan() const override { return planned_.plan; }

    // A fit is compared with the targets of its own fold, so the measure has no coordinates.
    [[nodiscard]] TestMeasure build_measure(const Poll& /*poll*/, Turn /*turn*/) const override {
        TestMeasure measure;
        measure.rule = table_.folds > 1 ? TestMeasure::Rule::folds : TestMeasure::Rule::table_rows;
        measure.size = tested_rows();
        measure.noise_factors = {0};
        measure.point_truths.resize(study_.classifies() ? point_values() : 0);
        measure.projections = {{.factor = {}, .target = {}, .unexplained = {0}}};
        return measure;
    }

    void prepare(const TestMeasure& /*measure*/, const Poll& poll) override {
        models_.prepare(poll);
    }

    void fit(const Unit& unit, const FitReceiver& receiver, const Poll& poll) override {
        const TrialTile& tile = planned_.tiles[unit.tile];
        for (std::size_t trial = unit.first_trial; trial < unit.first_trial + unit.trials;
             ++trial) {
            subsampler_.start(trial);
            try {
                if (receiver.keep) {
                    keep_first_fit(tile, trial, receiver, poll);
                } else {
                    fit_trial(tile, trial, receiver, poll);
                }
            } catch (const std::exception&) {
                blame_fit(study_, tile, trial);
            }
        }
        pass_on_notices(tile, runner_, receiver);
    }

    [[nodiscard]] Fingerprints fingerprints() const override { return models_.fingerprints(); }

private:
    /// The fits of a fold: to its first set, to the second half, and to the first set again.
    enum Role : std::uint8_t { first_set, second_half, refit, roles };

    [[nodiscard]] std::size_t tested_rows() const {
        return table_.folds > 1 ? table_.rows() : table_.test().size();
    }

    [[nodiscard]] std::size_t point_values() const {
        return problem_.outputs() * study_.points.size();
    }

    [[nodiscard]] FitOrder order_of(const TrialTile& tile, std::size_t trial, std::size_t fold,
                                    Role role) const {
        return {tile.calls, {study_.seed, trial, fold * roles + role}, role != refit};
    }

    void open_fold(std::size_t fold) {
        const std::span<const std::uint32_t> places = subsampler_.test_rows(fold);
        test_.rows = sets_.gather(places);
        std::vector<double>& columns =
            test_.rows.columns;  // there is one input if there are points
        columns.insert(columns.end(), study_.points.begin(), study_.points.end());
        test_.points = study_.points.size();
        test_.weight = as_double(places.size()) / as_double(tested_rows());
        scorer_.set_targets(test_.rows.targets);
        test_.groups.clear();
        for (const std::size_t place : places) {
            test_.groups.push_back(static_cast<std::uint8_t>(table_.group(place) % group_count));
        }
    }

    void fit_set(const TrialTile& tile, const RowList& places, const FitOrder& order, Role role,
                 const Poll& poll) {
        const TrainingSet& set = sets_.gather(places);
        const bool is_scored = study_.tuning && role != refit;
        const bool scores_itself = is_scored && study_.tuning->rule != Tuning::Rule::cv;
        TileFits& own = fits_.at(role);
        own.rows = places.size();
        const FitOutput out = own.fits.open(
            study_, tile.fits(), problem_.outputs() * test_.inputs().count, scores_itself);
        runner_.fit_predictions(set, order, test_.inputs(), out, poll);
        own.scores.resize(tile.cells.size());
        if (scores_itself) {
            std::copy_n(out.scores, own.scores.size(), own.scores.begin());
        } else if (is_scored) {
            validation_.score(set, order, own.scores, poll);
        }
    }

    /// `index` is the cell's place in its tile.
    [[nodiscard]] FoldFit fit_of(const TrialTile& tile, Role role, std::size_t index) const {
        const TileFits& own = fits_.at(role);
        const FitOutput& out = own.fits.output();
        const std::size_t diagnostics = study_.diagnostics.size();
        const std::size_t fit = tile.fit_of(index);
        return {{out.of(fit), test_.inputs().count, problem_.outputs()},
                out.residual_squares[index] / as_double(own.rows),
                out.failed[fit] > 0,
                {out.diagnostics + fit * diagnostics, diagnostics}};
    }

    /// Its one diagnostic is the winning score.
    [[nodiscard]] FoldFit pick_of(const TrialTile& tile, Role role, const TunedRow& tuned) const {
        const std::vector<double>& scores = fits_.at(role).scores;
        const auto [choice, place] = tuned.pick(scores);
        FoldFit pick = fit_of(tile, role, place);
        pick.diagnostics = {&scores[place], 1};
        pick.choice = choice;
        return pick;
    }

    void fit_trial(const TrialTile& tile, std::size_t trial, const FitReceiver& receiver,
                   const Poll& poll) {
        const std::vector<TunedRow>& tuned = tile.tuned;
        const std::size_t sets = study_.has_halves(tile.n) ? 2 : 1;
        const bool refits = sets == 2 && study_.split_variance && models_.are_random();
        const auto metric_at = [&](std::size_t place) {
            return study_.metrics[place / tile.fits()];
        };
        std::vector<FoldSums> sums;
        for (std::size_t place = 0; place < tile.cells.size(); ++place) {
            sums.emplace_back(scorer_, metric_at(place), point_values(), study_.diagnostics.size(),
                              0);
        }
        std::vector<FoldSums> tuned_sums;
        tuned_sums.reserve(tuned.size());
        for (const TunedRow& row : tuned) {
            tuned_sums.emplace_back(scorer_, metric_at(row.candidates[0].place), 0, 1,
                                    row.candidates.size());
        }
        Groups sizes{};
        for (std::size_t fold = 0; fold < table_.folds; ++fold) {
            open_fold(fold);
            for (const std::size_t group : test_.groups) {
                ++sizes[group];
            }
            const std::array<RowList, 2> rows = subsampler_.training_rows(fold, tile.n);
            fit_set(tile, rows[0], order_of(tile, trial, fold, first_set), first_set, poll);
            if (sets == 2) {
                fit_set(tile, rows[1], order_of(tile, trial, fold, second_half), second_half, poll);
            }
            if (refits) {
                fit_set(tile, rows[0], order_of(tile, trial, fold, refit), refit, poll);
            }
            const Role last = sets == 2 ? second_half : first_set;
            for (std::size_t i = 0; i < sums.size(); ++i) {
                const std::array both{fit_of(tile, first_set, i), fit_of(tile, last, i)};
                sums[i].add(test_, std::span(both).first(sets));
                if (refits) {
                    sums[i].add_refit(test_, both[0], fit_of(tile, refit, i));
                }
            }
            for (std::size_t i = 0; i < tuned.size(); ++i) {
                const std::array both{pick_of(tile, first_set, tuned[i]),
                                      pick_of(tile, last, tuned[i])};
                tuned_sums[i].add(test_, std::span(both).first(sets));
            }
        }
        for (std::size_t i = 0; i < sums.size(); ++i) {
            receiver.take(tile.cells[i], sums[i].finish(trial, sizes));
        }
        for (std::size_t i = 0; i < tuned.size(); ++i) {
            receiver.take(study_.grid.size() + tuned[i].row, tuned_sums[i].finish(trial, sizes));
        }
    }

    /// Of a trial's many fits, --keep-fits stores that to the first fold's first set.
    void keep_first_fit(const TrialTile& tile, std::size_t trial, const FitReceiver& receiver,
                        const Poll& poll) {
        open_fold(0);
        const RowList rows = subsampler_.training_rows(0, tile.n)[0];
        const FitOrder order = order_of(tile, trial, 0, first_set);
        fit_set(tile, rows, order, first_set, poll);
        const std::span<const double> scores = fits_[first_set].scores;
        std::vector<bool> is_chosen(tile.cells.size());
        for (const TunedRow& tuned : tile.tuned) {
            is_chosen[tuned.pick(scores).place] = true;
        }
        for (std::size_t i = 0; i < tile.cells.size(); ++i) {
            const Outputs chosen =
                fit_of(tile, first_set, i).predictions.part(test_.size(), test_.points);
            std::vector<double> predictions;
            for (std::size_t output = 0; output < chosen.outputs; ++output) {
                predictions.insert(predictions.end(), chosen[output],
                                   chosen[output] + chosen.points);
            }
            receiver.keep({.cell = tile.cells[i],
                           .trial = trial,
                           .predictions = predictions,
                           .score = scores.subspan(i, study_.tuning ? 1 : 0),
                           .is_chosen = is_chosen[i]});
        }

        const CellBox& box = tile.calls[0].cells;
        FitCall part = tile.calls[0];
        for (std::size_t k = box.ks.begin; study_.has_coefficients && k < box.ks.end; ++k) {
            part.cells.ks = {k, k + 1};
            const std::size_t terms = study_.features(k) + 1;
            const FitOutput out = fits_[refit].fits.open(study_, box.lambdas.size(), terms);
            runner_.fit_coefficients(sets_.gather(rows), {{&part, 1}, order.random, true, true},
                                     out, poll);
            const std::unique_ptr<Basis> basis = problem_.make_basis(k);
            for (std::size_t i = 0; i < box.lambdas.size(); ++i) {
                basis->to_raw({out.of(i), terms});
                receiver.keep(
                    {tile.cells[box.index(k, box.lambdas.begin + i)], trial, {out.of(i), terms}});
            }
        }
    }

    const Problem& problem_;
    const Study& study_;
    const TableRows& table_;
    Models models_;
    TrialPlan planned_;
    Subsampler subsampler_;
    TrainingSets sets_;
    ModelRunner runner_;
    CrossValidation validation_;
    Scorer scorer_;
    TestFold test_;
    std::array<TileFits, roles> fits_;
};

}  // namespace

std::unique_ptr<Learner> learn_from_subsamples(const Problem& problem, const VectorPath& path) {
    return std::make_unique<SubsampleLearner>(problem, path);
}

}  // namespace bvsweep
