#include "bvsweep/cli/saver.hpp"

#include <fmt/format.h>

#include "bvsweep/cli/arguments.hpp"
#include "bvsweep/cli/commands.hpp"
#include "bvsweep/io/result_file.hpp"
#include "bvsweep/sweep/finishing.hpp"

namespace bvsweep {
namespace {

std::size_t kept_trials(const Results& results) {
    const auto kept = results.datasets.find("fits/trial");
    return kept == results.datasets.end() ? 0 : kept->second.size();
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

void Saver::claim_output(const Request& request) {
    const Resampling table = request.study.resampling.value_or(Resampling{});
    protect_inputs(request.output, {request.study_file, table.file, table.test_file});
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
    saved_trials_ = earlier.trials;
    saved_fits_ = kept_trials(earlier);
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
        output_->replace([&](const auto& path) { write_result(path, results, state, sums); });
        continue_from(results);
    });
    return true;
}

}  // namespace bvsweep
