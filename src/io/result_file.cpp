#include "bvsweep/io/result_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <cstring>
#include <iterator>

#include "bvsweep/core/build_info.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/io/migration.hpp"
#include "bvsweep/io/sections.hpp"
#include "bvsweep/results/relevance.hpp"
#include "bvsweep/results/warnings.hpp"
#include "bvsweep/study/models.hpp"
#include "bvsweep/study/python_text.hpp"
#include "bvsweep/study/resolve.hpp"
#include "bvsweep/study/study_file.hpp"

namespace bvsweep {
namespace {

using Texts = std::map<std::string, std::string>;

/// Of the texts that decide what the numbers mean.
std::uint32_t checksum_of(const std::function<std::string(const std::string&)>& text_named) {
    boost::crc_32_type checksum;
    for (const char* const name : {"study", "status", "data_sha256"}) {
        const std::string text = text_named(name);
        checksum.process_bytes(text.data(), text.size());
    }
    return checksum.checksum();
}

std::string as_lines(const std::vector<std::string>& lines) {
    std::string text;
    for (const std::string& line : lines) {
        text += (text.empty() ? "" : "\n") + replace_all(line, "\n", " ");
    }
    return text;
}

std::vector<std::string> lines_of(const std::string& text) {
    return text.empty() ? std::vector<std::string>{} : split(text, '\n');
}

/// A file name, or the name of a column, can be any bytes.
std::string as_utf8(const std::string& text) {
    return boost::locale::conv::utf_to_utf<char>(text);
}

/// What a reader needs to label and rank the cells of any learner.
Texts learner_texts(const Study& study) {
    const auto names = [&](AxisTest is_named) {
        std::string text;
        for (const Axis& axis : study.grid.axes) {
            text += is_named(axis) ? (text.empty() ? "" : " ") + axis.name : "";
        }
        return text;
    };
    Texts texts{{"learner", std::string(study.learner->name)},
                {"name", model_name(study.settings)},
                {"dimensions", names(is_any_axis)},
                {"problem_axes", names(is_problem_axis)},
                {"axes", names([](const Axis& axis) { return !axis.meaning.empty(); })},
                {"simpler_k", study.learner->larger_k_is_simpler ? "larger" : "smaller"}};
    if (study.classifies()) {
        texts["metrics"] = replace_all(lowercase(trim(study.settings.text("metric"))), ",", " ");
    }
    if (study.basis != nullptr) {
        texts["basis"] = lowercase(trim(study.settings.text("basis")));
    }
    if (study.tuning) {
        texts["tune"] = study.settings.text("tune");
        texts["tuned_axes"] = names(is_tuned_axis);
    }
    return texts;
}

/// Equal for two results whose trials pair.
std::string problem_hash(const Results& results) {
    std::string text = problem_identity(results.study) + results.provenance.data_checksum;
    for (const auto& [name, value] : results.provenance.fingerprints) {
        text += name.ends_with("_sha256") ? value : "";
    }
    boost::crc_optimal<64, 0x42F0E1EBA9EA3693> hash;
    hash.process_bytes(text.data(), text.size());
    return fmt::format("{:016x}", hash.checksum());
}

void write_settings(Hdf5File& file, const Settings& settings) {
    file.add_group("settings");
    for (const Option& option : run_options()) {
        if (option.group != Option::Group::control && settings.has(option.name)) {
            file.set_attribute("settings", std::string(option.name),
                               as_utf8(settings.text(option.name)));
        }
    }
}

std::string study_text(const Settings& settings) {
    const std::string remark = why_unrepeatable(settings);
    return (remark.empty() ? "" : "# " + remark + "\n") +
           format_study_file(without_temporary_folders(settings));
}

Texts texts_of(const Results& results) {
    const Study& study = results.study;
    Texts texts{
        {"format", "bvsweep"},
        {"version", std::string(build_info::version())},
        {"study", study_text(study.settings)},
        {"status", results.complete ? "complete" : "partial"},
        {"source", study.resampling ? "table" : "simulation"},
        {"problem", problem_hash(results)},
        {"test_rule", results.test_rule},
        {"warnings", as_lines(word_warnings(study, results.warnings))},
        {"relevant_warnings", as_lines(word_warnings(study, relevant_warnings(results).warnings))},
        {"warning_records", format_warning_records(results.warnings)},
        {"notes", as_lines(results.notes)},
        {"commit", std::string(build_info::commit())},
        {"compiler", std::string(build_info::compiler())},
        {"instruction_set", results.provenance.instruction_set}};
    texts.merge(learner_texts(study));
    for (const auto& [name, value] : results.provenance.fingerprints) {
        texts[name] = value;
        texts["fingerprints"] += (texts["fingerprints"].empty() ? "" : " ") + name;
    }
    Warnings raised;
    std::ranges::copy_if(results.warnings, std::back_inserter(raised), [](const Warning& warning) {
        return warning.kind == Warning::Kind::raised;
    });
    if (!raised.empty()) {
        texts["fit_warnings"] = as_lines(word_warnings(study, raised));
    }
    if (study.resampling) {
        texts["table_notes"] = as_lines(results.table.notes);
        texts["data_sha256"] = results.provenance.data_checksum;
    } else {
        const std::string& truth = study.simulation.truth;
        texts["truth"] =
            truth.empty() ? "beta . x, with beta = " + study.settings.text("beta") : truth;
    }
    if (study.shard.count > 1) {
        texts["shard"] = fmt::format("{}/{}", study.shard.index, study.shard.count);
    }
    for (auto& [name, text] : texts) {
        text = as_utf8(text);
    }
    return texts;
}

class UnknownStudy : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The text has passed the checksums, so a release that knew it has written it.
Study read_study(const Hdf5File& file) {
    try {
        return resolve_study(read_settings(file));
    } catch (const InputError& error) {
        if (version_of(file) < format_version) {
            throw;
        }
        throw UnknownStudy(error.what());
    }
}

StoredResult read_contents(const Hdf5File& file, bool wants_state) {
    const auto text = [&](const std::string& name) {
        return file.text_attribute(name).value_or("");
    };
    const bool has_state = !file.text_attribute("state_dropped");
    if (has_state && checksum_of(text) != read_text_checksum(file)) {
        throw Hdf5Error("its study or status does not match its checksum");
    }
    StoredResult stored;
    Results& results = stored.results;
    results.study = read_study(file);
    results.complete = text("status") == "complete";
    results.test_rule = text("test_rule");
    for (const std::string& line : lines_of(text("warnings"))) {
        results.warnings.push_back({.kind = Warning::Kind::prose, .detail = line});
    }
    results.notes = lines_of(text("notes"));
    results.provenance = {text("instruction_set"),
                          static_cast<std::size_t>(file.number_attribute("ranks")),
                          file.number_attribute("wall_time"),
                          text("data_sha256"),
                          {},
                          version_of(file) < 3
                              ? version_of(file)
                              : static_cast<int>(file.number_attribute("first_format_version"))};
    for (const std::string& name : lines_of(replace_all(text("fingerprints"), " ", "\n"))) {
        results.provenance.fingerprints[name] = text(name);
    }
    if (file.text_attribute("table_notes")) {
        results.table = {static_cast<std::size_t>(file.number_attribute("training_rows")),
                         static_cast<std::size_t>(file.number_attribute("test_rows")),
                         {},
                         lines_of(text("table_notes"))};
    }
    if (results.study.resampling) {
        results.study.resampling->pool = results.table.training_rows;
    }
    if (wants_state) {
        require_current_sums(file, results.study);
    }
    read_datasets(file, results);
    results.trials = static_cast<std::size_t>(file.number_attribute("trials"));
    stored.has_state = has_state;
    if (has_state && read_coverage(file).trials() != results.trials) {
        throw Hdf5Error("its sums do not hold the trials that it claims");
    }
    if (has_state && wants_state) {
        stored.state = read_state(file, results.study);
    }
    return stored;
}

std::vector<StoredResult> read_models(const Hdf5File& file, bool wants_state) {
    std::vector<StoredResult> models;
    const std::optional<std::string> names = file.text_attribute("models");
    if (!names) {
        models.push_back(read_contents(file, wants_state));
        return models;
    }
    for (const std::string& name : split(*names, '\n')) {
        models.push_back(read_contents(Hdf5File(file, "models/" + name), wants_state));
    }
    return models;
}

std::vector<StoredResult> read_result_file(const std::filesystem::path& path, bool wants_state) {
    const std::string name = fmt::format("'{}'", path.string());
    if (access(path.c_str(), R_OK) != 0) {
        throw InputError(fmt::format("cannot read {}: {}", name, std::strerror(errno)));
    }
    std::string refusal = "is not a bvsweep result file";
    try {
        if (std::filesystem::is_regular_file(path) && Hdf5File::has_signature(path)) {
            const Hdf5File file(path, Hdf5File::Mode::read);
            if (file.text_attribute("format") == "bvsweep") {
                const double version = file.number_attribute("format_version");
                if (version <= format_version) {
                    return read_models(file, wants_state);
                }
                refusal = fmt::format(
                    "has format version {}, newer than the {} that this bvsweep "
                    "reads; upgrade bvsweep",
                    version, format_version);
            }
        }
    } catch (const UnknownStudy& error) {
        refusal = fmt::format(
            "seems to be from a newer release; upgrade bvsweep, since this one refuses {}",
            error.what());
    } catch (const OutdatedSums& error) {
        refusal = error.what();
    } catch (const std::runtime_error& error) {
        refusal = fmt::format("is damaged or truncated: {}", error.what());
    }
    throw InputError(fmt::format("{} {}", name, refusal));
}

void write_model(Hdf5File& file, const ResultView& model) {
    const Results& results = *model.results;
    Texts texts = texts_of(results);
    for (const auto& [name, text] : texts) {
        file.set_attribute(".", name, text);
    }
    file.set_attribute(".", "format_version", std::int64_t{format_version});
    file.set_attribute(".", "first_format_version",
                       std::int64_t{results.provenance.first_format_version});
    file.set_attribute(".", "trials", static_cast<std::int64_t>(results.trials));
    file.set_attribute(".", "trials_requested", static_cast<std::int64_t>(results.study.trials));
    file.set_attribute(".", "ranks", static_cast<std::int64_t>(results.provenance.ranks));
    file.set_attribute(".", "wall_time", results.provenance.wall_time);
    if (const auto& table = results.study.resampling) {
        for (const auto& [name, count] : {std::pair("training_rows", results.table.training_rows),
                                          std::pair("test_rows", results.table.test_rows),
                                          std::pair("test_folds", table->folds)}) {
            file.set_attribute(".", name, static_cast<std::int64_t>(count));
        }
    }
    write_settings(file, without_temporary_folders(results.study.settings));
    write_datasets(file, results);
    if (model.sums != nullptr) {
        write_state(file, *model.state, *model.sums,
                    checksum_of([&](const std::string& name) { return texts[name]; }));
    } else {
        file.set_attribute(".", "state_dropped", std::string("yes"));
    }
}

void write_several(Hdf5File& file, std::span<const ResultView> models) {
    std::vector<std::string> names;
    std::vector<Settings> settings;
    bool is_complete = true;
    file.add_group("models");
    for (const ResultView& model : models) {
        settings.push_back(without_temporary_folders(model.results->study.settings));
        names.push_back(as_utf8(model_name(settings.back())));
        is_complete = is_complete && model.results->complete;
        file.add_group("models/" + names.back());
        Hdf5File group(file, "models/" + names.back());
        write_model(group, model);
    }
    const Texts texts{{"format", "bvsweep"},
                      {"version", std::string(build_info::version())},
                      {"models", as_lines(names)},
                      {"study", as_utf8(format_models(settings))},
                      {"status", is_complete ? "complete" : "partial"}};
    for (const auto& [name, text] : texts) {
        file.set_attribute(".", name, text);
    }
    file.set_attribute(".", "format_version", std::int64_t{format_version});
}

}  // namespace

void write_results(const std::filesystem::path& path, std::span<const ResultView> models) {
    Hdf5File file(path, Hdf5File::Mode::create);
    if (models.size() == 1) {
        write_model(file, models.front());
    } else {
        write_several(file, models);
    }
    file.close();
}

std::vector<StoredResult> read_results(const std::filesystem::path& path) {
    return read_result_file(path, true);
}

std::vector<StoredResult> read_without_state(const std::filesystem::path& path) {
    return read_result_file(path, false);
}

std::vector<const Results*> results_in(const std::vector<StoredResult>& models) {
    std::vector<const Results*> all;
    all.reserve(models.size());
    for (const StoredResult& model : models) {
        all.push_back(&model.results);
    }
    return all;
}

}  // namespace bvsweep
