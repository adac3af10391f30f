#include "bvsweep/learn/by_trial.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <stdexcept>

#include "bvsweep/learn/trial/class_summariser.hpp"
#include "bvsweep/learn/trial/regression_summariser.hpp"
#include "bvsweep/learn/trial/tiles.hpp"
#include "bvsweep/learn/trial/tuned_block.hpp"
#include "bvsweep/learn/trial/tuning.hpp"

namespace bvsweep {
namespace {

/// The test points of one n, followed by the points of --at.
struct PointSet {
    std::vector<double> columns;
    std::vector<double> roots;  ///< √weight, of the test points alone

    PointSet(const Problem& problem, const TestPoints& points, const Poll& poll) {
        const std::size_t dimension = problem.dimension();
        const std::size_t chosen = problem.study().point_count();
        const std::size_t count = points.size + chosen;
        columns.resize(count * dimension);
        for_each_chunk(points, poll, [&](const TestChunk& chunk, IndexRange range) {
            for (std::size_t input = 0; input < dimension; ++input) {
                std::copy_n(&chunk.inputs[input * range.size()], range.size(),
                            &columns[input * count + range.begin]);
            }
            for (const double weight : chunk.weights) {
                roots.push_back(std::sqrt(weight));
            }
        });
        const std::vector<double> inputs = chosen_inputs(problem.study());
        for (std::size_t i = 0; i < inputs.size(); ++i) {
            columns[i / chosen * count + points.size + i % chosen] = inputs[i];
        }
    }
};

class TrialLearner final : public Learner {
public:
    TrialLearner(const Problem& problem, const VectorPath& path, Giving giving,
                 std::shared_ptr<Models> models)
        : problem_(problem),
          study_(problem.study()),
          math_(path.math),
          models_(models ? std::move(models) : std::make_shared<Models>(problem, path)),
          gives_all_(giving == Giving::all_cells),
          sets_(problem, path.math),
          runner_(problem, path, *models_),
          validation_(problem, path.math, runner_),
          tuned_(study_) {
        std::vector<std::size_t> points(study_.samples.size());
        if (!study_.has_coefficients) {
            rule_ = choose_test_points(problem);
            for (std::size_t n = 0; n < points.size(); ++n) {
                // The same in every fold, whose plans must agree.
                points[n] =
                    study_.point_count() + (study_.resampling ? problem.table().most_test_rows()
                                                              : rule_.sets[set_of(n)].size);
            }
        }
        planned_ = plan_trials(problem, *models_, giving, points);
    }

    [[nodiscard]] const Plan& plan() const override { return planned_.plan; }

    [[nodiscard]] TestMeasure build_measure(const Poll& poll, Turn turn) const override {
        return study_.has_coefficients ? build_test_measure(problem_, poll, turn)
                                       : measure_at_points(problem_, rule_, poll);
    }

    void prepare(const TestMeasure& measure, const Poll& poll) override {
        models_->prepare(poll);
        std::vector<std::vector<double>> roots;
        for (const TestPoints& points : rule_.sets) {
            const std::size_t terms =
                study_.classifies() ? problem_.classes() * (points.size + study_.point_count())
                                    : points.size;
            if (terms != measure.projections.at(roots.size()).terms()) {
                throw InputError(
                    "the stored sums are of other test points than this build chooses");
            }
            roots.push_back(std::move(point_sets_.emplace_back(problem_, points, poll).roots));
        }
        if (study_.classifies()) {
            summariser_ = &of_classes_.emplace(problem_, measure, math_);
        } else {
            summariser_ = &of_regression_.emplace(problem_, measure, std::move(roots), poll);
        }
    }

    void fit(const Unit& unit, const FitReceiver& receiver, const Poll& poll) override {
        const TrialTile& tile = planned_.tiles[unit.tile];
        fits_.resize(std::max(fits_.size(), gives_all_ ? unit.trials : 1));
        const bool splits = study_.split_variance && gives_all_ && !receiver.keep;
        learner_gaps_.assign(splits ? tile.cells.size() * unit.trials : 0, 0);
        noise_gaps_ = learner_gaps_;
        if (study_.tuning) {
            tuned_.open(tile, unit, stride(tile));
        }
        for (std::size_t trial = 0; trial < unit.trials; ++trial) {
            try {
                fit_trial(tile, unit, trial, receiver, poll);
            } catch (const std::exception&) {
                blame_fit(study_, tile, unit.first_trial + trial);
            }
        }
        pass_on_notices(tile, runner_, receiver);
        for (std::size_t index = 0; gives_all_ && index < tile.cells.size(); ++index) {
            deliver(tile, unit, index, receiver);
            poll();
        }
        if (study_.tuning) {
            tuned_.deliver(*summariser_, receiver);
        }
    }

    [[nodiscard]] Fingerprints fingerprints() const override { return models_->fingerprints(); }

private:
    [[nodiscard]] std::size_t set_of(std::size_t n) const { return rule_.sets.size() > 1 ? n : 0; }

    [[nodiscard]] Inputs points(const TrialTile& tile) const {
        const std::vector<double>& columns = point_sets_[set_of(tile.n)].columns;
        return {columns.data(), columns.size() / problem_.dimension(), problem_.dimension(),
                study_.resampling ? problem_.table().test().data() : nullptr, study_.point_count()};
    }

