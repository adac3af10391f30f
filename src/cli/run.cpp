#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <thread>

#include "bvsweep/cli/arguments.hpp"
#include "bvsweep/cli/progress.hpp"
#include "bvsweep/cli/request.hpp"
#include "bvsweep/cli/saver.hpp"
#include "bvsweep/cli/signals.hpp"
#include "bvsweep/cli/sizing.hpp"
#include "bvsweep/cli/summary.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/io/result_file.hpp"
#include "bvsweep/parallel/launcher.hpp"
#include "bvsweep/problem/magnitudes.hpp"
#include "bvsweep/results/cautions.hpp"
#include "bvsweep/results/combine.hpp"
#include "bvsweep/results/remarks.hpp"
#include "bvsweep/results/warnings.hpp"
#include "bvsweep/sweep/raised_warnings.hpp"
#include "bvsweep/sweep/sharing.hpp"
#include "bvsweep/sweep/sweep.hpp"

namespace bvsweep {
namespace {

void record_table(const TableRows& rows, const TableFacts& facts, Results& results) {
    if (!results.study.resampling) {
        return;
    }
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

/// One `bvsweep run`, step by step. Every step is collective, and fails on all ranks or none.
/// Only rank 0 holds the output and the results.
class Run {
public:
    Run(const World& world, const Words& words, Stopwatch started)
        : world_(world),
          request_(read_request(world, words)),
          study_(request_.study),
          saver_(world, request_) {
        control_.started = started;
        control_.time_limit = request_.dry_run ? HUGE_VAL : request_.time_limit;
        control_.checkpoint_every = request_.checkpoint_every;
        control_.signalled = stop_signalled;
        control_.checkpoint = [this] { save(); };
    }

    int perform() {
        load_problem();
        bool has_work = true;
        world_.on_root([&] { has_work = read_earlier(); });
        world_.share_value(has_work);
        if (!has_work) {
            return report(true);
        }
        plan();
        SweepEnding ending;
        try {
            prepare();
            if (request_.dry_run) {
                world_.on_root([&] { describe_dry_run(); });
                return exit_status::done;
            }
            ending = sweep();
        } catch (const Interrupted&) {
            // Stopped during the set-up. The state is valid, if empty, and is saved as usual.
            if (request_.dry_run) {
                throw SharedFailure("interrupted");
            }
        }
        results_.complete = ending.is_finished;
        const bool is_saved = save();
        if (ending.failure) {
            std::rethrow_exception(ending.failure);
        }
        return report(is_saved);
    }

private:
    void load_problem() {
        TableRows rows;
        std::tie(rows, table_) = load_table(world_, request_);
        world_.together([&] {
            problem_.emplace(study_, std::move(rows));
            if (!study_.resampling) {
                require_usable_magnitudes(*problem_);
            }
        });
    }

    /// False if the output holds all that is asked for already.
    bool read_earlier() {
        if (request_.resume && std::filesystem::exists(request_.output)) {
            StoredResult stored = read_result(request_.output);
            const bool is_done = stored.results.complete &&
                                 stored.results.study.trials == study_.trials &&
                                 stored.results.study.precision == study_.precision;
            check_resume([&] {
                results_.study = study_;
                record_table(problem_->table(), table_, results_);
                require_resumable(stored.results, stored.state, results_);
                require_same_fingerprints(stored.results.provenance.fingerprints,
                                          problem_->fingerprints());
                if (!stored.has_state && !is_done) {
                    throw InputError(
                        "it was written with --drop-state, so it has no sums to add to; replace "
                        "--resume by --force to start again");
                }
            });
            if (request_.dry_run) {
                print_result(fmt::format("'{}' holds {} already; the sizes below include them.\n",
                                         request_.output.string(),
                                         counted(stored.results.trials, "trial")));
                return true;
            }
            is_resumed_ = true;
            saver_.continue_from(stored.results);
            results_ = std::move(stored.results);
            state_ = std::move(stored.state);
            if (is_done && !(stored.has_state && saver_.drops_state())) {
                return false;
            }
        }
        results_.study = study_;
        results_.complete = false;
        earlier_wall_time_ = results_.provenance.wall_time;
        record_table(problem_->table(), table_, results_);
        return true;
    }

    void check_resume(const std::function<void()>& check) const {
        try {
            check();
        } catch (const InputError& error) {
            throw InputError(
                fmt::format("cannot resume '{}': {}", request_.output.string(), error.what()));
        }
    }

    void plan() {
        // A resumed run keeps the file's vector path if it can, and with it the bits.
        std::string earlier_path = results_.provenance.instruction_set;
        world_.share(earlier_path);
        std::size_t choice = 0;
        world_.together([&] { choice = choose_path(earlier_path); });
        path_ = &available_paths().at(world_.minimum(choice));
        add_instruction_sets(results_.provenance, std::string(path_->name));

        const std::size_t ranks_on_node = world_.ranks_on_this_node();
        world_.together([&] {
            learner_ = make_learner(*problem_, *path_);
            require_memory(estimate_memory(*problem_, learner_->plan()), ranks_on_node);
        });
        if (!is_resumed_) {
            state_ = State(study_, learner_->plan().blocking);
        }
        state_.aim_at(study_);
    }

    void prepare() {
        bool has_measure = state_.has_measure();
        world_.share_value(has_measure);
        if (!has_measure) {
            state_.lay_out(study_, build_measure_together(world_, *learner_, local_poll()));
        } else if (study_.resampling) {
            world_.on_root([&] {
                check_resume([&] {
                    if (!agree(state_.measure, learner_->build_measure([] {}, {}))) {
                        throw InputError("its table was read as other rows or features than now");
                    }
                });
            });
        }
        world_.on_root([&] { keep_basis(*problem_, results_.datasets); });
        share_state(world_, study_, state_);
        world_.together([&] { learner_->prepare(state_.measure, local_poll()); });
        world_.on_root([&] {
            Fingerprints now = learner_->fingerprints();
            now.insert(problem_->fingerprints().begin(), problem_->fingerprints().end());
            check_resume([&] { require_same_fingerprints(results_.provenance.fingerprints, now); });
            results_.provenance.fingerprints = now;
            announce();
        });
    }

    [[nodiscard]] Poll local_poll() const {
        return [this] {
            if (control_.should_stop()) {
                throw Interrupted();
            }
        };
    }

    void announce() const {
        if (request_.dry_run || !request_.quiet) {
            const auto print = request_.dry_run ? print_result : print_note;
            print(format_study(study_));
            if (study_.resampling) {
                print(fmt::format("Table: {}\n", table_.summary));
            }
            for (const std::string& note : table_.notes) {
                print(fmt::format("Note: {}\n", note));
            }
        }
        for (const std::string& warning : table_.warnings) {
            print_warning(warning);
        }
        // A run gives those of the resampling with its result.
        for (const Warnings& warnings :
             {request_.dry_run ? resampling_warnings(study_, results_.table) : Warnings{},
              study_warnings(study_)}) {
            std::ranges::for_each(word_warnings(study_, warnings), print_warning);
        }
        if (!request_.quiet && state_.coverage.trials() > 0) {
            print_note(
                fmt::format("Resuming after {}.\n", counted(state_.coverage.trials(), "trial")));
        }
    }

    void describe_dry_run() {
        print_result(format_sizing(*problem_, state_, *learner_, world_.size(),
                                   control_.started.seconds(), local_poll()));
    }

    SweepEnding sweep() {
        kept_.emplace(world_, *problem_, *path_, results_.datasets);
        ProgressPrinter printer(static_cast<double>(state_.coverage.trials()));
        control_.report = [&](const Progress& progress) {
            if (!request_.quiet) {
                printer.update(progress);
            }
        };
        return run_sweep(world_, study_, *learner_, control_, state_, *kept_);
    }

    /// False if the output is still as this run found it.
    bool save() {
        if (kept_) {
            kept_->store();
        }
        for (const auto& [step, text] : request_.worker->uncounted_warnings()) {
            add_warnings(state_.body_warnings, {{.kind = Warning::Kind::raised, .detail = text}});
        }
        gather_raised_warnings(world_, study_, state_);
        Provenance& provenance = results_.provenance;
        provenance.ranks = world_.size();
        provenance.wall_time = earlier_wall_time_ + control_.started.seconds();
        has_saved_ = saver_.save(state_, results_) || has_saved_;
        return has_saved_;
    }

    int report(bool is_saved) {
        world_.on_root([&] {
            saver_.release();  // MPI_Finalize may not return after a signal
            if (!is_saved) {
                print_warning(fmt::format(
                    "stopped early, with no new trials; '{}' is left as it was. To try again, give "
                    "the same command.",
                    request_.output.string()));
                return;
            }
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
    Saver saver_;
    bool has_saved_ = false;
    SweepControl control_;
    std::optional<Problem> problem_;
    TableFacts table_;
    bool is_resumed_ = false;
    State state_;
    Results results_;
    double earlier_wall_time_ = 0;
    const VectorPath* path_ = nullptr;
    std::unique_ptr<Learner> learner_;
    std::optional<KeptFits> kept_;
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
