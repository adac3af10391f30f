#include "bvsweep/cli/steps.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bvsweep/cli/progress.hpp"
#include "bvsweep/cli/sizing.hpp"
#include "bvsweep/cli/summary.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/io/migration.hpp"
#include "bvsweep/learn/mean_traces.hpp"
#include "bvsweep/problem/magnitudes.hpp"
#include "bvsweep/results/cautions.hpp"
#include "bvsweep/results/combine.hpp"
#include "bvsweep/results/remarks.hpp"
#include "bvsweep/results/warnings.hpp"
#include "bvsweep/study/models.hpp"
#include "bvsweep/sweep/raised_warnings.hpp"
#include "bvsweep/sweep/sharing.hpp"

namespace bvsweep {
namespace {

void record_table(const SharedTable& table, Results& results) {
    const auto& [rows, facts] = table;
    results.provenance.data_checksum = facts.checksum;
    results.table = {rows.rows() - rows.most_test_rows(),
                     rows.folds > 1 ? rows.rows() : rows.test().size(), facts.feature_names,
                     facts.notes};
    for (const std::string& warning : facts.warnings) {
        results.table.notes.push_back("Warning: " + warning);
    }
    if (!facts.test_row_numbers.empty()) {
        std::vector<double>& numbers = results.datasets["table/test_rows"] = facts.test_row_numbers;
        std::ranges::for_each(numbers, [](double& number) { ++number; });
        results.datasets["table/test_row"] = counting_axis(numbers.size());
    }
    if (!facts.test_row_folds.empty()) {
        results.datasets["table/test_fold"] = facts.test_row_folds;
    }
}

std::vector<double> degrees_of_freedom(const LoadedModel& model, const Learners& learners,
                                       const Poll& poll) {
    const double each = learners.plan().trial_cost() * as_double(model.study.trials) /
                        as_double(model.problems.size());
    std::vector<double> all;
    for (const Problem& problem : model.problems) {
        std::vector<double> own =
            mean_hat_traces(problem, learners.path(), each, learners.plan().working_bytes, poll);
        own.resize(problem.study().grid.size(), unknown);
        all.insert(all.end(), own.begin(), own.end());
    }
    return all;
}

}  // namespace

std::unique_ptr<const LoadedModel> load_model(const World& world, std::size_t index,
                                              ModelInputs inputs) {
    Study study = inputs.study();
    auto model =
        std::make_unique<LoadedModel>(LoadedModel{index, std::move(inputs), std::move(study), {}});
    model->inputs.worker->choose();
    world.together([&] {
        for (const Study& substudy : model->study.substudies()) {
            model->problems.emplace_back(substudy, model->inputs.table->rows);
        }
    });
    world.on_root([&] {
        for (const Problem& problem : model->problems) {
            if (problem.classes() != model->problems.back().classes()) {
                model->study.settings.refuse("probability",
                                             "its number of classes changes with a parameter");
            }
            require_usable_magnitudes(problem, model->inputs.table->facts);
        }
    });
    return model;
}

Outcome empty_outcome(const World& world, const LoadedModel& model) {
    Outcome outcome{{}};
    outcome.results.study = model.study;
    outcome.results.class_names = model.problems.back().class_names();
    if (model.study.resampling && world.is_root()) {
        record_table(*model.inputs.table, outcome.results);
    }
    return outcome;
}

Outcome resumed_outcome(const Run& run, const LoadedModel& model, const Outcome& empty,
                        StoredResult stored) {
    const Study& study = model.study;
    Results& results = stored.results;
    const bool is_done = results.complete && results.study.trials == study.trials &&
                         results.study.precision == study.precision;
    if (const std::string& checksum = empty.results.provenance.data_checksum;
        results.provenance.first_format_version < format_version && study.resampling &&
        results.provenance.data_checksum != checksum &&
        results.provenance.data_checksum == checksum_in_release_1(*study.resampling)) {
        results.provenance.data_checksum = checksum;
    }
    run.request.check_resume([&] {
        require_resumable(results, stored.state, empty.results);
        require_same_fingerprints(results.provenance.fingerprints,
                                  model.problems.back().fingerprints());
        if (!stored.has_state && !is_done) {
            throw InputError(
                "it was written with --drop-state, so it has no sums to add to; replace --resume "
                "by --force to start again");
        }
    });
    if (run.request.dry_run) {
        print_result(fmt::format("'{}' holds {} already; the sizes below include them.\n",
                                 run.request.output.string(), counted(results.trials, "trial")));
        return empty;
    }
    const bool has_work = !is_done || (stored.has_state && run.request.drops_state);
    run.saver.continue_from(model.index, results, has_work);
    if (has_work) {
        results.study = study;
        results.complete = false;
        if (study.resampling) {
            record_table(*model.inputs.table, results);
        }
    }
    if (run.request.models.size() > 1) {
        run.saver.hold(model.index, stored);
    }
    return {std::move(results), std::move(stored.state), true, has_work};
}

Learners plan_model(const Run& run, const LoadedModel& model, Outcome& outcome) {
    const World& world = run.world;
    // A resumed run keeps the file's vector path if it can, and with it the bits.
    std::string earlier_path = outcome.results.provenance.instruction_set;
    world.share(earlier_path);
    std::size_t choice = 0;
    world.together([&] { choice = choose_path(earlier_path); });
    const VectorPath& path = available_paths().at(world.minimum(choice));
    add_instruction_sets(outcome.results.provenance, std::string(path.name));

    const std::size_t ranks_on_node = world.ranks_on_this_node();
    std::optional<Learners> learners;
    world.together([&] {
        learners.emplace(model.study, model.problems, path);
        require_memory(estimate_memory(model.study, model.problems.back(), learners->plan()),
                       ranks_on_node);
    });
    if (!outcome.is_resumed) {
        outcome.state = State(model.study, learners->plan().blocking);
    }
    world.on_root([&] {
        if (!outcome.is_resumed && run.request.models.size() > 1) {
            derive_results(outcome.state, outcome.results);
            run.saver.hold(model.index, {outcome.results, outcome.state});
        }
    });
    outcome.state.aim_at(model.study);
    return std::move(*learners);
}

void prepare_model(const Run& run, const LoadedModel& model, Learners& learners, Outcome& outcome,
                   const Poll& poll) {
    const Stopwatch watch;
    const World& world = run.world;
    const Problem& last = model.problems.back();
    State& state = outcome.state;
    Results& results = outcome.results;
    model.inputs.worker->choose();
    bool has_measure = state.has_measure();
    world.share_value(has_measure);
    if (!has_measure) {
        state.lay_out(model.study, build_measures_together(world, learners, poll));
    } else if (model.study.resampling) {
        world.on_root([&] {
            run.request.check_resume([&] {
                if (!agree(state.measures, learners.build_measures([] {}))) {
                    throw InputError("its table was read as other rows or features than now");
                }
            });
        });
    }
    share_state(world, model.study, state);
    world.together([&] { learners.prepare(state.measures, poll); });
    world.on_root([&] {
        keep_basis(last, results.datasets);
        if (model.study.learner->traces_apart && !run.request.dry_run) {
            results.datasets["df"] = degrees_of_freedom(model, learners, poll);
        }
        Fingerprints now = learners.each().back()->fingerprints();
        now.insert(last.fingerprints().begin(), last.fingerprints().end());
        run.request.check_resume(
            [&] { require_same_fingerprints(results.provenance.fingerprints, now); });
        results.provenance.fingerprints = now;
    });
    results.provenance.wall_time += watch.seconds();
}

void warn_of_model(const Request& request, const Results& results) {
    // A run's warnings come with its result, unless theory says now that every cell is marked.
    const Study& study = results.study;
    const Warnings predicted = study_warnings(study);
    std::size_t marked = 0;
    for (const Warning& warning : predicted) {
        marked += warning.cells.size();
    }
    if (request.dry_run) {
        print_warnings(study, resampling_warnings(study, results.table), request.models.size() > 1);
    }
    if (request.dry_run || marked == study.grid.size()) {
        print_warnings(study, predicted, request.models.size() > 1);
    }
}

SweepEnding sweep_model(const Run& run, const LoadedModel& model, Learners& learners,
                        Outcome& outcome, SweepControl control) {
    const Stopwatch watch;
    const double earlier_seconds = outcome.results.provenance.wall_time;
    const std::size_t earlier_trials = outcome.state.coverage.trials();
    model.inputs.worker->choose();
    const bool speaks = run.world.is_root() && !run.request.quiet;
    if (speaks && run.request.models.size() > 1) {
        print_note(fmt::format("Model {} of {}: {}\n", model.index + 1, run.request.models.size(),
                               model_name(model.study.settings)));
    }
    if (speaks && earlier_trials > 0) {
        print_note(fmt::format("Resuming after {}.\n", counted(earlier_trials, "trial")));
    }
    KeptFits kept(run.world, model.study, model.problems, learners.path(),
                  outcome.results.datasets);
    ProgressPrinter printer(as_double(earlier_trials));
    control.report = [&](const Progress& progress) {
        if (speaks) {
            printer.update(progress);
        }
    };
    control.checkpoint = [&] {
        kept.store();
        outcome.results.provenance.wall_time = earlier_seconds + watch.seconds();
        save_model(run, model, outcome);
    };
    SweepEnding ending = run_sweep(run.world, model.study, learners, control, outcome.state, kept);
    outcome.results.complete = ending.is_finished;
    control.checkpoint();
    return ending;
}

void save_model(const Run& run, const LoadedModel& model, Outcome& outcome) {
    for (const auto& [step, text] : model.inputs.worker->uncounted_warnings()) {
        add_warnings(outcome.state.body_warnings,
                     {{.kind = Warning::Kind::raised, .detail = text}});
    }
    gather_raised_warnings(run.world, model.study, outcome.state);
    outcome.results.provenance.ranks = run.world.size();
    run.saver.save(model.index, model.study, outcome.state, outcome.results);
}

}  // namespace bvsweep
