#include "bvsweep/learn/trial/tiles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>

namespace bvsweep {
namespace {

class Planner {
public:
    Planner(const Problem& problem, Models& models, Giving giving,
            const std::vector<std::size_t>& points)
        : study_(problem.study()),
          dimension_(as_double(problem.dimension())),
          outputs_(problem.outputs()),
          models_(models),
          gives_all_(giving == Giving::all_cells),
          points_(points) {}

    TrialPlan make() {
        const std::size_t sizes = study_.complexities.size();
        const bool splits_k = study_.compares_coefficients() && !study_.basis->nested;
        const std::size_t together = splits_k ? 1 : sizes;
        for (TrialTile& tile : whole_tiles()) {
            for (std::size_t k = 0; k < sizes; k += together) {
                add_pieces(narrowed(tile, &CellBox::ks, {k, k + together}), 4096);
            }
        }

        Plan& plan = made_.plan;
        for (std::size_t k = 0; k < sizes; ++k) {
            plan.terms.push_back(values(study_.samples.size() - 1, k));
        }
        // A subsampled trial is many fits, and has its variance in itself.
        plan.blocking = study_.is_subsampled() ? Blocking{1, 0}
                        : study_.classifies()  ? Blocking{BatchWords::block_trials, 0}
                                               : with_folded_sample(block_trials(), study_);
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
        return study_.compares_coefficients() ? study_.features(k) + 1 : outputs_ * points_[n];
    }

    /// One for each n, σ, variant and intercept, or for all of those that a trial picks between.
    [[nodiscard]] std::vector<TrialTile> whole_tiles() const {
        const CellBox box{
            {0, study_.complexities.size()}, {0, study_.lambdas.size()}, {0, study_.stages.size()}};
        std::vector<TrialTile> tiles;
        std::map<std::size_t, std::size_t> tile_of_row;
        const std::size_t cells =
            study_.grid.index({.further = study_.variants().size() * box.stages.end});
        for (std::size_t first = 0; first < cells; first += box.stage_size()) {
            if (const Cell cell = study_.grid.cell(first); cell.further % box.stages.end == 0) {
                const auto [known, is_new] =
                    tile_of_row.emplace(study_.tuned_row(first), tiles.size());
                if (is_new) {
                    tiles.push_back({cell.n, cell.sigma, {}});
                }
                tiles[known->second].calls.push_back(
                    {cell.further / box.stages.end, cell.intercept, box});
            }
        }
        return tiles;
    }

    static TrialTile narrowed(TrialTile tile, IndexRange CellBox::*axis, IndexRange range) {
        for (FitCall& call : tile.calls) {
            call.cells.*axis = range;
        }
        return tile;
    }

    [[nodiscard]] FitEffort effort(const TrialTile& tile, std::size_t samples,
                                   std::size_t points) const {
        FitEffort total;
        for (const FitCall& call : tile.calls) {
            const FitEffort own = effort(call, samples, points);
            total = {total.nanoseconds + own.nanoseconds, std::max(total.bytes, own.bytes)};
        }
        return total;
    }

    /// With the features that it needs.
    [[nodiscard]] FitEffort effort(const FitCall& call, std::size_t samples,
                                   std::size_t points) const {
        const Study& variant = study_.variants()[call.variant];
        const Model& model = models_[call.variant];
        if (variant.basis == nullptr) {
            return model.effort(samples, points, call.cells);
        }
        FitEffort total;
        for (const IndexRange ks : variant.nested_parts(call.cells.ks)) {
            const CellBox part{ks, call.cells.lambdas};
            const FitEffort own = model.effort(samples, 0, part);
            const double features = as_double(variant.features(part.ks.end - 1));
            total.nanoseconds += own.nanoseconds + features * (as_double(samples + points) * 2 +
                                                               as_double(points * part.size()) / 8);
            total.bytes =
                std::max(total.bytes, own.bytes + sizeof(double) * features * as_double(samples));
        }
        return total;
    }

