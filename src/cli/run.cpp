#include <fmt/format.h>

#include <cmath>
#include <optional>
#include <thread>

#include "bvsweep/cli/arguments.hpp"
#include "bvsweep/cli/progress.hpp"
#include "bvsweep/cli/request.hpp"
#include "bvsweep/cli/signals.hpp"
#include "bvsweep/cli/sizing.hpp"
#include "bvsweep/cli/summary.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/io/output_file.hpp"
#include "bvsweep/io/result_file.hpp"
#include "bvsweep/parallel/launcher.hpp"
#include "bvsweep/sweep/cautions.hpp"
#include "bvsweep/sweep/combine.hpp"
#include "bvsweep/sweep/sharing.hpp"
#include "bvsweep/sweep/sweep.hpp"

namespace bvsweep {
namespace {

/// One `bvsweep run`, step by step. Every step is collective, and fails on all ranks or none.
/// Only rank 0 holds the output and the results.
class Run {
public:
    Run(const World& world, const Words& words, Stopwatch started)
        : world_(world), request_(read_request(world, words)), study_(request_.study) {
        control_.started = started;
        control_.time_limit = request_.dry_run ? HUGE_VAL : request_.time_limit;
        control_.checkpoint_every = request_.checkpoint_every;
        control_.signalled = stop_signalled;
        control_.save = [this] { save(); };
    }

    int perform() {
        world_.on_root([&] { claim_output(); });
        plan();
        bool has_work = true;
        world_.on_root([&] { has_work = begin_or_resume(); });
        world_.share_value(has_work);
        if (!has_work) {
            return report();
        }
        bool finished = false;
        try {
            prepare();
            if (request_.dry_run) {
                world_.on_root([&] { describe_dry_run(); });
                return exit_status::done;
            }
            finished = sweep();
        } catch (const Interrupted&) {
            // Stopped during the set-up. The state is valid, if empty, and is saved as usual.
            if (request_.dry_run) {
                throw SharedFailure("interrupted");
            }
        }
        results_.complete = finished;
        world_.on_root([&] { save(); });
        return report();
    }

private:
    void claim_output() {
        if (request_.dry_run) {
            return;
        }
        const Resampling table = study_.resampling.value_or(Resampling{});
        protect_inputs(request_.output, {request_.study_file, table.file, table.test_file});
        output_.emplace(request_.output);
        if (output_->exists() && !request_.force && !request_.resume) {
            throw InputError(fmt::format(
                "--output '{}': it exists; add --force to replace it, or --resume to continue it",
                request_.output.string()));
        }
    }

    void plan() {
        TableRows dataset = load_table(world_, request_);
        const std::size_t ranks_on_node = world_.ranks_on_this_node();
        world_.together([&] {
            problem_.emplace(study_, std::move(dataset));
            plan_ = make_plan(study_, problem_->dimension());
            require_memory(estimate_memory(*problem_, plan_), ranks_on_node);
        });
    }

    /// False if the output holds all that is asked for already.
    bool begin_or_resume() {
        const std::string& checksum = problem_->dataset().checksum;
        if (!request_.resume || !std::filesystem::exists(request_.output)) {
            state_ = State(study_, plan_.blocking);
            results_.provenance.data_checksum = checksum;
        } else {
            StoredResult stored = read_result(request_.output);
            try {
                require_resumable(stored.results, stored.state, study_, checksum);
            } catch (const InputError& error) {
                throw InputError(
                    fmt::format("cannot resume '{}': {}", request_.output.string(), error.what()));
            }
            if (request_.dry_run) {  // it has checked the output, and sizes the whole study
                state_ = State(study_, plan_.blocking);
                return true;
            }
            results_ = std::move(stored.results);
            state_ = std::move(stored.state);
            if (results_.complete && results_.study.trials == study_.trials &&
                results_.study.precision == study_.precision) {
                return false;
            }
        }
        state_.aim_at(study_);
        results_.study = study_;
        results_.complete = false;
        earlier_wall_time_ = results_.provenance.wall_time;
        return true;
    }

