#include "bvsweep/learn/linear/ridge/lane_learner.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "bvsweep/learn/linear/ridge/fitter.hpp"
#include "bvsweep/measure/test_sample.hpp"
#include "bvsweep/problem/training_source.hpp"

namespace bvsweep {
namespace {

double solver_bytes(const Problem& problem, const std::vector<Tile>& tiles,
                    std::size_t block_trials) {
    constexpr double most_lanes = 8;
    const Study& study = problem.study();
    double tall = 0;
    double wide = 0;
    for (const Tile& tile : tiles) {
        double& largest = tile.wide ? wide : tall;
        largest = std::max(largest, tile.bytes);
    }
    const std::size_t columns = study.features(study.complexities.size() - 1) + problem.dimension();
    return (tall + wide) * (as_double(block_trials) + most_lanes / 2) +
           sizeof(double) * most_lanes * TrainingSource::chunk_rows * as_double(columns);
}

/// The projections, and the matrices that building one takes.
double measure_bytes(const Problem& problem) {
    const Study& study = problem.study();
    const double rows = study.resampling ? as_double(problem.table().test().size()) : HUGE_VAL;
    double projections = 0;
    double largest = 0;
    for (std::size_t k = 0; k < study.complexities.size(); ++k) {
        const double terms = as_double(study.features(k) + 1);
        largest = terms * std::min(terms, rows);
        projections = (study.basis->nested ? 0 : projections) + largest;
    }
    return has_exact_average(study) ? 0 : sizeof(double) * (projections + 3 * largest);
}

class LaneLearner final : public Learner {
public:
    LaneLearner(const Problem& problem, const VectorPath& path, std::vector<Tile> tiles,
                std::unique_ptr<Learner> tuner)
        : problem_(problem),
          study_(problem.study()),
          fitted_(study_.fitted_grid),
          path_(path),
          tiles_(std::move(tiles)),
          tuner_(std::move(tuner)) {
        constexpr double multiply_adds_a_nanosecond = 10;
        for (const Tile& tile : tiles_) {
            plan_.tile_costs.push_back(tile.cost / multiply_adds_a_nanosecond);
        }
        for (std::size_t k = 0; k < study_.complexities.size(); ++k) {
            plan_.terms.push_back(study_.features(k) + 1);
        }
        plan_.blocking = choose_blocking(study_, tiles_);
        if (tuner_) {
            const Plan& tuning = tuner_->plan();
            plan_.tile_costs.insert(plan_.tile_costs.end(), tuning.tile_costs.begin(),
                                    tuning.tile_costs.end());
            plan_.blocking.block_trials = std::clamp<std::size_t>(tuning.blocking.block_trials, 8,
                                                                  plan_.blocking.block_trials);
            plan_.working_bytes = tuning.working_bytes;
        }
        plan_.working_bytes +=
            solver_bytes(problem, tiles_, plan_.blocking.block_trials) + measure_bytes(problem);
    }

    [[nodiscard]] const Plan& plan() const override { return plan_; }

    [[nodiscard]] TestMeasure build_measure(const Poll& poll, Turn turn) const override {
        return build_test_measure(problem_, poll, turn);
    }

    void prepare(const TestMeasure& measure, const Poll& poll) override {
        attach_bases(tiles_, problem_);
        fitter_ = BVSWEEP_OF_PATH(path_, make_fitter)(problem_, measure);
        if (measure.is_sampled()) {
            test_sample_.emplace(problem_, measure, poll);
        }
        if (tuner_) {
            tuner_->prepare(measure, poll);
        }
    }

    void fit(const Unit& unit, const FitReceiver& receiver, const Poll& poll) override {
        if (unit.tile >= tiles_.size()) {
            tuner_->fit({unit.tile - tiles_.size(), unit.first_trial, unit.trials}, receiver, poll);
            return;
        }
        const RidgeUnit own{&tiles_[unit.tile], unit.first_trial, unit.trials};
        const auto take = [&](CellFits& fits) {
            if (receiver.keep) {
                keep(own, fits, receiver);
            } else if (test_sample_ && unit.first_trial < tested_trials) {
                add_test_deviations(fits, std::min(unit.trials, tested_trials - unit.first_trial));
                poll();
            }
            receiver.take(fits.cell, fits.summary);
        };
        fitter_->fit(own, take, poll);
    }

private:
    /// Puts the coefficients of some trials one after another.
    void gather(const CellFits& fits, IndexRange trials) {
        const std::size_t terms = study_.features(fitted_.cell(fits.cell).k) + 1;
        coefficients_.clear();
        for (std::size_t trial = trials.begin; trial < trials.end; ++trial) {
            for (std::size_t term = 0; term < terms; ++term) {
                coefficients_.push_back(fits.coefficient(trial, term));
            }
        }
    }

    void add_test_deviations(CellFits& fits, std::size_t trials) {
        const Cell cell = fitted_.cell(fits.cell);
        gather(fits, {0, trials});
        deviations_ = {};
        test_sample_->add_linear(cell.k, coefficients_, study_.fitted_sigmas[cell.sigma],
                                 deviations_.data(), 0);
        fits.summary.test_deviations = deviations_;
        fits.summary.tested = trials;
    }

    void keep(const RidgeUnit& unit, const CellFits& fits, const FitReceiver& receiver) {
        const Cell cell = fitted_.cell(fits.cell);
        const std::vector<double>& features = *unit.tile->point_features;
        const std::size_t points = study_.points.size();
        for (std::size_t trial = 0; cell.sigma < study_.sigmas.size() && trial < unit.trials;
             ++trial) {
            gather(fits, {trial, trial + 1});
            std::vector predictions(points, coefficients_.front());
            for (std::size_t i = 0; i < study_.features(cell.k) * points; ++i) {
                predictions[i % points] += coefficients_[1 + i / points] * features[i];
            }
            receiver.keep(
                {study_.grid.index(cell), unit.first_trial + trial, coefficients_, predictions});
        }
    }

    const Problem& problem_;
    const Study& study_;
    const Grid& fitted_;
    const VectorPath& path_;
    std::vector<Tile> tiles_;
    std::unique_ptr<Learner> tuner_;
    Plan plan_;
    std::unique_ptr<Fitter> fitter_;
    std::optional<TestSample> test_sample_;
    std::vector<double> coefficients_;
    Groups deviations_{};
};

}  // namespace

std::unique_ptr<Learner> learn_in_lanes(const Problem& problem, const VectorPath& path,
                                        std::vector<Tile> tiles, std::unique_ptr<Learner> tuner) {
    return std::make_unique<LaneLearner>(problem, path, std::move(tiles), std::move(tuner));
}

}  // namespace bvsweep
