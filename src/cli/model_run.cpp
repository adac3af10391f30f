#include "bvsweep/cli/model_run.hpp"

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

void record_table(const TableRows& rows, const TableFacts& facts, Results& results) {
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

}  // namespace

ModelRun::ModelRun(const World& world, const Request& request, std::size_t index,
                   ModelInputs inputs)
    : world_(world),
      request_(request),
      index_(index),
      inputs_(std::move(inputs)),
      study_(inputs_.study()) {
    const TableRows& rows = inputs_.table->rows;
    inputs_.worker->choose();
    results_.study = study_;
    world.together([&] {
        for (const Study& substudy : study_.substudies()) {
            problems_.emplace_back(substudy, rows);
        }
    });
    results_.class_names = problems_.back().class_names();
    world.on_root([&] {
        for (const Problem& problem : problems_) {
            if (problem.classes() != problems_.back().classes()) {
                study_.settings.refuse("probability",
                                       "its number of classes changes with a parameter");
            }
            require_usable_magnitudes(problem, table());
        }
        if (study_.resampling) {
            record_table(rows, table(), results_);
        }
    });
}

bool ModelRun::resume(StoredResult stored, Saver& saver) {
    const bool is_done = stored.results.complete && stored.results.study.trials == study_.trials &&
                         stored.results.study.precision == study_.precision;
    if (Provenance& earlier = stored.results.provenance;
        earlier.first_format_version < format_version && study_.resampling &&
        earlier.data_checksum != table().checksum &&
        earlier.data_checksum == checksum_in_release_1(*study_.resampling)) {
        earlier.data_checksum = table().checksum;
    }
    request_.check_resume([&] {
        require_resumable(stored.results, stored.state, results_);
        require_same_fingerprints(stored.results.provenance.fingerprints,
                                  problems_.back().fingerprints());
        if (!stored.has_state && !is_done) {
            throw InputError(
                "it was written with --drop-state, so it has no sums to add to; replace --resume "
                "by --force to start again");
        }
    });
    if (request_.dry_run) {
        print_result(fmt::format("'{}' holds {} already; the sizes below include them.\n",
                                 request_.output.string(),
                                 counted(stored.results.trials, "trial")));
        return true;
    }
    const bool has_work = !is_done || (stored.has_state && request_.drops_state);
    saver.continue_from(index_, stored.results, has_work);
    if (has_work) {
        stored.results.study = study_;
        stored.results.complete = false;
        if (study_.resampling) {
            record_table(problems_.back().table(), table(), stored.results);
        }
    }
    if (request_.models.size() > 1) {
        saver.hold(index_, stored);
    }
    is_resumed_ = true;
    results_ = std::move(stored.results);
    state_ = std::move(stored.state);
    earlier_wall_time_ = results_.provenance.wall_time;
    return has_work;
}

void ModelRun::plan(Saver& saver) {
    // A resumed run keeps the file's vector path if it can, and with it the bits.
    std::string earlier_path = results_.provenance.instruction_set;
    world_.share(earlier_path);
    std::size_t choice = 0;
    world_.together([&] { choice = choose_path(earlier_path); });
    path_ = &available_paths().at(world_.minimum(choice));
    add_instruction_sets(results_.provenance, std::string(path_->name));

    const std::size_t ranks_on_node = world_.ranks_on_this_node();
    world_.together([&] {
        learners_.emplace(study_, problems_, *path_);
        require_memory(estimate_memory(study_, problems_.back(), learners_->plan()), ranks_on_node);
    });
    if (!is_resumed_) {
        state_ = State(study_, learners_->plan().blocking);
    }
    world_.on_root([&] {
        if (!is_resumed_ && request_.models.size() > 1) {
            derive_results(state_, results_);
            saver.hold(index_, {results_, state_});
        }
    });
    state_.aim_at(study_);
}

