#include "bvsweep/results/surfaces.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "bvsweep/results/cautions.hpp"
#include "bvsweep/results/pointwise.hpp"
#include "bvsweep/stats/halves.hpp"
#include "bvsweep/stats/variance_parts.hpp"

namespace bvsweep {
namespace {

CellEstimates unknown_cell() {
    CellEstimates cell{unknown_split, unknown, unknown, 0, {unknown}};
    cell.loss_quantiles.fill(unknown);
    return cell;
}

class Surfaces {
public:
    Surfaces(const Study& study, const State& state, Datasets& datasets)
        : study_(study),
          state_(state),
          reader_(study, state),
          datasets_(datasets),
          has_trials_(state.coverage.trials() > 0),
          has_groups_(state.kept.has(Sum::error_by_trials)),
          trial_groups_(std::min(study.trials, group_count)),
          cells_(datasets, "", study.grid.size()),
          paired_(datasets, "paired/", study.grid.size()),
          points_(study, state, datasets) {}

    void derive(const std::vector<std::size_t>& cells) {
        for (const std::size_t index : cells) {
            derive_cell(index);
        }
        if (study_.tuning && has_trials_ && !cells.empty() && cells.front() == 0) {
            derive_tuned();
        }
    }

private:
    void derive_cell(std::size_t index) {
        const Cell cell = study_.grid.cell(index);
        CellEstimates estimates = unknown_cell();
        ClassEstimates classes{};
        if (has_trials_) {
            const Reference reference = reader_.reference(cell);
            estimates = estimate_cell(reader_.totals(cell), reference);
            classes = add_classes(cells_, index, reader_.totals(cell), reference, estimates);
        }
        points_.derive(index, classes);
        cells_.set_variance(index, estimates);
        cells_.set_errors(index, estimates);
        cells_.set("noise", index, estimates.noise);
        cells_.set("train_loss", index, estimates.train_loss);
        cells_.set("tail_shape", index, estimates.tail.shape);
        cells_.set("ill_conditioned", index, estimates.failed_fits);
        cells_.set("loss_quantile", index, estimates.loss_quantiles);
        cells_.set("caution", index,
                   static_cast<double>(
                       std::max(observed_caution(estimates), predicted_caution(study_, cell))));
        if (study_.split_variance) {
            split_variance(index, estimates);
        }
        for (std::size_t i = 0; i < study_.diagnostics.size(); ++i) {
            cells_.set(study_.diagnostics[i].name, index,
                       has_trials_ ? mean_diagnostic(reader_.totals(cell), i) : unknown);
        }
        if (has_trials_ && has_groups_) {
            cells_.set("loss_test_se", index,
                       pair_up(paired_, "paired/", index, reader_.totals(cell), estimates.loss));
        }
    }

    /// For a classifier: stores its error rate, and completes `estimates` with its split.
    ClassEstimates add_classes(DatasetRows& rows, std::size_t row, const CellTotals& totals,
                               const Reference& reference, CellEstimates& estimates) const {
        if (!study_.classifies()) {
            return {};
        }
        const WithError error_rate = estimate_error_rate(totals);
        rows.set("error_rate", row, error_rate.value);
        rows.set("error_rate_se", row, error_rate.error);
        if (study_.is_subsampled()) {
            return {};
        }
        ClassEstimates classes = estimate_classes(totals, reference);
        classes.average.variance += estimates.loss - classes.average.loss;  // by rounding alone
        classes.average.loss = estimates.loss;
        classes.average.loss_se = estimates.loss_se;
        static_cast<Decomposition&>(estimates) = classes.average;
        rows.set("disagreement", row, classes.disagreement.value);
        rows.set("disagreement_se", row, classes.disagreement.error);
        return classes;
    }

    static double mean_diagnostic(const CellTotals& totals, std::size_t index) {
        return totals.sum(totals.layout().diagnostics[index]) /
               static_cast<double>(totals.trials());
    }

