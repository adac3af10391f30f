#include "bvsweep/io/migration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <numbers>

#include "bvsweep/core/text.hpp"
#include "bvsweep/study/limits.hpp"
#include "bvsweep/study/study_file.hpp"
#include "bvsweep/table/table.hpp"

namespace bvsweep {
namespace {

constexpr std::ptrdiff_t fields_of_version_1 = 4;
/// Version 2 says here whether it has more sums than version 1.
constexpr std::size_t extras_field = 5;

}  // namespace

int version_of(const Hdf5File& file) {
    return static_cast<int>(file.number_attribute("format_version"));
}

Settings read_settings(const Hdf5File& file) {
    Settings settings = parse_study_file(file.text_attribute("study").value_or(""), "its study");
    if (version_of(file) >= 3) {
        return settings;
    }
    if (lowercase(settings.text("basis")) == "relu") {
        settings.set_default("redraw-features", "false");
    }
    if (settings.has("data") || lowercase(settings.text("learner")) == "network") {
        settings.set_default("standardize", "false");
    }
    if (settings.has("data")) {
        settings.set_default("resample", "bootstrap");
        settings.set_default("groups", "none");
        if (settings.has("basis") && lowercase(settings.text("basis")) == "fourier") {
            settings.set_default("period", fmt::to_string(2 * std::numbers::pi));
        }
    }
    return settings;
}

std::vector<std::int64_t> read_header_fields(const Hdf5File& file) {
    std::vector<std::int64_t> header = file.read<std::int64_t>("state/header");
    if (version_of(file) == 1 && std::ssize(header) > fields_of_version_1) {
        header.insert(header.begin() + fields_of_version_1, 0);  // directions were never folded
    } else if (version_of(file) == 2 && header.size() > extras_field) {
        header.erase(header.begin() + extras_field);
    }
    return header;
}

SumSet read_sum_names(const Hdf5File& file) {
    if (version_of(file) < 3) {
        const bool has_extras =
            version_of(file) == 2 && file.read<std::int64_t>("state/header").at(extras_field) != 0;
        SumSet sums{Sum::train_loss, Sum::error, Sum::points, Sum::coordinates};
        for (const Sum sum : {Sum::error_by_trials, Sum::distances, Sum::error_by_points,
                              Sum::refits, Sum::choices, Sum::diagnostics}) {
            sums.add(sum, has_extras);
        }
        return sums;
    }
    SumSet sums;
    for (const std::string& name : split(file.text_attribute("sums").value_or(""), ' ')) {
        if (const auto* const known = std::ranges::find(sum_names, name);
            known != sum_names.end()) {
            sums.add(static_cast<Sum>(known - sum_names.begin()));
        } else if (!name.empty()) {
            throw Hdf5Error(fmt::format("it has an unknown sum, '{}'", excerpt(name)));
        }
    }
    return sums;
}

std::pair<Warnings, Warnings> read_raised_warnings(const Hdf5File& file, const Study& study) {
    const auto text = [&](const std::string& name) {
        return file.text_attribute(name).value_or("");
    };
    if (version_of(file) >= 3) {
        return {parse_warning_records(text("body_warnings"), study.grid.size()),
                parse_warning_records(text("remainder_warnings"), study.grid.size())};
    }
    Warnings raised;
    for (const std::string& line : split(text("fit_warnings"), '\n')) {  // "TEXT (1,024 times)"
        if (const std::size_t bracket = line.rfind(" ("); bracket != std::string::npos) {
            const std::string count = replace_all(line.substr(bracket + 2), ",", "");
            add_warnings(raised, {{.kind = Warning::Kind::raised,
                                   .count = std::strtoul(count.c_str(), nullptr, 10),
                                   .detail = line.substr(0, bracket)}});
        }
    }
    return {raised, {}};
}

std::string checksum_in_release_1(const Resampling& table) {
    const auto of = [](const auto& file) { return sha256(read_file(file, limits::table_bytes)); };
    return of(table.file) + (table.test_file.empty() ? "" : " " + of(table.test_file));
}

void require_current_sums(const Hdf5File& file, const Study& study) {
    if (version_of(file) < 3 && study.is_subsampled()) {
        throw OutdatedSums(
            "is from release 1, whose subsamples overlap; today's are disjoint halves, so no "
            "trials can be added to it. It can still be shown and analysed. Run the study again "
            "with another --output");
    }
}

}  // namespace bvsweep