    [[nodiscard]] std::size_t stride(const TrialTile& tile) const {
        return study_.has_coefficients ? study_.features(tile.calls[0].cells.ks.end - 1) + 1
                                       : problem_.outputs() * points(tile).count;
    }

    FitOutput fit_into(Fits& fits, const TrialTile& tile, const TrainingSet& set,
                       const FitOrder& order, const Poll& poll) {
        const bool has_scores =
            study_.tuning && study_.tuning->rule != Tuning::Rule::cv && order.random.repeat == 0;
        const FitOutput out = fits.open(study_, tile.fits(), stride(tile), has_scores);
        if (study_.has_coefficients) {
            runner_.fit_coefficients(set, order, out, poll);
        } else {
            runner_.fit_predictions(set, order, points(tile), out, poll);
        }
        return out;
    }

    /// `trial` counts from the unit's first.
    void fit_trial(const TrialTile& tile, const Unit& unit, std::size_t trial,
                   const FitReceiver& receiver, const Poll& poll) {
        const double sigma = study_.sigmas[tile.sigma];
        FitOrder order{tile.calls, {study_.seed, unit.first_trial + trial}};
        const auto draw = [&](std::size_t repeat) -> const TrainingSet& {
            return sets_.draw(order.random.trial, study_.samples[tile.n], sigma, repeat, poll);
        };
        const TrainingSet& set = draw(0);
        const FitOutput first = fit_into(fits_[gives_all_ ? trial : 0], tile, set, order, poll);
        if (study_.tuning) {
            scores_.resize(tile.cells.size());
            if (first.scores == nullptr) {
                validation_.score(set, order, scores_, poll);
            }
            tuned_.add(trial, first,
                       {first.scores != nullptr ? first.scores : scores_.data(), scores_.size()},
                       receiver);
        }
        if (learner_gaps_.empty()) {
            return;
        }
        order.wants_residuals = false;
        const auto measure_gaps = [&](const TrainingSet& rows, std::vector<double>& gaps) {
            const FitOutput second = fit_into(refits_, tile, rows, order, poll);
            for (std::size_t i = 0; i < tile.cells.size(); ++i) {
                const Cell cell = study_.grid.cell(tile.cells[i]);
                gaps[i * unit.trials + trial] =
                    of_regression_->gap(cell, first.of(i), second.of(i));
            }
        };
        if (models_->are_random()) {
            order.random.repeat = 1;
            measure_gaps(set, learner_gaps_);
        }
        if (sigma > 0) {
            order.random.repeat = 2;
            measure_gaps(draw(1), noise_gaps_);
        }
    }

    /// `index` is the cell's place in the tile.
    void deliver(const TrialTile& tile, const Unit& unit, std::size_t index,
                 const FitReceiver& receiver) {
        const std::size_t number = tile.cells[index];
        const Cell cell = study_.grid.cell(number);
        const std::size_t fit = tile.fit_of(index);
        views_.clear();
        diagnostics_.assign(study_.diagnostics.size(), 0);
        for (std::size_t trial = 0; trial < unit.trials; ++trial) {
            const FitOutput& out = fits_[trial].output();
            views_.push_back({out.of(fit), cell.k, out.residual_squares[index], out.failed[fit]});
            for (std::size_t i = 0; i < diagnostics_.size(); ++i) {
                diagnostics_[i] += out.diagnostics[fit * diagnostics_.size() + i];
            }
            if (receiver.keep) {
                const std::size_t terms = study_.has_coefficients ? study_.features(cell.k) + 1 : 0;
                receiver.keep({number,
                               unit.first_trial + trial,
                               {out.of(fit), terms},
                               summariser_->at_points(cell.n, views_.back())});
            }
        }
        BlockSummary block = summariser_->summarise(cell, unit.first_trial, views_, true);
        block.diagnostics = diagnostics_;
        if (!learner_gaps_.empty()) {
            const bool has_noise = study_.sigmas[cell.sigma] > 0;
            block.learner_gaps = {&learner_gaps_[index * unit.trials], unit.trials};
            block.noise_gaps = has_noise ? std::span(&noise_gaps_[index * unit.trials], unit.trials)
                                         : block.learner_gaps;
        }
        receiver.take(number, block);
    }

    const Problem& problem_;
    const Study& study_;
    const ArrayMath& math_;
    std::shared_ptr<Models> models_;
    bool gives_all_;
    PointRule rule_;  ///< without sets where fits are coefficients
    TrialPlan planned_;
    std::vector<PointSet> point_sets_;
    std::optional<RegressionSummariser> of_regression_;
    std::optional<ClassSummariser> of_classes_;
    Summariser* summariser_ = nullptr;  ///< one of those
    TrainingSets sets_;
    ModelRunner runner_;
    CrossValidation validation_;
    TunedBlock tuned_;
    std::vector<Fits> fits_;  ///< for each trial of the block
    Fits refits_;
    std::vector<FitView> views_;
    std::vector<double> scores_, diagnostics_;
    std::vector<double> learner_gaps_, noise_gaps_;  // [cell][trial]
};

}  // namespace

std::unique_ptr<Learner> learn_by_trial(const Problem& problem, const VectorPath& path,
                                        Giving giving, std::shared_ptr<Models> models) {
    return std::make_unique<TrialLearner>(problem, path, giving, std::move(models));
}

}  // namespace bvsweep
