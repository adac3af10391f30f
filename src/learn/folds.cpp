#include "bvsweep/learn/folds.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>

#include "bvsweep/learn/by_trial.hpp"
#include "bvsweep/learn/trial/models.hpp"
#include "bvsweep/learn/trial/moments.hpp"

namespace bvsweep {
namespace {

/// A block of one cell, as its folds come in. Squared distances add over the folds.
class JoinedBlock {
public:
    struct Share {
        double weight;  ///< of the fold's rows among all
        std::size_t first_row;
    };

    void add(const BlockSummary& fold, Share share, bool is_sampled) {
        const auto add_weighted = [&](std::vector<double>& sums, std::span<const double> values) {
            sums.resize(values.size());
            for (std::size_t i = 0; i < values.size(); ++i) {
                sums[i] += share.weight * values[i];
            }
        };
        add_weighted(errors_, fold.errors);
        add_weighted(distances_, fold.distances);
        add_weighted(learner_gaps_, fold.learner_gaps);
        add_weighted(noise_gaps_, fold.noise_gaps);
        add_weighted(diagnostics_, fold.diagnostics);
        add_weighted(choices_, fold.choices);
        train_loss_ += share.weight * fold.train_loss;
        failed_trials_ |= fold.failed_trials;
        tested_ = fold.tested;
        // Shifted, so that small folds fill different groups.
        test_deviations_.resize(fold.test_deviations.size());
        for (std::size_t group = 0; group < test_deviations_.size(); ++group) {
            test_deviations_[(group + share.first_row) % group_count] +=
                share.weight * fold.test_deviations[group];
        }
        const double scale = std::sqrt(share.weight);
        for (std::size_t term = 0; term < fold.mean.size(); ++term) {
            mean_.push_back(scale * fold.mean[term]);
            for (std::size_t trial = 0; is_sampled && trial < errors_.size(); ++trial) {
                coordinates_.push_back(scale * fold.coordinate(trial, term));
            }
        }
    }

    [[nodiscard]] BlockSummary summary(std::size_t first_trial) const {
        return {.first_trial = first_trial,
                .errors = errors_,
                .error = moments_of(errors_),
                .mean = mean_,
                .spread = spread_of(distances_),
                .distances = distances_,
                .train_loss = train_loss_,
                .failed_fits = static_cast<std::size_t>(std::popcount(failed_trials_)),
                .points = {},
                .test_deviations = test_deviations_,
                .tested = tested_,
                .learner_gaps = learner_gaps_,
                .noise_gaps = noise_gaps_,
                .diagnostics = diagnostics_,
                .choices = choices_,
                .coordinates = coordinates_.data(),
                .lanes = errors_.size()};
    }

private:
    std::vector<double> errors_, distances_, learner_gaps_, noise_gaps_, diagnostics_, choices_;
    std::vector<double> test_deviations_, mean_, coordinates_;
    double train_loss_ = 0;
    std::uint64_t failed_trials_ = 0;
    std::size_t tested_ = 0;
};

class FoldLearner final : public Learner {
public:
    FoldLearner(const Problem& problem, const VectorPath& path)
        : problem_(problem), study_(problem.study()), path_(path) {
        if (study_.learner->make_batched == nullptr || !study_.has_coefficients) {
            models_ = std::make_shared<Models>(problem, path);
        }
        const TableRows& table = problem.table();
        const auto count = static_cast<double>(table.folds);
        plan_ = Fold(*this, 0).learner->plan();
        plan_.blocking =
            with_folded_sample(std::min<std::size_t>(plan_.blocking.block_trials, 64), study_);
        for (double& cost : plan_.tile_costs) {
            cost *= count;
        }
        for (std::size_t& terms : plan_.terms) {
            terms *= table.folds;
        }
        const std::size_t cells_per_tile = divide_up(study_.grid.size(), plan_.tile_costs.size());
        plan_.working_bytes += as_double(sizeof(double) * cells_per_tile * plan_.terms.back() *
                                         plan_.blocking.block_trials);
    }

    [[nodiscard]] const Plan& plan() const override { return plan_; }

    [[nodiscard]] TestMeasure build_measure(const Poll& poll, Turn /*turn*/) const override {
        TestMeasure measure;
        measure.rule = TestMeasure::Rule::folds;
        measure.size = problem_.table().rows();
        measure.noise_factors = {0};
        const std::size_t sizes = study_.has_coefficients ? study_.complexities.size() : 1;
        measure.projections.assign(sizes, {.factor = {}, .target = {}, .unexplained = {0}});
        for (std::size_t index = 0; index < problem_.table().folds; ++index) {
            const Fold fold(*this, index);
            const TestMeasure own = fold.learner->build_measure(poll, {});
            const double weight = fold.share().weight;
            for (std::size_t k = 0; k < sizes; ++k) {
                const Goal goal = own.goal(study_, 0, k);
                for (const double target : goal.target) {
                    measure.projections[k].target.push_back(std::sqrt(weight) * target);
                }
                measure.projections[k].unexplained.front() += weight * goal.unexplained;
            }
        }
        return measure;
    }

    void prepare(const TestMeasure& /*measure*/, const Poll& poll) override {
        if (models_) {
            models_->prepare(poll);
        }
    }

    void fit(const Unit& unit, const FitReceiver& receiver, const Poll& poll) override {
        const bool is_sampled = unit.first_trial < plan_.blocking.sample_trials;
        std::map<std::size_t, JoinedBlock> blocks;
        for (std::size_t index = 0; index < problem_.table().folds; ++index) {
            const Fold fold(*this, index);
            const TestMeasure measure = fold.learner->build_measure(poll, {});
            fold.learner->prepare(measure, poll);
            const auto join = [&](std::size_t cell, const BlockSummary& block) {
                blocks[cell].add(block, fold.share(), is_sampled);
            };
            fold.learner->fit(unit, {.take = join, .warn = receiver.warn}, poll);
        }
        for (const auto& [cell, block] : blocks) {
            receiver.take(cell, block.summary(unit.first_trial));
        }
    }

    [[nodiscard]] Fingerprints fingerprints() const override {
        return models_ ? models_->fingerprints() : Fingerprints{};
    }

private:
    /// Made anew for each use, so that memory does not grow with the number of folds.
    struct Fold {
        Fold(const FoldLearner& all, std::size_t index)
            : problem(all.study_, all.problem_.table().testing_on(index)),
              learner(all.models_
                          ? learn_by_trial(problem, all.path_, Giving::all_cells, all.models_)
                          : all.study_.learner->make_batched(problem, all.path_)) {}

        [[nodiscard]] JoinedBlock::Share share() const {
            const TableRows& table = problem.table();
            return {as_double(table.test().size()) / as_double(table.rows()),
                    (*table.part_starts)[table.test_part]};
        }

        Problem problem;
        std::unique_ptr<Learner> learner;
    };

    const Problem& problem_;
    const Study& study_;
    const VectorPath& path_;
    std::shared_ptr<Models> models_;  ///< of all folds; null for a learner that fits in batches
    Plan plan_;
};

}  // namespace

std::unique_ptr<Learner> learn_in_folds(const Problem& problem, const VectorPath& path) {
    return std::make_unique<FoldLearner>(problem, path);
}

}  // namespace bvsweep
