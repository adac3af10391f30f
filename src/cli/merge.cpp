#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "bvsweep/cli/arguments.hpp"
#include "bvsweep/cli/merge_inputs.hpp"
#include "bvsweep/cli/summary.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/io/output_file.hpp"
#include "bvsweep/io/result_file.hpp"
#include "bvsweep/results/combine.hpp"

namespace bvsweep {
namespace {

StoredResult read_shard(const std::filesystem::path& path) {
    StoredResult shard = read_result(path);
    if (!shard.has_state) {
        throw InputError(
            fmt::format("cannot merge '{}': it was written with --drop-state, so it has no sums",
                        path.string()));
    }
    return shard;
}

void absorb(StoredResult& merged, StoredResult& shard) {
    Results& results = merged.results;
    const Provenance& provenance = shard.results.provenance;
    require_same_study(results, shard.results);
    if (results.study.trials != shard.results.study.trials) {
        throw InputError(fmt::format("it is a different study: trials is {}, not {}",
                                     results.study.trials, shard.results.study.trials));
    }
    require_same_fingerprints(results.provenance.fingerprints, provenance.fingerprints);
    merged.state.take(results.study, shard.state);
    results.provenance.fingerprints.insert(provenance.fingerprints.begin(),
                                           provenance.fingerprints.end());
    if (results.table.training_rows == 0) {
        results.table = shard.results.table;
    }
    results.datasets.merge(shard.results.datasets);  // for the kept fits, which only shard 0 has
    add_instruction_sets(results.provenance, provenance.instruction_set);
    results.provenance.first_format_version =
        std::min(results.provenance.first_format_version, provenance.first_format_version);
    results.provenance.ranks += provenance.ranks;
    results.provenance.wall_time = std::max(results.provenance.wall_time, provenance.wall_time);
}

/// Throws `InputError` unless the file `name` holds the same study, with no more trials.
void require_no_loss(const std::string& name, const Results& merged) {
    const Results earlier = read_without_state(name);
    try {
        if (is_read_only(name)) {
            throw InputError("it is read-only");
        }
        require_same_study(earlier, merged);
        if (earlier.trials > merged.trials) {
            throw InputError(fmt::format("it holds {}, and the shards only {}",
                                         counted(earlier.trials, "trial"),
                                         with_commas(merged.trials)));
        }
    } catch (const InputError& error) {
        throw InputError(fmt::format("--update leaves '{}' as it is: {}", name, error.what()));
    }
}

/// Empty if every shard is there and finished.
std::vector<std::string> describe_gaps(const Coverage& coverage, std::size_t trials) {
    std::vector<std::size_t> missing;
    std::vector<std::size_t> unfinished;
    for (std::size_t shard = 0; shard < coverage.shard_blocks.size(); ++shard) {
        if (!coverage.is_finished(shard, trials)) {
            (coverage.shard_blocks[shard] == Coverage::absent ? missing : unfinished)
                .push_back(shard);
        }
    }
    std::vector<std::string> gaps;
    for (const auto& [word, shards] :
         {std::pair("missing", missing), std::pair("unfinished", unfinished)}) {
        if (!shards.empty()) {
            gaps.push_back(fmt::format("{} shards (of {}): {}", word, coverage.shard_blocks.size(),
                                       list_runs(shards, ", ")));
        }
    }
    return gaps;
}

}  // namespace

int merge_command(const Words& words) {
    const std::array options{
        *find_option("output"),
        *find_option("force"),
        *find_option("quiet"),
        *find_option("drop-state"),
        Option{Option::Group::control, "update", "", "", "", identity::none, ""},
        Option{Option::Group::control, "files-from", "", "FILE", "", identity::none, ""}};
    const Arguments arguments = parse_arguments("merge", words, options);
    const std::vector<std::filesystem::path> files = merge_inputs(arguments);
    if (files.empty() || !arguments.options.contains("output")) {
        throw InputError("merge takes the shards' files and --output FILE");
    }
    const std::string& name = arguments.options.at("output");
    protect_inputs(name, files);
    if (arguments.options.contains("files-from")) {
        protect_inputs(name, {arguments.options.at("files-from")});
    }
    const OutputFile output(name);
    const bool updates = arguments.options.contains("update");
    if (updates && arguments.options.contains("force")) {
        throw InputError("--update contradicts --force; give one of them");
    }
    if (output.exists() && !updates && !arguments.options.contains("force")) {
        throw InputError(fmt::format("--output '{}': it exists; add --force to replace it", name));
    }

    StoredResult merged = read_shard(files.front());
    for (std::size_t i = 1; i < files.size(); ++i) {
        StoredResult shard = read_shard(files[i]);
        try {
            absorb(merged, shard);
        } catch (const InputError& error) {
            throw InputError(fmt::format("cannot merge '{}' with '{}': {}", files.front().string(),
                                         files[i].string(), error.what()));
        }
    }

    Results& results = merged.results;
    results.study.shard = {};
    results.study.settings.erase("shard");
    const bool was_precise = results.complete && results.study.precision > 0;
    const auto gaps =
        describe_gaps(merged.state.coverage, was_precise ? results.trials : results.study.trials);
    results.complete = gaps.empty();
    merged.state.coverage.join_if_finished(results.study.trials);
    derive_results(merged.state, results);
    if (updates && output.exists()) {
        require_no_loss(name, results);
    }
    std::optional<PackedSums> sums;
    if (!results.complete || !arguments.options.contains("drop-state")) {
        sums = pack_sums(merged.state);
    }
    output.replace([&](const auto& path) { write_result(path, results, merged.state, sums); });
    print_summary(results, arguments.options.contains("quiet"));
    if (!results.complete) {
        print_warning(fmt::format("'{}' is partial; {}. Finish those and merge again with --force.",
                                  name, fmt::join(gaps, "; ")));
    }
    return results.complete ? exit_status::done : exit_status::incomplete;
}

}  // namespace bvsweep
