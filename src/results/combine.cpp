#include "bvsweep/results/combine.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "bvsweep/core/text.hpp"
#include "bvsweep/study/models.hpp"

namespace bvsweep {

namespace {

/// An earlier release may have made other inputs of the same file.
void require_same_reading(const TableRecord& before, const TableRecord& now) {
    if (before.feature_names.empty() || now.feature_names.empty()) {
        return;
    }
    const auto shown = [](const TableRecord& table) {
        return fmt::format("{} with {} ({})", counted(table.training_rows, "training row"),
                           counted(table.feature_names.size(), "feature"),
                           excerpt(fmt::to_string(fmt::join(table.feature_names, ", "))));
    };
    if (before.feature_names != now.feature_names || before.training_rows != now.training_rows) {
        throw InputError(
            fmt::format("its table was read as {}, and is now read as {}; run the "
                        "study again with another --output",
                        shown(before), shown(now)));
    }
}

}  // namespace

void require_same_study(const Results& stored, const Results& other) {
    const Study& study = other.study;
    if (stored.study.resampling && study.resampling) {
        const std::vector<std::string> before = split(stored.provenance.data_checksum, ' ');
        const std::vector<std::string> now = split(other.provenance.data_checksum, ' ');
        for (std::size_t i = 0; i < std::min(before.size(), now.size()); ++i) {
            const auto& file = i == 0 ? study.resampling->file : study.resampling->test_file;
            if (before[i] != now[i]) {
                throw InputError(
                    fmt::format("the data in '{}' has changed: its SHA-256 was {}, and is now {}",
                                file.string(), before[i], now[i]));
            }
        }
    }
    if (const auto lines = differences(stored.study, study); !lines.empty()) {
        throw InputError(fmt::format("it is a different study: {}", fmt::join(lines, "; ")));
    }
    require_same_reading(stored.table, other.table);
}

void require_same_models(std::span<const Results* const> stored,
                         std::span<const Results* const> now) {
    const auto names = [](std::span<const Results* const> models) {
        std::vector<std::string> all;
        for (const Results* const results : models) {
            all.push_back(model_name(results->study.settings));
        }
        return all;
    };
    if (names(stored) != names(now) && stored.size() + now.size() > 2) {
        throw InputError(fmt::format("it is a different study: its models are {}, not {}",
                                     fmt::join(names(stored), ", "), fmt::join(names(now), ", ")));
    }
}

void require_resumable(const Results& stored, const State& state, const Results& wanted) {
    require_same_study(stored, wanted);
    const Study& study = wanted.study;
    if (const Shard own = stored.study.shard; own != study.shard) {
        throw InputError(fmt::format("its --shard is {}/{}, not {}/{}", own.index, own.count,
                                     study.shard.index, study.shard.count));
    }
    if (state.coverage.exceeds(study.trials)) {
        throw InputError(
            fmt::format("it has gone past --trials {}, with {} done; its last run had --trials {}",
                        study.trials, with_commas(stored.trials), stored.study.trials));
    }
    if (study.precision > 0 && state.coverage.shard_blocks.size() > 1) {
        throw InputError("it lacks some shards; finish it without --precision first");
    }
}

void require_same_fingerprints(const Fingerprints& stored, const Fingerprints& now) {
    for (const auto& [name, before] : stored) {
        if (const auto found = now.find(name); found != now.end() && found->second != before) {
            throw InputError(
                fmt::format("its {} was '{}', and is now '{}'", name, before, found->second));
        }
    }
}

void add_instruction_sets(Provenance& provenance, const std::string& added) {
    const std::vector<std::string> names = split(provenance.instruction_set + "+" + added, '+');
    std::set<std::string> distinct(names.begin(), names.end());
    distinct.erase("");
    provenance.instruction_set = fmt::format("{}", fmt::join(distinct, "+"));
}

}  // namespace bvsweep