    void prepare() {
        // A resumed run keeps the file's vector path if it can, and with it the bits.
        std::string earlier_path = results_.provenance.instruction_set;
        world_.share(earlier_path);
        std::size_t choice = 0;
        world_.together([&] { choice = choose_path(earlier_path); });
        path_ = available_paths().at(world_.minimum(choice));
        add_instruction_sets(results_.provenance, std::string(path_->name));

        bool has_measure = !state_.measure.projections.empty();
        world_.share_value(has_measure);
        if (!has_measure) {
            state_.measure = build_measure_together(world_, *problem_, local_poll());
        }
        world_.on_root([&] { keep_basis(*problem_, results_.datasets); });
        share_state(world_, study_, state_);
        plan_.blocking = state_.blocking;
        world_.together([&] {
            attach_bases(plan_, *problem_);
            fitter_ = path_->make_fitter(*problem_, state_.measure);
        });
        world_.on_root([&] { announce(); });
    }

    [[nodiscard]] Poll local_poll() const {
        return [this] {
            if (control_.should_stop()) {
                throw Interrupted();
            }
        };
    }

    void announce() const {
        const TableRows& dataset = problem_->dataset();
        if (request_.dry_run || !request_.quiet) {
            const auto print = request_.dry_run ? print_result : print_note;
            print(format_study(study_));
            if (study_.resampling) {
                print(fmt::format("Table: {}\n", dataset.summary));
            }
        }
        for (const std::string& warning : dataset.warnings) {
            print_warning(warning);
        }
        if (study_.resampling && !study_.resampling->with_replacement &&
            study_.grid.samples.back() == dataset.training_rows()) {
            print_warning(fmt::format(
                "n = {} takes every training row in every trial, so its variance is 0. Use a "
                "smaller --samples, or --resample bootstrap.",
                dataset.training_rows()));
        }
        for (const std::string& warning : study_warnings(study_)) {
            print_warning(warning);
        }
        if (!request_.quiet && state_.coverage.trials() > 0) {
            print_note(
                fmt::format("Resuming after {}.\n", counted(state_.coverage.trials(), "trial")));
        }
    }

    void describe_dry_run() const {
        print_result(format_sizing(*problem_, plan_, state_, *fitter_, world_.size(),
                                   control_.started.seconds()));
    }

    bool sweep() {
        world_.on_root([&] {
            keep_fits(*problem_, plan_, *path_, *fitter_, local_poll(), results_.datasets);
        });
        ProgressPrinter printer(static_cast<double>(state_.coverage.trials()));
        control_.report = [&](const Progress& progress) {
            if (!request_.quiet) {
                printer.update(progress);
            }
        };
        return run_sweep(world_, study_, plan_, *fitter_, control_, state_);
    }

    void save() {
        results_.provenance.ranks = world_.size();
        results_.provenance.wall_time = earlier_wall_time_ + control_.started.seconds();
        derive_results(state_, results_);
        output_->replace([&](const auto& path) { write_result(path, results_, state_); });
    }

    int report() {
        world_.on_root([&] {
            output_.reset();  // MPI_Finalize may not return after a signal
            print_summary(results_, request_.quiet);
            if (!results_.complete) {
                print_warning(
                    fmt::format("stopped early; '{}' holds {}. To continue, give the same command "
                                "with --resume.",
                                request_.output.string(), counted(results_.trials, "trial")));
            } else if (!request_.quiet) {
                print_note(fmt::format("The result is in '{}'.\n", request_.output.string()));
            }
        });
        world_.share_value(results_.complete);
        return results_.complete ? exit_status::done : exit_status::incomplete;
    }

    const World& world_;
    Request request_;
    const Study& study_;
    SweepControl control_;
    std::optional<OutputFile> output_;
    std::optional<Problem> problem_;
    Plan plan_;
    State state_;
    Results results_;
    double earlier_wall_time_ = 0;
    const VectorPath* path_ = nullptr;
    std::unique_ptr<Fitter> fitter_;
};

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
        return Run(world, words, started).perform();
    } catch (const InputError& error) {
        const bool speaks = is_mismatched ? launch.rank == 0 : world.is_root();
        if (is_mismatched && !speaks) {
            // The launcher kills the others when one copy exits, perhaps before the first speaks.
            std::this_thread::sleep_for(std::chrono::milliseconds(500));
        }
        return speaks ? print_error(error) : exit_status::bad_input;
    } catch (const SharedFailure& error) {
        return world.is_root() ? print_error(error) : exit_status::failure;
    } catch (const std::exception& error) {
        world.abort(print_error(error));
    }
}

}  // namespace bvsweep