void ModelRun::prepare(const Poll& poll) {
    inputs_.worker->choose();
    bool has_measure = state_.has_measure();
    world_.share_value(has_measure);
    if (!has_measure) {
        state_.lay_out(study_, build_measures_together(world_, *learners_, poll));
    } else if (study_.resampling) {
        world_.on_root([&] {
            request_.check_resume([&] {
                if (!agree(state_.measures, learners_->build_measures([] {}))) {
                    throw InputError("its table was read as other rows or features than now");
                }
            });
        });
    }
    world_.on_root([&] { keep_basis(problems_.back(), results_.datasets); });
    share_state(world_, study_, state_);
    world_.together([&] { learners_->prepare(state_.measures, poll); });
    if (study_.learner->traces_apart && !request_.dry_run) {
        world_.on_root([&] { record_degrees_of_freedom(poll); });
    }
    world_.on_root([&] {
        Fingerprints now = learners_->each().back()->fingerprints();
        now.insert(problems_.back().fingerprints().begin(), problems_.back().fingerprints().end());
        request_.check_resume(
            [&] { require_same_fingerprints(results_.provenance.fingerprints, now); });
        results_.provenance.fingerprints = now;
    });
    earlier_wall_time_ += running_.seconds();
    running_ = {};
}

void ModelRun::record_degrees_of_freedom(const Poll& poll) {
    const double each =
        learners_->plan().trial_cost() * as_double(study_.trials) / as_double(problems_.size());
    std::vector<double> all;
    for (const Problem& problem : problems_) {
        std::vector<double> own = mean_hat_traces(problem, *path_, each, poll);
        own.resize(problem.study().grid.size(), unknown);
        all.insert(all.end(), own.begin(), own.end());
    }
    results_.datasets["df"] = std::move(all);
}

void ModelRun::warn() const {
    // A run's warnings come with its result, unless theory says now that every cell is marked.
    const Warnings predicted = study_warnings(study_);
    std::size_t marked = 0;
    for (const Warning& warning : predicted) {
        marked += warning.cells.size();
    }
    if (request_.dry_run) {
        print_warnings(study_, resampling_warnings(study_, results_.table),
                       request_.models.size() > 1);
    }
    if (request_.dry_run || marked == study_.grid.size()) {
        print_warnings(study_, predicted, request_.models.size() > 1);
    }
}

void ModelRun::print_sizing(const Stopwatch& started, const Poll& poll) {
    inputs_.worker->choose();
    if (request_.models.size() > 1) {
        print_result(fmt::format("\nModel {}:\n", model_name(study_.settings)));
    }
    print_result(format_sizing(study_, problems_.back(), state_, *learners_, world_.size(),
                               started.seconds(), poll));
}

SweepEnding ModelRun::sweep(SweepControl control, Saver& saver) {
    inputs_.worker->choose();
    running_ = {};
    const bool speaks = world_.is_root() && !request_.quiet;
    if (speaks && request_.models.size() > 1) {
        print_note(fmt::format("Model {} of {}: {}\n", index_ + 1, request_.models.size(),
                               model_name(study_.settings)));
    }
    if (speaks && state_.coverage.trials() > 0) {
        print_note(fmt::format("Resuming after {}.\n", counted(state_.coverage.trials(), "trial")));
    }
    kept_.emplace(world_, study_, problems_, *path_, results_.datasets);
    ProgressPrinter printer(static_cast<double>(state_.coverage.trials()));
    control.report = [&](const Progress& progress) {
        if (speaks) {
            printer.update(progress);
        }
    };
    control.checkpoint = [&] { save(saver); };
    SweepEnding ending = run_sweep(world_, study_, *learners_, control, state_, *kept_);
    results_.complete = ending.is_finished;
    return ending;
}

void ModelRun::save(Saver& saver) {
    if (kept_) {
        kept_->store();
    }
    for (const auto& [step, text] : inputs_.worker->uncounted_warnings()) {
        add_warnings(state_.body_warnings, {{.kind = Warning::Kind::raised, .detail = text}});
    }
    gather_raised_warnings(world_, study_, state_);
    results_.provenance.ranks = world_.size();
    results_.provenance.wall_time = earlier_wall_time_ + running_.seconds();
    saver.save(index_, study_, state_, results_);
}

}  // namespace bvsweep
