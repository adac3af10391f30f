#include "bvsweep/cli/study_inputs.hpp"

#include <algorithm>
#include <map>

#include "bvsweep/cli/signals.hpp"
#include "bvsweep/problem/python_inputs.hpp"
#include "bvsweep/study/resolve.hpp"
#include "bvsweep/study/values.hpp"

namespace bvsweep {
namespace {

void share_texts(const World& world, std::vector<std::string>& texts) {
    std::size_t count = texts.size();
    world.share_value(count);
    texts.resize(count);
    for (std::string& text : texts) {
        world.share(text);
    }
}

void share_rows(const World& world, TableRows& rows) {
    world.share_value(rows.features);
    world.share_value(rows.folds);
    world.share_value(rows.test_part);
    world.share_value(rows.groups_are_copies);
    world.share(*rows.values);
    for (const auto& list : {rows.groups, rows.order, rows.part_starts}) {
        world.share(*list);
    }
    share_texts(world, rows.class_names);
}

SharedTable load_table(const World& world, const Settings& settings) {
    SharedTable table;
    if (const std::optional<Resampling> resampling = resolve_resampling(settings)) {
        world.on_root([&] {
            std::tie(table.rows, table.facts) =
                load_table_rows(*resampling, settings.parse("seed", parse_seed), [] {
                    if (stop_signalled()) {
                        throw Interrupted();
                    }
                });
        });
        share_rows(world, table.rows);
        share_texts(world, table.facts.estimator_table);
        world.share_value(table.facts.needs_classes);
    }
    return table;
}

std::unique_ptr<Worker> make_worker(const World& world, const Settings& settings,
                                    const std::filesystem::path& study_file) {
    WorkerSetup setup;
    world.on_root([&] { setup = read_worker_setup(settings); });
    world.share(setup.python);
    world.share(setup.objects);
    return std::make_unique<Worker>(settings, std::move(setup), study_file, stop_signalled);
}

/// All ranks ask, since all need their worker later, and then start it side by side.
bool has_classes(const World& world, const ModelInputs& model) {
    bool found = asks_for_classes(model.settings) || model.table->facts.needs_classes;
    const auto is_classifier = chosen_learner(model.settings).is_classifier;
    if (!found && model.settings.has("data") && is_classifier != nullptr) {
        model.worker->choose();
        world.together([&] { found = is_classifier(resolve_study(model.settings)); });
    }
    return found;
}

void count_python_inputs(const World& world, ModelInputs& model) {
    if (model.settings.has("dim") || model.settings.has("data")) {
        return;
    }
    const Study study = resolve_study(model.settings);
    if (const Study& last = study.substudies().back(); !last.simulation.inputs.code.empty()) {
        world.together(
            [&] { model.settings.set("dim", std::to_string(probe_python_inputs(last).size())); });
    }
}

}  // namespace

Study ModelInputs::study() const {
    return resolve_study(settings,
                         settings.has("data") ? std::optional(table->rows.shape()) : std::nullopt);
}

std::vector<ModelInputs> load_inputs(const World& world, const Request& request) {
    // By whether they are read for an estimator, which takes other columns than a built-in learner.
    std::map<bool, std::shared_ptr<SharedTable>> tables;
    std::vector<ModelInputs> models;
    bool classifies = false;
    for (const Settings& settings : request.models) {
        std::shared_ptr<SharedTable>& table = tables[settings.has("estimator")];
        table = table ? table : std::make_shared<SharedTable>(load_table(world, settings));
        request.for_model(models.size(), [&] {
            models.push_back({settings, table, make_worker(world, settings, request.study_file)});
            // Each estimator's worker keeps the columns, so the last model may take them.
            Message& columns = table->facts.estimator_table;
            const bool is_last = models.size() == request.models.size();
            models.back().worker->set_table(is_last ? std::move(columns) : columns);
            count_python_inputs(world, models.back());
            classifies = classifies || has_classes(world, models.back());
        });
    }
    for (std::size_t index = 0; classifies && index < models.size(); ++index) {
        Settings& settings = models[index].settings;
        SharedTable& table = *models[index].table;
        choose_classes(settings);
        if (const auto resampling = resolve_resampling(settings);
            resampling && table.rows.class_names.empty()) {
            world.on_root([&] {
                use_classes(*resampling, settings.parse("seed", parse_seed), table.rows,
                            table.facts);
            });
            share_rows(world, table.rows);
        }
    }
    if (!classifies && world.is_root()) {
        for (const auto& [is_for_estimator, table] : tables) {
            remark_on_codes(table->rows, table->facts);
        }
    }
    return models;
}

}  // namespace bvsweep
