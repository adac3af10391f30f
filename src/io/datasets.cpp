#include <algorithm>
#include <array>
#include <set>

#include "bvsweep/core/text.hpp"
#include "bvsweep/io/sections.hpp"
#include "bvsweep/results/declared.hpp"

namespace bvsweep {
namespace {

constexpr std::string_view feature_names_path = "table/features";

Stored stored_as(Declared::Type type) {
    constexpr std::array types{Stored::float64, Stored::float32, Stored::int64, Stored::int8};
    return types.at(static_cast<std::size_t>(type));
}

std::string group_of(std::string_view path) {
    return std::string(path.substr(0, path.rfind('/') + 1));
}

/// The grid's axes and those others that follow from the study. The rest are datasets of their
/// group.
std::optional<Axis> known_axis(const Results& results, const std::string& name) {
    const Study& study = results.study;
    if (name == "class_") {
        return Axis{name, "class", {}, {}, results.class_names};
    }
    if (const auto found = std::ranges::find(study.grid.axes, name, &Axis::name);
        found != study.grid.axes.end()) {
        return *found;
    }
    if (name == "quantile") {
        return Axis{
            name, "probability", {}, {loss_probabilities.begin(), loss_probabilities.end()}};
    }
    return name == "x" || name == "x1" || name == "x2"
               ? std::optional(Axis{name, "input", {}, study.points})
               : std::nullopt;
}

void write_axis(Hdf5File& file, const Results& results, const std::string& group,
                const std::string& name) {
    const std::string path = group + name;
    const std::optional<Axis> axis = known_axis(results, name);
    if (!axis) {
        const std::vector<Declared> axes = declared_axes();
        const Declared& entry = *std::ranges::find(axes, name, &Declared::path);
        file.add_axis(path, results.datasets.at(path), stored_as(entry.type));
        file.set_attribute(path, "long_name", entry.long_name);
        return;
    }
    if (axis->words.empty()) {
        file.add_axis(path, axis->numbers, axis->is_whole ? Stored::int64 : Stored::float64);
    } else {
        file.add_axis(path, axis->words);
    }
    file.set_attribute(path, "long_name",
                       axis->meaning.empty() ? "not used by this learner" : axis->meaning);
}

/// As the CF conventions ask, so that other readers need not know the codes.
void explain_cautions(Hdf5File& file, const std::string& path, const Study& study) {
    constexpr std::array<std::int8_t, 4> codes{0, 1, 2, 3};
    std::string meanings;
    for (const std::string& name : caution_names(study)) {
        meanings += (meanings.empty() ? "" : " ") + replace_all(name, " ", "_");
    }
    file.set_attribute(path, "flag_values", codes);
    file.set_attribute(path, "flag_meanings", meanings);
}

}  // namespace

// Each group has its own axes: xarray opens a group without its parent's.
void write_datasets(Hdf5File& file, const Results& results) {
    std::set<std::string> written{""};
    if (results.study.classifies()) {
        write_axis(file, results, "", "class_");
    }
    for (const Declared& entry : declared_arrays(results.study)) {
        const auto values = results.datasets.find(entry.path);
        if (values == results.datasets.end()) {
            continue;
        }
        const std::string group = group_of(entry.path);
        if (written.insert(group).second) {
            file.add_group(group);
        }
        std::vector<std::string> axes = entry.axis_names(results.study);
        for (std::string& axis : axes) {
            if (written.insert(group + axis).second) {
                write_axis(file, results, group, axis);
            }
            axis.insert(0, group);
        }
        file.add_array(values->first, axes, stored_as(entry.type));
        file.write<double>(values->first, values->second);
        file.set_attribute(values->first, "long_name", entry.long_name);
        if (entry.path.ends_with("caution")) {
            explain_cautions(file, entry.path, results.study);
        }
    }
    if (!results.table.feature_names.empty()) {
        if (!written.contains("table/")) {
            file.add_group("table");
        }
        file.add_axis(std::string(feature_names_path), results.table.feature_names);
        file.set_attribute(std::string(feature_names_path), "long_name",
                           std::string("name of an input"));
    }
}

void read_datasets(const Hdf5File& file, Results& results) {
    const Study& study = results.study;
    Datasets& datasets = results.datasets;
    if (study.classifies()) {
        results.class_names = file.read_labels("class_");
    }
    for (const Declared& entry : declared_arrays(study)) {
        const std::string& path = entry.path;
        const std::string group = group_of(path);
        if (entry.origin != Declared::Origin::required && !file.has(path)) {
            continue;
        }
        std::size_t size = 1;
        for (const std::string& axis : entry.axis_names(study)) {
            const std::optional<Axis> known = known_axis(results, axis);
            if (!known) {
                datasets[group + axis] = file.read<double>(group + axis);
            } else if (known->words.empty() && file.read<double>(group + axis) != known->numbers) {
                throw Hdf5Error("the axis '" + axis + "' does not match the study");
            }
            size *= known ? known->size() : datasets[group + axis].size();
        }
        if (file.size_of(path) != size) {
            throw Hdf5Error("'" + path + "' has the wrong shape");
        }
        datasets[path] = file.read<double>(path);
    }
    if (const std::string path(feature_names_path); file.has(path)) {
        results.table.feature_names = file.read_labels(path);
    }
}

}  // namespace bvsweep
