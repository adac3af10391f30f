#include "bvsweep/cli/request.hpp"

#include <fmt/format.h>

#include <cmath>

#include "bvsweep/cli/arguments.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/io/result_file.hpp"
#include "bvsweep/results/declared.hpp"
#include "bvsweep/study/limits.hpp"
#include "bvsweep/study/models.hpp"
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
    for (const std::string_view ending : {".csv", ".tsv", ".gz", ".xlsx", ".parquet"}) {
        if (path.extension() == ending) {
            throw InputError(
                fmt::format("'{}' is a table, not a study file; give it as --data", path.string()));
        }
    }
    if (path.extension() == ".h5") {
        throw InputError(fmt::format(
            "'{}' is a result, not a study file; to continue it, give the command that made it "
            "with --resume",
            path.string()));
    }
    return read_file(path, limits::study_file_bytes);
}

std::vector<Settings> gather_models(const World& world, const Arguments& arguments) {
    if (arguments.files.size() > 1) {
        throw InputError(fmt::format(
            "unexpected word '{}': run takes one study file; separate the values of a list "
            "with commas, and quote a value that has spaces",
            excerpt(arguments.files[1].string())));
    }
    StudyFile file;
    if (!arguments.files.empty()) {
        std::string bytes;
        world.on_root([&] { bytes = read_study(arguments.files[0]); });
        world.share(bytes);
        file = parse_sections(bytes, arguments.files[0]);
        if (sets_nothing(file.shared) && file.models.empty() && world.is_root()) {
            print_warning(
                fmt::format("the study file '{}' sets no option", arguments.files[0].string()));
        }
    }
    Settings overrides;
    for (const auto& [name, value] : arguments.options) {
        overrides.set(name, value);
    }
    return split_into_models(file, overrides);
}

/// The defaults have changed since an earlier release began `output`, so the same command would now
/// mean another study. Settings that are not given therefore keep their stored values.
void inherit_earlier_settings(const World& world, const std::filesystem::path& output,
                              Settings& settings) {
    std::string text;
    world.on_root([&] {
        if (std::error_code unknown; exists(output, unknown)) {
            const Results stored = read_without_state(output).front().results;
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

}  // namespace

Request read_request(const World& world, const Words& words) {
    const Arguments arguments = parse_arguments("run", words, run_options());
    Request request;
    request.models = gather_models(world, arguments);
    Settings& settings = request.models.front();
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
    if (std::ranges::any_of(request.models, asks_for_classes)) {
        std::ranges::for_each(request.models, choose_classes);
    }
    bool is_shard = false;
    for (std::size_t index = 0; index < request.models.size(); ++index) {
        request.for_model(index, [&] {
            const Study study = resolve_study(request.models[index]);
            require_free_axis_names(study);
            is_shard = study.shard.count > 1;
        });
    }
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
    request.drops_state = settings.flag("drop-state");
    if (request.drops_state && is_shard) {
        settings.refuse("drop-state",
                        "a shard needs its sums to be merged; give --drop-state to merge instead");
    }
    return request;
}

void Request::check_resume(const std::function<void()>& check) const {
    try {
        check();
    } catch (const InputError& error) {
        throw InputError(fmt::format("cannot resume '{}': {}", output.string(), error.what()));
    }
}

void Request::for_model(std::size_t index, const std::function<void()>& step) const {
    const auto named = [&](const std::exception& error) {
        return models.size() == 1
                   ? error.what()
                   : fmt::format("model {}: {}", model_name(models[index]), error.what());
    };
    try {
        step();
    } catch (const InputError& error) {
        throw InputError(named(error));
    } catch (const SharedFailure& error) {
        throw SharedFailure(named(error));
    }
}

}  // namespace bvsweep
