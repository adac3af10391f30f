#include "bvsweep/study/models.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "bvsweep/core/text.hpp"
#include "bvsweep/study/parameters.hpp"
#include "bvsweep/study/python_text.hpp"
#include "bvsweep/study/resolve.hpp"

namespace bvsweep {
namespace {

constexpr std::size_t most_models = 200;
constexpr std::size_t longest_name = 100;

/// Models are compared on the same draws, and are written to one file.
bool is_common_to_all(const Option& option) {
    return option.group == Option::Group::simulation || option.group == Option::Group::table ||
           option.group == Option::Group::control || option.name == "seed" ||
           option.name == "shard" || option.name == "metric";
}

/// The name becomes that of an HDF5 group, which netCDF must accept too.
void check_name(const Settings& settings) {
    const std::string name = model_name(settings);
    const auto is_barred = [](unsigned char letter) {
        return letter == '/' || std::iscntrl(letter) != 0;
    };
    if (name.empty() || !is_word_letter(name.front()) || std::ranges::any_of(name, is_barred) ||
        name.size() > longest_name) {
        settings.refuse("name", fmt::format("a name starts with a letter or a digit, has no '/', "
                                            "and is at most {} bytes long",
                                            longest_name));
    }
}

std::vector<Settings> own_settings(const StudyFile& file, const Settings& shared,
                                   const Settings& overrides) {
    if (!file.models.empty()) {
        for (const std::string_view option : {"learner", "name"}) {
            if (overrides.has(option)) {
                overrides.refuse(option, "the study file has [model] sections; set it there");
            }
        }
        return file.models;
    }
    std::vector<Settings> models;
    for (const std::string& learner : split(shared.text("learner"), ',')) {
        models.emplace_back().set("learner", learner);
    }
    if (models.size() > 1 && shared.has("name")) {
        shared.refuse("name", "there are several learners; name each in a [model NAME] section");
    }
    return models;
}

/// Whether a model would take a shared option. A learner's own include the one that implies it.
bool uses(const Settings& model, const Settings& shared, const Option& option) {
    Settings probe = model;
    for (const Option& other : run_options()) {
        const bool chooses_learner = other.name == "learner" || other.name == "estimator";
        if (chooses_learner ? !model.has("learner") && !model.has("estimator")
                            : is_common_to_all(other)) {
            probe.take(shared, other.name);
        }
    }
    const LearnerKind& kind = chosen_learner(probe);
    if (option.name == "python" || option.name == "python-objects") {
        return shared.has("data") || !options_in_python(probe).empty();
    }
    return option.name == "learner" ? !model.has("estimator") : takes(kind, option);
}

/// Gives each model those of the shared parameters that it uses, unless it has its own.
void share_parameters(const Settings& shared, bool overrides, std::vector<Settings>& models) {
    for (const Parameter& parameter : parameters_of(shared)) {
        bool is_used = false;
        for (Settings& model : models) {
            Parameters own = parameters_of(model);
            const auto same = std::ranges::find(own, parameter.name, &Parameter::name);
            if ((problem_uses(model, parameter.name) ||
                 mentions(model.text("estimator"), parameter.name)) &&
                (same == own.end() || overrides)) {
                (same == own.end() ? own.emplace_back() : *same) = parameter;
                model.set("param", format_parameters(own));
                is_used = true;
            }
        }
        if (!is_used) {
            shared.refuse("param", fmt::format("none of the models uses {}", parameter.name));
        }
    }
}

}  // namespace

std::vector<Settings> split_into_models(const StudyFile& file, const Settings& overrides) {
    Settings shared = file.shared;
    for (const Option& option : run_options()) {
        shared.take(overrides, option.name);
    }
    const std::vector<Settings> own = own_settings(file, shared, overrides);
    if (file.models.empty() && own.size() == 1) {
        check_name(shared);
        return {shared};
    }
    if (own.size() > most_models) {
        throw InputError(fmt::format("the study has {}, above the limit of {}",
                                     counted(own.size(), "model"), most_models));
    }
    std::vector<Settings> models = own;
    for (const Option& option : run_options()) {
        bool is_used = option.name == "learner" && file.models.empty();  // as their list
        if (option.name == "param") {
            continue;
        }
        for (std::size_t i = 0; i < models.size(); ++i) {
            if (own[i].has(option.name) && is_common_to_all(option)) {
                own[i].refuse(option.name, "all models share it; move it above the first [model]");
            }
            if (shared.has(option.name) && uses(own[i], shared, option)) {
                if (!own[i].has(option.name) ||
                    (overrides.has(option.name) && option.name != "learner")) {
                    models[i].take(shared, option.name);
                    is_used = true;
                }
            }
        }
        if (shared.asks_for(option) && !is_used) {
            shared.refuse(
                option.name,
                "none of the models uses it, as it does not apply to them or they set their own");
        }
    }
    for (const Settings& model : own) {
        for (const Parameter& parameter : parameters_of(model)) {
            if (problem_uses(shared, parameter.name)) {
                model.refuse("param", "it changes the data; move it above the first [model]");
            }
        }
    }
    share_parameters(shared, overrides.has("param"), models);

    std::set<std::string> names;
    for (const Settings& model : models) {
        check_name(model);
        if (!names.insert(model_name(model)).second) {
            throw InputError(
                fmt::format("two models are called '{}'; give each a [model NAME] "
                            "section of a study file, with a name of its own",
                            excerpt(model_name(model))));
        }
    }
    return models;
}

std::string model_name(const Settings& settings) {
    if (settings.has("name")) {
        return std::string(trim(settings.text("name")));
    }
    // The last word before the arguments, as in sklearn.svm.SVR(C=1), or the first of a stand-in
    // for an object, as in <SVR, 1a2b>.
    const std::string code = settings.text("estimator");
    const auto head =
        std::string_view(code).substr(0, code.find(code.starts_with('<') ? ',' : '('));
    const auto last = std::find_if(head.rbegin(), head.rend(), is_word_letter);
    const std::string word(std::find_if_not(last, head.rend(), is_word_letter).base(), last.base());
    return word.empty() ? std::string(chosen_learner(settings).name) : word.substr(0, longest_name);
}

std::string format_models(std::span<const Settings> models) {
    if (models.size() == 1) {
        return format_study_file(models.front());
    }
    const auto part = [](const Settings& model, bool is_common) {
        Settings kept;
        for (const Option& option : run_options()) {
            if (is_common_to_all(option) == is_common && option.name != "name") {
                kept.take(model, option.name);
            }
        }
        Parameters parameters = parameters_of(model);
        std::erase_if(parameters, [&](const Parameter& parameter) {
            return problem_uses(model, parameter.name) != is_common;
        });
        kept.erase("param");
        if (!parameters.empty()) {
            kept.set("param", format_parameters(parameters));
        }
        return format_study_file(kept);
    };
    std::string text = part(models.front(), true);
    for (const Settings& model : models) {
        text += fmt::format("\n[model {}]\n{}", model_name(model), part(model, false));
    }
    return text;
}

}  // namespace bvsweep
