#include "bvsweep/learn/trial/tiles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace bvsweep {
namespace {

class Planner {
public:
    Planner(const Problem& problem, const Model& model, Giving giving,
            const std::vector<std::size_t>& points)
        : study_(problem.study()),
          dimension_(as_double(problem.dimension())),
          model_(model),
          gives_all_(giving == Giving::all_cells),
          points_(points) {}

    TrialPlan make() {
        const Grid& grid = study_.grid;
        const std::size_t sizes = grid.complexities.size();
        const bool splits_k = study_.compares_coefficients() && !study_.basis->nested;
        const std::size_t together = splits_k ? 1 : sizes;
        const std::size_t slice = sizes * grid.lambdas.size();
        for (std::size_t first = 0; first < grid.size(); first += slice) {
            const Cell cell = grid.cell(first);
            for (std::size_t k = 0; k < sizes; k += together) {
                add_pieces({cell.intercept,
                            cell.n,
                            cell.sigma,
                            {{k, k + together}, {0, grid.lambdas.size()}}},
                           4096);
            }
        }
        Plan& plan = made_.plan;
        for (std::size_t k = 0; k < sizes; ++k) {
            plan.terms.push_back(values(grid.samples.size() - 1, k));
        }
        // A subsampled trial is many fits, and has its variance in itself.
        plan.blocking =
            study_.is_subsampled() ? Blocking{1, 0} : with_folded_sample(block_trials(), study_);
        const double terms = as_double(plan.terms.back());
        const double measure = study_.compares_coefficients()
                                   ? (has_exact_average(study_) ? 0 : 4 * terms * terms)
                                   : terms * (dimension_ + 4);
        plan.working_bytes = fit_bytes_ + trial_bytes_ * as_double(plan.blocking.block_trials + 2) +
                             sizeof(double) * measure;
        return std::move(made_);
    }

private:
    /// The numbers that describe one fit.
    [[nodiscard]] std::size_t values(std::size_t n, std::size_t k) const {
        return study_.compares_coefficients() ? study_.features(k) + 1 : points_[n];
    }

    /// Of one call of the model, with the features that it needs.
    [[nodiscard]] FitEffort effort(const TrialTile& tile, std::size_t samples,
                                   std::size_t points) const {
        if (study_.basis == nullptr) {
            return model_.effort(samples, points, tile.cells);
        }
        FitEffort total;
        const auto [ks, lambdas] = tile.cells;
        const std::size_t together = study_.basis->nested ? ks.size() : 1;
        for (std::size_t k = ks.begin; k < ks.end; k += together) {
            const CellBox part{{k, k + together}, lambdas};
            const FitEffort own = model_.effort(samples, 0, part);
            const double features = as_double(study_.features(part.ks.end - 1));
            total.nanoseconds += own.nanoseconds + features * (as_double(samples + points) * 2 +
                                                               as_double(points * part.size()) / 8);
            total.bytes =
                std::max(total.bytes, own.bytes + sizeof(double) * features * as_double(samples));
        }
        return total;
    }

    [[nodiscard]] double cost(const TrialTile& tile) const {
        const std::size_t samples = study_.grid.samples[tile.n];
        const double drawing = 12 * as_double(samples) * (dimension_ + 2);
        const double terms = as_double(values(tile.n, tile.cells.ks.end - 1));
        const double summary = 30 + terms * (study_.compares_coefficients() ? 2 + terms / 20 : 2);
        double total = drawing + effort(tile, samples, points_[tile.n]).nanoseconds +
                       (gives_all_ ? as_double(tile.cells.size()) * summary : 0);
        if (study_.split_variance && gives_all_) {
            total *= (study_.resampling ? 1 : 2) + (varies_by_itself(study_, model_) ? 1 : 0);
        }
        if (const std::size_t folds = study_.tuning ? study_.tuning->folds : 0; folds > 0) {
            const std::size_t held_out = samples / folds;
            total += as_double(folds) * effort(tile, samples - held_out, held_out).nanoseconds;
        }
        return total;
    }

