#include "bvsweep/sweep/kept_fits.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "bvsweep/parallel/gather.hpp"
#include "bvsweep/problem/splits.hpp"
#include "bvsweep/problem/training_source.hpp"

namespace bvsweep {
namespace {

constexpr double padding = std::numeric_limits<double>::quiet_NaN();

/// The kept training sets, as `[n][trial][row][input]` and `[n][σ][trial][row]` for each problem.
struct KeptSets {
    std::size_t trials = 0;
    std::size_t most_inputs = 0;
    std::size_t longest = 0;
    std::vector<double> inputs = {};
    std::vector<double> targets = {};

    /// Appends `count` values to either, and returns the first.
    static double* extend(std::vector<double>& values, std::size_t count) {
        values.resize(values.size() + count, padding);
        return &values[values.size() - count];
    }
};

/// Draws as the solvers do, with their lanes and their functions, to get the very same numbers.
void keep_training_sets(const Problem& problem, const VectorPath& path, KeptSets& kept) {
    const Study& study = problem.study();
    const std::size_t trials = kept.trials;
    const std::size_t longest = kept.longest = study.samples.back();
    const std::size_t rows_in_all = study.samples.size() * trials * longest;
    double* const inputs = KeptSets::extend(kept.inputs, rows_in_all * kept.most_inputs);
    double* const targets = KeptSets::extend(kept.targets, rows_in_all * study.sigmas.size());

    const auto source = open_training_source(problem, path.math);
    const auto keep_rows = [&](std::size_t n, std::size_t first_trial, IndexRange rows) {
        const TrainingRows drawn = source->draw(rows.size());
        const std::size_t count = rows.size() * path.lanes;
        for (std::size_t i = 0; i < count; ++i) {
            const std::size_t trial = first_trial + i % path.lanes;
            const std::size_t row = rows.begin + i / path.lanes;
            for (std::size_t d = 0; trial < trials && d < problem.dimension(); ++d) {
                inputs[((n * trials + trial) * longest + row) * kept.most_inputs + d] =
                    drawn.inputs[d * count + i];
            }
            for (std::size_t s = 0; trial < trials && s < study.sigmas.size(); ++s) {
                targets[((n * study.sigmas.size() + s) * trials + trial) * longest + row] =
                    drawn.signal[i] + study.sigmas[s] * drawn.noise[i];
            }
        }
    };
    for (std::size_t n = 0; n < study.samples.size(); ++n) {
        for (std::size_t first = 0; first < trials; first += path.lanes) {
            source->start(first, path.lanes, study.samples[n], 0);
            for (std::size_t row = 0; row < study.samples[n]; row += TrainingSource::chunk_rows) {
                keep_rows(n, first,
                          {row, std::min(study.samples[n], row + TrainingSource::chunk_rows)});
            }
        }
    }
}

/// The first fold's first set of each trial. Groups can make a whole pool a little larger than n.
void keep_subsamples(const Problem& problem, KeptSets& kept) {
    const std::size_t trials = kept.trials;
    const TableRows& table = problem.table();
    const std::size_t sizes = problem.study().samples.size();
    Subsampler subsampler(problem.study(), table);
    std::vector<RowList> sets(sizes * trials);
    for (std::size_t trial = 0; trial < trials; ++trial) {
        subsampler.start(trial);
        for (std::size_t n = 0; n < sizes; ++n) {
            sets[n * trials + trial] = subsampler.training_rows(0, n)[0];
        }
    }
    const std::size_t longest = kept.longest = std::ranges::max(sets, {}, &RowList::size).size();
    double* const inputs = KeptSets::extend(kept.inputs, sets.size() * longest * table.features);
    double* const targets = KeptSets::extend(kept.targets, sets.size() * longest);
    for (std::size_t set = 0; set < sets.size(); ++set) {
        for (std::size_t i = 0; i < sets[set].size(); ++i) {
            const std::size_t sample = set * longest + i;
            std::copy_n(table.row(sets[set][i]), table.features, &inputs[sample * table.features]);
            targets[sample] = table.target(sets[set][i]);
        }
    }
}

/// A record is a cell, a trial, and then the count and the values of each of
/// these.
constexpr std::array recorded_paths{"fits/coefficients", "fits/prediction", "fits/score",
                                    "fits/chosen"};

std::size_t most_terms(const Study& study) {
    std::size_t most = 0;
    for (const Study& own : study.substudies()) {
        most = std::max(most,
                        own.has_coefficients ? own.features(own.complexities.size() - 1) + 1 : 0);
    }
    return most;
}

/// Makes room for more trials in each cell.
void widen(std::vector<double>& values, std::size_t cells, IndexRange new_trials) {
    const std::size_t before = values.size() / cells;
    const std::size_t after = before / new_trials.begin * new_trials.end;
    std::vector<double> wider(cells * after, padding);
    for (std::size_t cell = 0; cell < cells; ++cell) {
        std::copy_n(&values[cell * before], before, &wider[cell * after]);
    }
    values = std::move(wider);
}

void store_records(const Study& study, std::size_t outputs, std::size_t trials,
                   std::span<const double> records, Datasets& datasets) {
    const std::array<std::size_t, recorded_paths.size()> widths{
        most_terms(study), outputs * study.point_count(), 1, 1};
    const auto next = [&] {
        return static_cast<std::size_t>(std::exchange(records, records.subspan(1)).front());
    };
    while (!records.empty()) {
        const std::size_t cell = next();
        const std::size_t row = cell * trials + next();
        for (std::size_t part = 0; part < widths.size(); ++part) {
            if (const std::size_t count = next(); count > 0) {
                std::vector<double>& stored = datasets[recorded_paths.at(part)];
                stored.resize(study.grid.size() * trials * widths.at(part), padding);
                std::copy_n(records.begin(), count, &stored[row * widths.at(part)]);
                records = records.subspan(count);
            }
        }
    }
}

}  // namespace

void store_fits(const Study& study, std::span<const Problem> problems, const VectorPath& path,
                std::size_t trials, const std::vector<std::vector<double>>& records,
                Datasets& datasets) {
    for (const char* const name : recorded_paths) {
        if (const auto known = datasets.find(name); known != datasets.end()) {
            widen(known->second, study.grid.size(), {datasets.at("fits/trial").size(), trials});
        }
    }
    for (const std::vector<double>& part : records) {
        store_records(study, problems.back().outputs(), trials, part, datasets);
    }
    datasets["fits/trial"] = counting_axis(trials);
    datasets["fits/term"] = counting_axis(most_terms(study));

    KeptSets sets{trials, problems.back().dimension()};
    for (std::size_t index = 0; index < problems.size(); index += study.substudies_a_problem()) {
        if (study.is_subsampled()) {
            keep_subsamples(problems[index], sets);
        } else {
            keep_training_sets(problems[index], path, sets);
        }
    }
    datasets["fits/input"] = counting_axis(sets.most_inputs);
    datasets["fits/sample"] = counting_axis(sets.longest);
    datasets["fits/inputs"] = std::move(sets.inputs);
    datasets["fits/targets"] = std::move(sets.targets);
}

KeptFits::KeptFits(const World& world, const Study& study, std::span<const Problem> problems,
                   const VectorPath& path, Datasets& datasets)
    : world_(world), study_(study), problems_(problems), path_(path), datasets_(datasets) {
    wanted_ = study.shard.index > 0 ? 0 : std::min(study.kept_fits, study.trials);
    if (const auto known = datasets.find("fits/trial"); known != datasets.end()) {
        stored_ = known->second.size();
    }
    world.share_value(stored_);
    if (stored_ > wanted_) {  // a stopped run goes on to fewer trials than it has kept
        std::erase_if(datasets, [](const auto& entry) { return entry.first.starts_with("fits/"); });
        stored_ = 0;
    }
    trials = stored_;
}

void record_fit(const KeptFit& fit, std::vector<double>& records) {
    records.insert(records.end(), {as_double(fit.cell), as_double(fit.trial)});
    const double chosen = fit.is_chosen ? 1 : 0;
    for (const std::span<const double> values :
         {fit.coefficients, fit.predictions, fit.score, std::span(&chosen, fit.score.size())}) {
        records.push_back(static_cast<double>(values.size()));
        records.insert(records.end(), values.begin(), values.end());
    }
}

void KeptFits::take(const std::vector<double>& records) {
    records_.insert(records_.end(), records.begin(), records.end());
}

void KeptFits::store() {
    if (trials == stored_) {
        return;
    }
    const auto parts = gather_on_root(world_, std::exchange(records_, {}));
    world_.on_root([&] { store_fits(study_, problems_, path_, trials, parts, datasets_); });
    stored_ = trials;
}

void keep_basis(const Problem& problem, Datasets& datasets) {
    if (problem.study().basis == nullptr || problem.study().redraws_features ||
        !problem.study().grid.further_axes().empty()) {
        return;
    }
    const std::size_t largest = problem.study().complexities.size() - 1;
    std::vector<double> parameters = problem.make_basis(largest)->random_parameters();
    if (!parameters.empty()) {
        datasets["basis/feature"] = counting_axis(problem.study().features(largest));
        datasets["basis/parameter"] = counting_axis(problem.dimension() + 1);
        datasets["basis/weights"] = std::move(parameters);
    }
}

}  // namespace bvsweep
