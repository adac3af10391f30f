#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <thread>

#include "bvsweep/cli/model_run.hpp"
#include "bvsweep/cli/signals.hpp"
#include "bvsweep/cli/summary.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/parallel/launcher.hpp"
#include "bvsweep/results/combine.hpp"
#include "bvsweep/study/models.hpp"
#include "bvsweep/study/resolve.hpp"

namespace bvsweep {
namespace {

using Models = std::deque<ModelRun>;  // which never moves them
using Positions = std::vector<std::size_t>;

Models load_models(const World& world, const Request& request) {
    Models models;
    for (ModelInputs& inputs : load_inputs(world, request)) {
        const std::size_t index = models.size();
        request.for_model(index,
                          [&] { models.emplace_back(world, request, index, std::move(inputs)); });
    }
    return models;
}

std::vector<const Results*> results_of(const Models& models) {
    std::vector<const Results*> all;
    for (const ModelRun& model : models) {
        all.push_back(&model.results());
    }
    return all;
}

/// Takes on what the output holds, and returns the models that have work left.
Positions resume_models(const World& world, const Request& request, Models& models, Saver& saver) {
    Positions open(models.size());
    std::iota(open.begin(), open.end(), 0);
    world.on_root([&] {
        if (!request.resume || !std::filesystem::exists(request.output)) {
            return;
        }
        std::vector<StoredResult> stored = read_results(request.output);
        request.check_resume([&] { require_same_models(results_in(stored), results_of(models)); });
        for (std::size_t index = 0; index < models.size(); ++index) {
            request.for_model(index, [&] {
                if (!models[index].resume(std::move(stored[index]), saver)) {
                    std::erase(open, index);
                }
            });
        }
    });
    world.share(open);
    return open;
}

void announce(const Request& request, const Models& models) {
    const TableFacts& table = models.front().table();
    if (request.dry_run || !request.quiet) {
        const auto print = request.dry_run ? print_result : print_note;
        print(format_study(results_of(models)));
        if (!table.summary.empty()) {
            print(fmt::format("Table: {}\n", table.summary));
        }
        for (const std::string& note : table.notes) {
            print(fmt::format("Note: {}\n", note));
        }
    }
    std::ranges::for_each(table.warnings, print_warning);
    std::ranges::for_each(models, &ModelRun::warn);
}

/// Each model in turn takes all the ranks. One that fails does not keep the others from running.
void sweep_models(const World& world, const Request& request, const SweepControl& control,
                  Models& models, const Positions& open, Saver& saver) {
    std::vector<std::pair<std::size_t, std::exception_ptr>> failures;
    for (const std::size_t index : open) {
        const SweepEnding ending = models[index].sweep(control, saver);
        models[index].save(saver);
        if (ending.failure) {
            failures.emplace_back(index, ending.failure);
        } else if (!ending.is_finished) {
            break;
        }
    }
    for (const auto& failure : failures) {
        try {
            request.for_model(failure.first, [&] { std::rethrow_exception(failure.second); });
        } catch (const std::exception& error) {
            if (&failure == &failures.back()) {
                throw;
            }
            if (world.is_root()) {
                print_error(error);
            }
        }
    }
}

int report(const World& world, const Request& request, const Models& models, Saver& saver,
           bool is_saved) {
    const std::vector<const Results*> all = results_of(models);
    bool is_complete = std::ranges::all_of(all, &Results::complete);
    world.on_root([&] {
        const std::string output = request.output.string();
        saver.release();  // MPI_Finalize may not return after a signal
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
    Models models = load_models(world, request);
    const Positions open = resume_models(world, request, models, saver);
    if (open.empty()) {
        return report(world, request, models, saver, true);
    }
    for (const std::size_t index : open) {
        request.for_model(index, [&] { models[index].plan(saver); });
    }
    try {
        for (const std::size_t index : open) {
            request.for_model(index, [&] { models[index].prepare(poll); });
        }
        world.on_root([&] { announce(request, models); });
        if (request.dry_run) {
            world.on_root([&] {
                for (ModelRun& model : models) {
                    model.print_sizing(started, poll);
                }
            });
            return exit_status::done;
        }
        sweep_models(world, request, control, models, open, saver);
    } catch (const Interrupted&) {
        if (request.dry_run) {
            throw SharedFailure("interrupted");
        }
        // Stopped during the set-up. The state is valid, if empty, and is saved as usual.
        models[open.front()].save(saver);
    }
    return report(world, request, models, saver, saver.has_written());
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
