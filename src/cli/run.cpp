#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <thread>

#include "bvsweep/cli/signals.hpp"
#include "bvsweep/cli/sizing.hpp"
#include "bvsweep/cli/steps.hpp"
#include "bvsweep/cli/summary.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/parallel/launcher.hpp"
#include "bvsweep/results/combine.hpp"
#include "bvsweep/study/models.hpp"
#include "bvsweep/study/resolve.hpp"

namespace bvsweep {
namespace {

using LoadedModels = std::vector<std::unique_ptr<const LoadedModel>>;
using Outcomes = std::vector<Outcome>;
/// For each model that has work left, by its index.
using Planned = std::map<std::size_t, Learners>;

LoadedModels load_models(const Run& run) {
    LoadedModels models;
    for (ModelInputs& inputs : load_inputs(run.world, run.request)) {
        run.request.for_model(models.size(), [&] {
            models.push_back(load_model(run.world, models.size(), std::move(inputs)));
        });
    }
    return models;
}

std::vector<const Results*> results_of(const Outcomes& outcomes) {
    std::vector<const Results*> all;
    for (const Outcome& outcome : outcomes) {
        all.push_back(&outcome.results);
    }
    return all;
}

/// Empty ones, or with --resume what the output holds.
Outcomes first_outcomes(const Run& run, const LoadedModels& models) {
    const Request& request = run.request;
    Outcomes outcomes;
    for (const auto& model : models) {
        outcomes.push_back(empty_outcome(run.world, *model));
    }
    run.world.on_root([&] {
        if (!request.resume || !std::filesystem::exists(request.output)) {
            return;
        }
        std::vector<StoredResult> stored = read_results(request.output);
        request.check_resume(
            [&] { require_same_models(results_in(stored), results_of(outcomes)); });
        for (std::size_t index = 0; index < models.size(); ++index) {
            request.for_model(index, [&] {
                outcomes[index] =
                    resumed_outcome(run, *models[index], outcomes[index], std::move(stored[index]));
            });
        }
    });
    for (Outcome& outcome : outcomes) {
        run.world.share_value(outcome.has_work);
    }
    return outcomes;
}

Planned plan_models(const Run& run, const LoadedModels& models, Outcomes& outcomes) {
    Planned planned;
    for (std::size_t index = 0; index < models.size(); ++index) {
        if (outcomes[index].has_work) {
            run.request.for_model(index, [&] {
                planned.emplace(index, plan_model(run, *models[index], outcomes[index]));
            });
        }
    }
    return planned;
}

void announce(const Request& request, const TableFacts& table, const Outcomes& outcomes) {
    if (request.dry_run || !request.quiet) {
        const auto print = request.dry_run ? print_result : print_note;
        print((request.dry_run ? format_study : format_study_briefly)(results_of(outcomes)));
        if (!table.summary.empty()) {
            print(fmt::format("Table: {}\n", table.summary));
        }
        for (const std::string& note : table.notes) {
            print(fmt::format("Note: {}\n", note));
        }
    }
    std::ranges::for_each(table.warnings, print_warning);
    for (const Outcome& outcome : outcomes) {
        warn_of_model(request, outcome.results);
    }
}

void print_sizes(const Run& run, const LoadedModels& models, Planned& planned, Outcomes& outcomes,
                 const Stopwatch& started, const Poll& poll) {
    for (auto& [index, learners] : planned) {
        const LoadedModel& model = *models[index];
        model.inputs.worker->choose();
        if (models.size() > 1) {
            print_result(fmt::format("\nModel {}:\n", model_name(model.study.settings)));
        }
        print_result(format_sizing(model.study, model.problems.back(), outcomes[index].state,
                                   learners, run.world.size(), started.seconds(), poll));
    }
}

/// Each model in turn takes all the ranks. One that fails does not keep the others from running.
void sweep_models(const Run& run, const LoadedModels& models, Planned& planned, Outcomes& outcomes,
                  const SweepControl& control) {
    std::vector<std::pair<std::size_t, std::exception_ptr>> failures;
    for (auto& [index, learners] : planned) {
        const SweepEnding ending =
            sweep_model(run, *models[index], learners, outcomes[index], control);
        if (ending.failure) {
            failures.emplace_back(index, ending.failure);
        } else if (!ending.is_finished) {
            break;
        }
    }
    for (const auto& failure : failures) {
        try {
            run.request.for_model(failure.first, [&] { std::rethrow_exception(failure.second); });
        } catch (const std::exception& error) {
            if (&failure == &failures.back()) {
                throw;
            }
            if (run.world.is_root()) {
                print_error(error);
            }
        }
    }
}

int report(const Run& run, const Outcomes& outcomes, bool is_saved) {
    const World& world = run.world;
    const Request& request = run.request;
    const std::vector<const Results*> all = results_of(outcomes);
    bool is_complete = std::ranges::all_of(all, &Results::complete);
    world.on_root([&] {
        const std::string output = request.output.string();
        run.saver.release();  // MPI_Finalize may not return after a signal
        if (!is_saved) {
            print_warning(
                fmt::format("stopped early, with no new trials; '{}' is left as it was. To try "
                            "again, give the same command.",
                            output));
            return;
        }
        print_summary(all, request.quiet);
        if (!is_complete) {
            const auto finished = std::ranges::count_if(all, &Results::complete);
            print_warning(fmt::format(
                "stopped early; '{}' holds {}. To continue, give the same command with --resume.",
                output,
                all.size() == 1 ? counted(all.front()->trials, "trial")
                                : fmt::format("{} of {} models in full", finished, all.size())));
        } else if (!request.quiet) {
            print_note(fmt::format("The result is in '{}'.\n", output));
        }
    });
    world.share_value(is_complete);
    return is_complete ? exit_status::done : exit_status::incomplete;
}

/// A run from start to end. All that can be refused is checked for every model before any trial.
int run_study(const World& world, const Request& request, const Stopwatch& started) {
    SweepControl control;
    control.started = started;
    control.time_limit = request.dry_run ? HUGE_VAL : request.time_limit;
    control.checkpoint_every = request.checkpoint_every;
    control.signalled = stop_signalled;
    const Poll poll = [&] {
        if (control.should_stop()) {
            throw Interrupted();
        }
    };

    Saver saver(world, request);
    const Run run{world, request, saver};
    const LoadedModels models = load_models(run);
    Outcomes outcomes = first_outcomes(run, models);
    Planned planned = plan_models(run, models, outcomes);
    if (planned.empty()) {
        return report(run, outcomes, true);
    }
    try {
        for (auto& own : planned) {
            request.for_model(own.first, [&] {
                prepare_model(run, *models[own.first], own.second, outcomes[own.first], poll);
            });
        }
        world.on_root([&] { announce(request, models.front()->inputs.table->facts, outcomes); });
        if (request.dry_run) {
            world.on_root([&] { print_sizes(run, models, planned, outcomes, started, poll); });
            return exit_status::done;
        }
        sweep_models(run, models, planned, outcomes, control);
    } catch (const Interrupted&) {
        if (request.dry_run) {
            throw SharedFailure("interrupted");
        }
        // Stopped during the set-up. The state is valid, if empty, and is saved as usual.
        const std::size_t first = planned.begin()->first;
        save_model(run, *models[first], outcomes[first]);
    }
    return report(run, outcomes, saver.has_written());
}

}  // namespace

int run_command(const Words& words) {
    const Stopwatch started;
    catch_stop_signals();
    const World world;
    const Launch launch = launch_from_environment().value_or(Launch{});
    const bool is_mismatched = launch.size > 1 && world.size() == 1;
    try {
        if (is_mismatched) {
            throw InputError(fmt::format(
                "the launcher started {} processes, but MPI sees each alone, so all would do the "
                "same work. Use the mpirun of the MPI that built bvsweep, or 'srun --mpi=pmix'",
                launch.size));
        }
        return run_study(world, read_request(world, words), started);
    } catch (const InputError& error) {
        const bool speaks = is_mismatched ? launch.rank == 0 : world.is_root();
        if (is_mismatched && !speaks) {
            // The launcher kills the others when one copy exits, perhaps before the first speaks.
            std::this_thread::sleep_for(std::chrono::milliseconds(500));
        }
        return speaks ? print_error(error) : exit_status::bad_input;
    } catch (const Interrupted&) {
        if (world.is_root()) {
            print_warning("stopped before the run began; nothing was written");
        }
        return exit_status::incomplete;
    } catch (const SharedFailure& error) {
        return world.is_root() ? print_error(error) : exit_status::failure;
    } catch (const std::exception& error) {
        world.abort(print_error(error));
    }
}

}  // namespace bvsweep
