#include "bvsweep/cli/request.hpp"

#include <fmt/format.h>

#include <cmath>

#include "bvsweep/cli/arguments.hpp"
#include "bvsweep/cli/signals.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/io/result_file.hpp"
#include "bvsweep/study/limits.hpp"
#include "bvsweep/study/resolve.hpp"
#include "bvsweep/study/study_file.hpp"
#include "bvsweep/study/values.hpp"

namespace bvsweep {
namespace {

std::string read_study(const std::filesystem::path& path) {
    if (std::error_code unknown; path.extension() != ".ini" && !exists(path, unknown)) {
        throw InputError(fmt::format(
            "'{}' belongs to no option, and there is no study file of that name; write a list "
            "with commas, and a flag alone",
            excerpt(path.string())));
    }
    if (path.extension() == ".h5") {
        throw InputError(fmt::format(
            "'{}' is a result, not a study file; to continue it, give the command that made it "
            "with --resume",
            path.string()));
    }
    return read_file(path, limits::study_file_bytes);
}

Settings gather_settings(const World& world, const Arguments& arguments) {
    if (arguments.files.size() > 1) {
        throw InputError(fmt::format(
            "unexpected word '{}': run takes one study file; separate the values of a list "
            "with commas, and quote a value that has spaces",
            excerpt(arguments.files[1].string())));
    }
    Settings settings;
    if (!arguments.files.empty()) {
        std::string bytes;
        world.on_root([&] { bytes = read_study(arguments.files[0]); });
        world.share(bytes);
        settings = parse_study_file(bytes, arguments.files[0]);
        if (sets_nothing(settings) && world.is_root()) {
            print_warning(
                fmt::format("the study file '{}' sets no option", arguments.files[0].string()));
        }
    }
    for (const auto& [name, value] : arguments.options) {
        settings.set(name, value);
    }
    return settings;
}

/// The defaults have changed since an earlier release began `output`, so the same command would now
/// mean another study. Settings that are not given therefore keep their stored values.
void inherit_earlier_settings(const World& world, const std::filesystem::path& output,
                              Settings& settings) {
    std::string text;
    world.on_root([&] {
        if (std::error_code unknown; exists(output, unknown)) {
            const Results stored = read_without_state(output);
            if (stored.provenance.first_format_version < format_version) {
                text = format_study_file(stored.study.settings);
            }
        }
    });
    world.share(text);
    const Settings stored = parse_study_file(text, output);
    for (const Option& option : run_options()) {
        const bool is_open = option.name == "shard" || option.name == "precision" ||
                             (option.name == "trials" && settings.has("precision"));
        if (stored.has(option.name) && !is_open) {
            settings.set_default(option.name, stored.text(option.name));
        }
    }
}

std::unique_ptr<Worker> make_worker(const World& world, const Request& request) {
    WorkerSetup setup;
    world.on_root([&] { setup = read_worker_setup(request.settings); });
    world.share(setup.python);
    world.share(setup.objects);
    return std::make_unique<Worker>(request.settings, std::move(setup), request.study_file,
                                    stop_signalled);
}

}  // namespace

Request read_request(const World& world, const Words& words) {
    const Arguments arguments = parse_arguments("run", words, run_options());
    Request request;
    Settings& settings = request.settings = gather_settings(world, arguments);
    request.output = "bvsweep.h5";
    if (!arguments.files.empty()) {
        request.study_file = arguments.files[0];
        request.output = request.study_file.filename().replace_extension(".h5");
    }
    if (settings.has("output")) {
        request.output = settings.text("output");
    }
    if (settings.flag("resume")) {
        inherit_earlier_settings(world, request.output, settings);
    }
    request.study = resolve_study(settings);
    request.force = settings.flag("force");
    request.resume = settings.flag("resume");
    request.dry_run = settings.flag("dry-run");
    request.quiet = settings.flag("quiet");
    if (request.force && request.resume) {
        settings.refuse("force", "it contradicts --resume; give one of them");
    }
    request.time_limit =
        settings.has("time-limit") ? settings.parse("time-limit", parse_duration) : HUGE_VAL;
    request.checkpoint_every = settings.parse("checkpoint-every", parse_duration);
    request.worker = make_worker(world, request);
    return request;
}

std::pair<TableRows, TableFacts> load_table(const World& world, Request& request) {
    std::pair<TableRows, TableFacts> loaded;
    if (request.study.resampling) {
        const Poll poll = [] {
            if (stop_signalled()) {
                throw Interrupted();
            }
        };
        world.on_root(
            [&] { loaded = load_table_rows(*request.study.resampling, request.study.seed, poll); });
        TableRows& rows = loaded.first;
        world.share_value(rows.features);
        world.share_value(rows.folds);
        world.share_value(rows.test_part);
        world.share_value(rows.groups_are_copies);
        world.share(*rows.values);
        for (const auto& list : {rows.groups, rows.order, rows.part_starts}) {
            world.share(*list);
        }
        Message parts = std::move(loaded.second.estimator_table);
        std::size_t count = parts.size();
        world.share_value(count);
        parts.resize(count);
        for (std::string& part : parts) {
            world.share(part);
        }
        request.worker->set_table(std::move(parts));
        request.study = resolve_study(request.settings, rows.shape());
    }
    return loaded;
}

}  // namespace bvsweep
