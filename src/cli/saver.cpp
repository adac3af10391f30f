#include "bvsweep/cli/saver.hpp"

#include <fmt/format.h>

#include "bvsweep/cli/arguments.hpp"
#include "bvsweep/cli/commands.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/sweep/finishing.hpp"

namespace bvsweep {
namespace {

std::size_t kept_trials(const Results& results) {
    const auto kept = results.datasets.find("fits/trial");
    return kept == results.datasets.end() ? 0 : kept->second.size();
}

std::vector<std::filesystem::path> input_files(const Request& request) {
    std::vector<std::filesystem::path> files{request.study_file};
    for (const Option& option : run_options()) {
        const bool names_file = option.value_name == "FILE" || option.value_name == "PATH" ||
                                option.name == "covariance";
        for (const Settings& settings : request.models) {
            if (names_file && option.name != "output" && settings.has(option.name)) {
                files.emplace_back(settings.text(option.name));
            }
        }
    }
    return files;
}

}  // namespace

Saver::Saver(const World& world, const Request& request)
    : world_(world), request_(request), saved_(request.models.size()) {
    world.on_root([&] {
        try {
            claim_output();
        } catch (const InputError& error) {
            if (!request.dry_run) {
                throw;
            }
            // The run may come later, and on a node with other folders.
            print_warning(fmt::format("a run here would refuse {}", error.what()));
        }
    });
}

Saver::~Saver() {
    try {
        if (const auto failed = output_ ? output_->restore_earlier() : std::nullopt) {
            std::size_t trials = 0;
            for (const SavedModel& model : saved_) {
                trials += model.trials;
            }
            print_warning(
                fmt::format("the run failed, so '{}' is left as it was; '{}' holds the run's {}",
                            output_->name().string(), failed->string(), counted(trials, "trial")));
        }
    } catch (const std::exception& error) {
        print_error(error);
    }
}

void Saver::release() {
    if (output_) {
        output_->discard_earlier();
        output_.reset();
    }
}

void Saver::claim_output() {
    const Request& request = request_;
    protect_inputs(request.output, input_files(request));
    // Which modules Python imports is known only as the fits go on.
    if (request.output.extension() == ".py" && std::filesystem::exists(request.output)) {
        throw InputError(fmt::format(
            "--output '{}': it is Python source, which a study may import; choose another name",
            request.output.string()));
    }
    if (request.dry_run) {
        writable_target(request.output);
    } else {
        output_.emplace(request.output);
    }
    if (std::filesystem::exists(request.output) && !request.force && !request.resume) {
        throw InputError(fmt::format(
            "--output '{}': it exists; add --force to replace it, or --resume to continue it",
            request.output.string()));
    }
}

void Saver::continue_from(std::size_t model, const Results& earlier, bool changes) {
    if (changes && is_read_only(output_->name())) {
        throw InputError(
            fmt::format("cannot resume '{}': it is read-only; make it writable, or resume a copy",
                        output_->name().string()));
    }
    note_saved(model, earlier);
}

void Saver::hold(std::size_t model, StoredResult stored) {
    saved_[model].sums = pack_sums(stored.state, true);
    saved_[model].held = std::move(stored);
}

void Saver::note_saved(std::size_t model, const Results& results) {
    saved_[model].trials = results.trials;
    saved_[model].kept_trials = kept_trials(results);
    is_own_ = true;
}

// A resumed run starts with fewer trials than its file if it has to redo a short last block.
bool Saver::is_a_gain(const SavedModel& saved, std::size_t trials, const Results& results) const {
    return results.complete || !output_->exists() || trials > saved.trials ||
           (is_own_ && trials == saved.trials && kept_trials(results) > saved.kept_trials);
}

void Saver::save(std::size_t model, const Study& study, State& state, Results& results) {
    bool writes = world_.is_root() && is_a_gain(saved_[model], state.coverage.trials(), results);
    world_.share_value(writes);
    if (!writes) {
        return;
    }
    const std::vector<std::int32_t> owners = move_to_owners(world_, study, state);
    derive_together(world_, study, state, owners, results);
    const bool has_others = saved_.size() > 1;
    PackedSums sums;
    if (has_others || !results.complete || !request_.drops_state) {
        sums = pack_together(world_, state, owners, results.complete);
    }
    world_.on_root([&] {
        write(model, {&results, &state, &sums});
        if (has_others) {
            saved_[model].held = {results, state};
            saved_[model].sums = std::move(sums);
        }
    });
    has_written_ = true;
}

void Saver::write(std::size_t model, const ResultView& current) {
    std::vector<ResultView> views(saved_.size(), current);
    bool is_complete = current.results->complete;
    for (std::size_t other = 0; other < saved_.size(); ++other) {
        if (const auto& held = saved_[other].held; held && other != model) {
            views[other] = {&held->results, &held->state,
                            held->has_state ? &saved_[other].sums : nullptr};
            is_complete = is_complete && held->results.complete;
        }
    }
    for (ResultView& view : views) {
        view.sums = is_complete && request_.drops_state ? nullptr : view.sums;
    }
    if (!is_own_ && !is_complete) {
        output_->keep_earlier();
    }
    output_->replace([&](const auto& path) { write_results(path, views); });
    note_saved(model, *current.results);
}

}  // namespace bvsweep