    /// Halves a tile for as long as that costs next to nothing. A tuned axis stays whole.
    void add_pieces(const TrialTile& tile, std::size_t most) {
        constexpr double shortest_to_split = 1e6;
        const double whole = cost(tile);
        const Tuning tuning = study_.tuning.value_or(Tuning{});
        for (const auto& [axis, is_tuned] : {std::pair(&CellBox::ks, tuning.over_k),
                                             std::pair(&CellBox::lambdas, tuning.over_lambda)}) {
            const IndexRange range = tile.cells.*axis;
            if (is_tuned || range.size() == 1 || most == 1 || whole < shortest_to_split) {
                continue;
            }
            TrialTile low = tile;
            TrialTile high = tile;
            (low.cells.*axis).end = (high.cells.*axis).begin = range.begin + range.size() / 2;
            if (cost(low) + cost(high) < 1.04 * whole) {
                add_pieces(low, most / 2);
                add_pieces(high, most / 2);
                return;
            }
        }
        made_.tiles.push_back(tile);
        made_.plan.tile_costs.push_back(whole);
        const std::size_t samples = study_.grid.samples[tile.n];
        const double fit = sizeof(double) * as_double(values(tile.n, tile.cells.ks.end - 1) + 4);
        trial_bytes_ =
            std::max(trial_bytes_, fit * as_double(gives_all_ ? tile.cells.size() + 1 : 2));
        fit_bytes_ = std::max(fit_bytes_, effort(tile, samples, points_[tile.n]).bytes +
                                              fit * as_double(tile.cells.size()) +
                                              sizeof(double) * as_double(samples) *
                                                  (dimension_ + 2) * (tuning.folds > 0 ? 2 : 1));
    }

    /// Slow or large fits go in pairs, the fewest that have a variance, so that all ranks find work
    /// and a stop loses little. Larger blocks add to the exact sums less often.
    [[nodiscard]] std::size_t block_trials() const {
        const std::vector<double>& costs = made_.plan.tile_costs;
        const double slowest = *std::max_element(costs.begin(), costs.end());
        if (slowest > 1e7 || trial_bytes_ > 5e6) {
            return 2;
        }
        const double fitting = std::min(1e7 / slowest, 4e6 / trial_bytes_);
        return std::bit_floor(static_cast<std::size_t>(std::clamp(fitting, 8.0, 64.0)));
    }

    const Study& study_;
    double dimension_;
    const Model& model_;
    bool gives_all_;
    const std::vector<std::size_t>& points_;
    TrialPlan made_;
    double trial_bytes_ = 0;  ///< that a block holds for each of its trials
    double fit_bytes_ = 0;
};

}  // namespace

TrialPlan plan_trials(const Problem& problem, const Model& model, Giving giving,
                      const std::vector<std::size_t>& points) {
    return Planner(problem, model, giving, points).make();
}

void pass_on_notices(const Study& study, const TrialTile& tile, Model& model,
                     const FitReceiver& receiver) {
    for (const auto& [text, k, lambda] : model.take_notices()) {
        if (receiver.warn) {
            receiver.warn(
                {Warning::Kind::raised, 1, {study.grid.index(tile.cell(k, lambda))}, text});
        }
    }
}

void blame_fit(const Study& study, const TrialTile& tile, std::size_t trial) {
    const auto blame = [&](IndexRange indices, std::string_view cause) {
        std::vector<std::size_t> cells;
        for (std::size_t i = indices.begin; i < indices.end; ++i) {
            cells.push_back(study.grid.index(tile.cell_at(i)));
        }
        const std::string place = cells.size() == 1
                                      ? describe(study, study.grid.cell(cells.front()))
                                      : describe_cells(study, cells);
        return std::runtime_error(fmt::format("trial {}, {}: {}", trial, place, cause));
    };
    try {
        throw;
    } catch (const InputError&) {
        throw;
    } catch (const Interrupted&) {
        throw;
    } catch (const CellFailure& error) {
        throw blame({error.index, error.index + 1}, error.what());
    } catch (const std::exception& error) {
        throw blame({0, tile.cells.size()}, describe_failure(error));
    }
}

bool varies_by_itself(const Study& study, const Model& model) {
    return model.is_random() || study.redraws_features;
}

}  // namespace bvsweep