    [[nodiscard]] double cost(const TrialTile& tile) const {
        const std::size_t samples = study_.samples[tile.n];
        const double drawing = 12 * as_double(samples) * (dimension_ + 2);
        const double terms = as_double(values(tile.n, tile.calls[0].cells.ks.end - 1));
        const double summary = 30 + terms * (study_.compares_coefficients() ? 2 + terms / 20 : 2);
        double total = drawing + effort(tile, samples, points_[tile.n]).nanoseconds +
                       (gives_all_ ? as_double(tile.fits() * study_.metrics.size()) * summary : 0);
        if (study_.split_variance && gives_all_) {
            total *= (study_.resampling ? 1 : 2) + (models_.are_random() ? 1 : 0);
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
        for (const auto& [axis, name] :
             {std::pair(&CellBox::ks, "K"), std::pair(&CellBox::lambdas, "lambda_")}) {
            const IndexRange range = tile.calls[0].cells.*axis;
            if (tuning.is_over(name) || range.size() == 1 || most == 1 ||
                whole < shortest_to_split) {
                continue;
            }
            const std::size_t middle = range.begin + range.size() / 2;
            const TrialTile low = narrowed(tile, axis, {range.begin, middle});
            const TrialTile high = narrowed(tile, axis, {middle, range.end});
            if (cost(low) + cost(high) < 1.04 * whole) {
                add_pieces(low, most / 2);
                add_pieces(high, most / 2);
                return;
            }
        }
        list_cells(made_.tiles.emplace_back(tile));
        made_.plan.tile_costs.push_back(whole);

        const std::size_t samples = study_.samples[tile.n];
        const double fit =
            sizeof(double) * as_double(values(tile.n, tile.calls[0].cells.ks.end - 1) + 4);
        trial_bytes_ = std::max(trial_bytes_, fit * as_double(gives_all_ ? tile.fits() + 1 : 2));
        fit_bytes_ = std::max(fit_bytes_, effort(tile, samples, points_[tile.n]).bytes +
                                              fit * as_double(tile.fits()) +
                                              sizeof(double) * as_double(samples) *
                                                  (dimension_ + 2) * (tuning.folds > 0 ? 2 : 1));
    }

    void list_cells(TrialTile& tile) const {
        const Grid& grid = study_.grid;
        for (std::size_t metric = 0; metric < study_.metrics.size(); ++metric) {
            for (const auto& [variant, intercept, box] : tile.calls) {
                const std::size_t outer = metric * study_.variants().size() + variant;
                for (std::size_t i = 0; i < box.size(); ++i) {
                    tile.cells.push_back(
                        grid.index({intercept, tile.n, tile.sigma, box.k(i), box.lambda(i),
                                    outer * study_.stages.size() + box.stage(i)}));
                }
            }
        }
        std::map<std::size_t, std::vector<TunedRow::Candidate>> rows;
        for (std::size_t place = 0; study_.tuning && place < tile.cells.size(); ++place) {
            const std::size_t cell = tile.cells[place];
            rows[study_.tuned_row(cell)].push_back({grid.project(cell, is_tuned_axis), place});
        }
        for (auto& [row, candidates] : rows) {
            std::ranges::sort(candidates, {}, [&](const TunedRow::Candidate& own) {
                return std::pair(grid.complexity(tile.cells[own.place]), own.choice);
            });
            tile.tuned.push_back({row, std::move(candidates)});
        }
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
    std::size_t outputs_;
    Models& models_;
    bool gives_all_;
    const std::vector<std::size_t>& points_;
    TrialPlan made_;
    double trial_bytes_ = 0;  ///< that a block holds for each of its trials
    double fit_bytes_ = 0;
};

}  // namespace

TrialPlan plan_trials(const Problem& problem, Models& models, Giving giving,
                      const std::vector<std::size_t>& points) {
    return Planner(problem, models, giving, points).make();
}

TunedRow::Candidate TunedRow::pick(std::span<const double> scores) const {
    constexpr double clearly_lower = 1 - 1e-12;  // equal fits may differ by rounding
    Candidate best = candidates.front();
    double lowest = HUGE_VAL;
    for (const Candidate& candidate : candidates) {
        if (scores[candidate.place] < clearly_lower * lowest) {
            lowest = scores[candidate.place];
            best = candidate;
        }
    }
    return best;
}

void pass_on_notices(const TrialTile& tile, ModelRunner& runner, const FitReceiver& receiver) {
    for (const auto& [text, fit] : runner.take_notices()) {
        Warning warning{Warning::Kind::raised, 1, {}, text};
        for (std::size_t place = fit; place < tile.cells.size(); place += tile.fits()) {
            warning.cells.push_back(tile.cells[place]);
        }
        if (receiver.warn) {
            receiver.warn(warning);
        }
    }
}

void blame_fit(const Study& study, const TrialTile& tile, std::size_t trial) {
    const auto blame = [&](const std::vector<std::size_t>& cells, std::string_view cause) {
        const std::string place = cells.size() == 1 ? describe(study.grid, cells.front())
                                                    : describe_cells(study.grid, cells);
        return std::runtime_error(fmt::format("trial {}, {}: {}", trial, place, cause));
    };
    try {
        throw;
    } catch (const InputError&) {
        throw;
    } catch (const Interrupted&) {
        throw;
    } catch (const CellFailure& error) {
        throw blame({tile.cells[error.index]}, error.what());
    } catch (const std::exception& error) {
        throw blame(tile.cells, describe_failure(error));
    }
}

}  // namespace bvsweep
