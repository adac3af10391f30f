#include "bvsweep/cli/saver.hpp"

#include <fmt/format.h>

#include "bvsweep/cli/arguments.hpp"
#include "bvsweep/cli/commands.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/io/result_file.hpp"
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
        if (names_file && option.name != "output" && request.settings.has(option.name)) {
            files.emplace_back(request.settings.text(option.name));
        }
    }
    return files;
}

}  // namespace

Saver::Saver(const World& world, const Request& request)
    : world_(world), study_(request.study), drops_state_(request.settings.flag("drop-state")) {
    if (drops_state_ && study_.shard.count > 1) {
        request.settings.refuse(
            "drop-state",
            "a shard needs its sums to be merged; give --drop-state to merge instead");
    }
    world.on_root([&] {
        try {
            claim_output(request);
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
            print_warning(fmt::format(
                "the run failed, so '{}' is left as it was; '{}' holds the run's {}",
                output_->name().string(), failed->string(), counted(saved_trials_, "trial")));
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

void Saver::claim_output(const Request& request) {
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

void Saver::continue_from(const Results& earlier) {
    const bool stays = earlier.complete && earlier.study.trials == study_.trials &&
                       earlier.study.precision == study_.precision && !drops_state_;
    if (!stays && is_read_only(output_->name())) {
        throw InputError(
            fmt::format("cannot resume '{}': it is read-only; make it writable, or resume a copy",
                        output_->name().string()));
    }
    note_saved(earlier);
}

void Saver::note_saved(const Results& results) {
    saved_trials_ = results.trials;
    saved_fits_ = kept_trials(results);
    is_own_ = true;
}

// A resumed run starts with fewer trials than its file if it has to redo a short last block.
bool Saver::is_a_gain(std::size_t trials, const Results& results) const {
    return results.complete || !output_->exists() || trials > saved_trials_ ||
           (is_own_ && trials == saved_trials_ && kept_trials(results) > saved_fits_);
}

bool Saver::save(State& state, Results& results) {
    bool writes = world_.is_root() && is_a_gain(state.coverage.trials(), results);
    world_.share_value(writes);
    if (!writes) {
        return false;
    }
    const std::vector<std::int32_t> owners = move_to_owners(world_, study_, state);
    derive_together(world_, study_, state, owners, results);
    std::optional<PackedSums> sums;
    if (!results.complete || !drops_state_) {
        sums = pack_together(world_, state, owners);
    }
    world_.on_root([&] {
        if (!is_own_ && !results.complete) {
            output_->keep_earlier();
        }
        output_->replace([&](const auto& path) { write_result(path, results, state, sums); });
        note_saved(results);
    });
    return true;
}

}  // namespace bvsweep
