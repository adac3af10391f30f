#include "bvsweep/learn/linear/ridge/model.hpp"

#include <algorithm>
#include <cmath>

#include "bvsweep/learn/linear/ridge/spectrum.hpp"
#include "bvsweep/problem/problem.hpp"

namespace bvsweep {
namespace {

Score closed_form_of(const Study& study) {
    if (!study.tuning) {
        return Score::none;
    }
    const Tuning::Rule rule = study.tuning->rule;
    if (rule == Tuning::Rule::loo) {
        return Score::loo;
    }
    return rule == Tuning::Rule::gcv ? Score::gcv : Score::none;
}

class RidgeModel final : public Model {
public:
    RidgeModel(const Problem& problem, const VectorPath& path)
        : study_(problem.study()),
          path_(path),
          form_(problem),
          primal_(BVSWEEP_OF_PATH(path, make_primal_equations)()),
          dual_(BVSWEEP_OF_PATH(path, make_dual_equations)()),
          pivoted_(BVSWEEP_OF_PATH(path, solve_pivoted)) {}

    [[nodiscard]] FitEffort effort(std::size_t samples, std::size_t /*points*/,
                                   const CellBox& cells) const override {
        const auto n = static_cast<double>(samples);
        const auto terms = static_cast<double>(study_.features(cells.ks.end - 1) + 1);
        const double size = std::min(n, terms);
        const bool scores = closed_form_of(study_) == Score::loo;
        double each_lambda = size * size * (size / 3 + (scores ? n / 2 : 1));
        for (std::size_t k = cells.ks.begin; k < cells.ks.end; ++k) {
            const auto count = static_cast<double>(study_.features(k) + 1);
            each_lambda += count < n ? 40 * count : n * (n * n / 3 + count);
        }
        const std::size_t lambdas = takes_spectrum(samples, cells) ? 6 : cells.lambdas.size();
        const double multiply_adds = n * terms * (size / 2 + 20) + as_double(lambdas) * each_lambda;
        return {500 + multiply_adds / 16, 8 * n * (terms + (scores ? 48 : 4)) + 40 * size * size};
    }

    void fit(const FitTask& task, const FitOutput& out, const Poll& poll) override {
        load(task);
        const IndexRange ks = task.cells.ks;
        const Score score = out.scores != nullptr ? closed_form_of(study_) : Score::none;
        const RidgeTask ridge{form_, task.cells, penalties_, score, out, poll};
        if (form_.free_rows() > 0) {
            solve(ridge, task.wants_all_digits);
        } else {
            fit_lone_row(ridge);
        }
        for (std::size_t k = ks.begin; k < ks.end; ++k) {
            const std::size_t count = form_.unknowns(k);
            for (std::size_t at = 0; at < penalties_.size(); ++at) {
                const std::size_t cell = ridge.cell(k, at);
                if (!form_.restore(out.of(cell), count)) {
                    out.failed[cell] = 1;
                }
                if (score != Score::none && std::isnan(out.scores[cell])) {
                    out.scores[cell] = HUGE_VAL;
                }
            }
        }
    }

    void trace_hats(const FitTask& task, double* out, const Poll& poll) override {
        load(task);
        RidgeSpectrum spectrum(form_, path_, poll);
        for (std::size_t k = task.cells.ks.begin; k < task.cells.ks.end;
             ++k, out += penalties_.size()) {
            spectrum.reduce(k);
            spectrum.trace_hats(penalties_, out);
        }
    }

private:
    /// Scaled features share one size, which the spectrum needs to resolve them all.
    [[nodiscard]] bool takes_spectrum(std::size_t rows, const CellBox& cells) const {
        return cells.ks.size() == 1 && cells.lambdas.size() >= 8 &&
               study_.lambdas[cells.lambdas.begin] > 0 &&
               std::min(study_.features(cells.ks.begin), rows) >= 200 && study_.standardize &&
               closed_form_of(study_) == Score::none;
    }

    void load(const FitTask& task) {
        form_.load(task);
        penalties_.clear();
        for (std::size_t lambda = task.cells.lambdas.begin; lambda < task.cells.lambdas.end;
             ++lambda) {
            penalties_.push_back(study_.penalty(task.training.count, lambda));
        }
    }

    void solve(const RidgeTask& task, bool wants_all_digits) {
        const IndexRange ks = task.cells.ks;
        std::size_t first_wide = ks.begin;
        while (first_wide < ks.end && form_.unknowns(first_wide) < form_.free_rows()) {
            ++first_wide;
        }
        const bool by_spectrum = takes_spectrum(form_.rows(), task.cells);
        if (by_spectrum) {
            RidgeSpectrum spectrum(form_, path_, task.poll);
            spectrum.reduce(ks.begin);
            spectrum.solve(task);
        }
        if (!by_spectrum && first_wide > ks.begin) {
            primal_->solve(task, {ks.begin, first_wide});
        }
        if (!by_spectrum && first_wide < ks.end) {
            dual_->solve(task, {first_wide, ks.end});
        }
        for (std::size_t k = ks.begin; k < ks.end; ++k) {
            double* const failed = task.out.failed + task.cell(k, 0);
            if (wants_all_digits) {  // the normal equations square the condition number
                std::fill_n(failed, penalties_.size(), 1.0);
            }
            if (form_.unknowns(k) == 0) {
                std::fill_n(failed, penalties_.size(), 0.0);
            } else if (std::count(failed, failed + penalties_.size(), 1.0) > 0) {
                refit_failed_cells(task, k, pivoted_);
            }
        }
    }

    /// A free intercept fits one row by itself, and nothing is left to score it with.
    void fit_lone_row(const RidgeTask& task) const {
        for (std::size_t cell = 0; cell < task.cells.size(); ++cell) {
            const std::size_t k = task.cells.ks.begin + cell / penalties_.size();
            std::fill_n(form_.unknowns_in(task.out.of(cell)), form_.unknowns(k), 0.0);
            if (task.score != Score::none) {
                task.out.scores[cell] = HUGE_VAL;
            }
        }
    }

    const Study& study_;
    const VectorPath& path_;
    PlainForm form_;
    std::unique_ptr<NormalEquations> primal_;
    std::unique_ptr<NormalEquations> dual_;
    SolvePivoted pivoted_;
    std::vector<double> penalties_;
};

}  // namespace

std::unique_ptr<Model> make_ridge_model(const Problem& problem, const VectorPath& path) {
    return std::make_unique<RidgeModel>(problem, path);
}

}  // namespace bvsweep
