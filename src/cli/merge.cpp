#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <deque>
#include <set>

#include "bvsweep/cli/arguments.hpp"
#include "bvsweep/cli/merge_inputs.hpp"
#include "bvsweep/cli/summary.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/io/output_file.hpp"
#include "bvsweep/io/result_file.hpp"
#include "bvsweep/results/combine.hpp"

namespace bvsweep {
namespace {

using StoredFile = std::vector<StoredResult>;

StoredFile read_shard(const std::filesystem::path& path) {
    StoredFile shard = read_results(path);
    if (!shard.front().has_state) {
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
void require_no_loss(const std::string& name, const StoredFile& merged) {
    const StoredFile earlier = read_without_state(name);
    try {
        if (is_read_only(name)) {
            throw InputError("it is read-only");
        }
        require_same_models(results_in(earlier), results_in(merged));
        for (std::size_t model = 0; model < merged.size(); ++model) {
            const Results& before = earlier[model].results;
            const Results& now = merged[model].results;
            require_same_study(before, now);
            if (before.trials > now.trials) {
                throw InputError(fmt::format("it holds {}, and the shards only {}",
                                             counted(before.trials, "trial"),
                                             with_commas(now.trials)));
            }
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

/// Derives the results of the joined sums, and returns their gaps.
std::vector<std::string> finish_merge(StoredResult& merged) {
    Results& results = merged.results;
    results.study.shard = {};
    results.study.settings.erase("shard");
    const bool was_precise = results.complete && results.study.precision > 0;
    auto gaps =
        describe_gaps(merged.state.coverage, was_precise ? results.trials : results.study.trials);
    results.complete = gaps.empty();
    merged.state.coverage.join_if_finished(results.study.trials);
    derive_results(merged.state, results);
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

    StoredFile merged = read_shard(files.front());
    for (std::size_t i = 1; i < files.size(); ++i) {
        StoredFile shard = read_shard(files[i]);
        try {
            require_same_models(results_in(merged), results_in(shard));
            for (std::size_t model = 0; model < merged.size(); ++model) {
                absorb(merged[model], shard[model]);
            }
        } catch (const InputError& error) {
            throw InputError(fmt::format("cannot merge '{}' with '{}': {}", files.front().string(),
                                         files[i].string(), error.what()));
        }
    }

    std::set<std::string> gaps;
    for (StoredResult& model : merged) {
        std::ranges::copy(finish_merge(model), std::inserter(gaps, gaps.end()));
    }
    if (updates && output.exists()) {
        require_no_loss(name, merged);
    }
    const bool keeps_sums = !gaps.empty() || !arguments.options.contains("drop-state");
    std::deque<PackedSums> sums;
    std::vector<ResultView> views;
    for (StoredResult& model : merged) {
        views.push_back({&model.results, &model.state,
                         keeps_sums ? &sums.emplace_back(pack_sums(model.state, true)) : nullptr});
    }
    output.replace([&](const auto& path) { write_results(path, views); });

    print_summary(results_in(merged), arguments.options.contains("quiet"));
    if (!gaps.empty()) {
        print_warning(fmt::format("'{}' is partial; {}. Finish those and merge again with --force.",
                                  name, fmt::join(gaps, "; ")));
    }
    return gaps.empty() ? exit_status::done : exit_status::incomplete;
}

}  // namespace bvsweep