    /// Stores the deviations, and returns the standard error from the test sample.
    double pair_up(DatasetRows& columns, const std::string& group, std::size_t row,
                   const CellTotals& totals, double loss) {
        const TestedRows& rows = totals.layout().error;
        const Groups by_trials = trial_deviations(totals, rows);
        columns.set_deviations("trial_deviation", row, std::span(by_trials).first(trial_groups_),
                               loss);
        if (row == 0) {
            datasets_[group + "trial_group"] = counting_axis(trial_groups_);
            datasets_[group + "test_group"] =
                counting_axis(group_count + (study_.is_subsampled() ? trial_groups_ : 0));
        }
        if (std::ranges::none_of(state_.measures, &TestMeasure::is_sampled)) {
            return 0;
        }
        const Groups by_points = test_deviations(totals, rows);
        const std::vector<double> deviations =
            study_.is_subsampled() ? table_deviations(totals, trial_groups_)
                                   : std::vector(by_points.begin(), by_points.end());
        columns.set_deviations("test_deviation", row, deviations, loss);
        return std::sqrt(
            std::inner_product(deviations.begin(), deviations.end(), deviations.begin(), 0.0));
    }

    void split_variance(std::size_t index, const CellEstimates& estimates) {
        const Cell cell = study_.grid.cell(index);
        VarianceParts parts{unknown, unknown, unknown, unknown, unknown, unknown};
        if (has_trials_ && study_.is_subsampled()) {
            parts = split_halves_by_refits(reader_.totals(cell), estimates);
        } else if (has_trials_ && study_.is_linear_smoother) {
            Cell noiseless = cell;
            noiseless.sigma = study_.noiseless_sigma();
            const CellTotals totals = reader_.totals(noiseless);
            parts = split_by_noiseless(reader_.totals(cell), estimates, totals,
                                       estimate_cell(totals, reader_.reference(noiseless)));
        } else if (has_trials_) {
            parts = split_by_refits(reader_.totals(cell), estimates);
        }
        cells_.set("variance_design", index, parts.design);
        cells_.set("variance_design_se", index, parts.design_se);
        cells_.set("variance_noise", index, parts.noise);
        cells_.set("variance_learner", index, parts.learner);
        cells_.set("variance_learner_se", index, parts.learner_se);
        if (has_groups_) {
            cells_.set("variance_noise_se", index, parts.noise_se);
        }
    }

    void derive_tuned() {
        DatasetRows columns(datasets_, "tuned/", study_.tuned_rows());
        DatasetRows shares(datasets_, "tuned/", study_.grid.size());
        for (std::size_t row = 0; row < study_.tuned_rows(); ++row) {
            const Cell last = study_.grid.cell(study_.last_candidate(row));
            const CellTotals totals = reader_.tuned_totals(row);
            CellEstimates estimates = estimate_cell(totals, reader_.reference(last));
            add_classes(columns, row, totals, reader_.reference(last), estimates);
            columns.set_variance(row, estimates);
            columns.set_errors(row, estimates);
            columns.set("noise", row, estimates.noise);
            columns.set("noise_se", row, 0);
            columns.set("score", row, mean_diagnostic(totals, 0));
            columns.set("loss_test_se", row,
                        pair_up(columns, "tuned/", row, totals, estimates.loss));
            const Caution caution = std::max(observed_caution(estimates),
                                             noise_caution(study_.variant_of(last), last.sigma));
            columns.set(
                "caution", row,
                static_cast<double>(estimates.failed_fits > 0 ? Caution::failed_fits : caution));
            const std::vector<std::size_t> candidates = study_.candidates(row);
            for (std::size_t i = 0; i < candidates.size(); ++i) {
                shares.set(
                    "chosen", candidates[i],
                    totals.sum(totals.layout().choices, i) / static_cast<double>(totals.trials()));
            }
        }
    }

    const Study& study_;
    const State& state_;
    StateReader reader_;
    Datasets& datasets_;
    bool has_trials_;
    bool has_groups_;  ///< of trials, for paired errors
    std::size_t trial_groups_;
    DatasetRows cells_;
    DatasetRows paired_;
    Pointwise points_;
};

}  // namespace

Datasets derive_surfaces(const Study& study, const State& state,
                         const std::vector<std::size_t>& cells) {
    Datasets datasets;
    Surfaces(study, state, datasets).derive(cells);
    return datasets;
}

}  // namespace bvsweep
