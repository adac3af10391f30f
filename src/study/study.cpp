#include "bvsweep/study/study.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "bvsweep/core/text.hpp"
#include "bvsweep/study/limits.hpp"

namespace bvsweep {

namespace {

/// The different values of `value(variant)`, in their order.
template <class Value>
std::string over_variants(const Study& study, Value value) {
    std::set<std::string> seen;
    std::string text;
    for (const Study& substudy : study.substudies()) {
        for (const Study& variant : substudy.variants()) {
            if (const auto [own, is_new] = seen.insert(value(variant)); is_new) {
                text += (seen.size() > 1 ? "," : "") + *own;
            }
        }
    }
    return text;
}

std::string identity_in(const Study& study, const Option& option) {
    const auto own = [&](const Study& variant) {
        return option.identity(variant.settings, option.name);
    };
    return option.makes_an_axis() || option.name == "param"
               ? over_variants(study, own)
               : own(study.substudies().back().variants().back());
}

}  // namespace

std::vector<IndexRange> Study::nested_parts(IndexRange ks) const {
    const std::size_t together = basis == nullptr || basis->nested ? ks.size() : 1;
    std::vector<IndexRange> parts;
    for (std::size_t k = ks.begin; k < ks.end; k += together) {
        parts.push_back({k, k + together});
    }
    return parts;
}

bool Study::has_noise(std::size_t sigma) const {
    return sigmas[sigma] > 0 && to_number(trim(simulation.noise_scale)) != 0.0;
}

std::size_t Study::substudy_of(const Cell& cell) const {
    return grid.index({.further = cell.further}) / substudies().front().grid.size();
}

const Study& Study::variant_of(const Cell& cell) const {
    const std::span<const Study> own = substudies()[substudy_of(cell)].variants();
    return own[cell.further / stages.size() % own.size()];
}

MetricKind Study::metric_of(const Cell& cell) const {
    const std::size_t models = stages.size() * substudies().front().variants().size();
    return metrics[cell.further / models % metrics.size()];
}

double Study::penalty(std::size_t rows, std::size_t lambda) const {
    const double scale = lambda_per_sample ? static_cast<double>(rows) : 1;
    return std::min(scale * lambdas[lambda], limits::lambda);
}

std::vector<std::string> differences(const Study& left, const Study& right) {
    if (left.learner != right.learner) {  // whose options are not each other's
        return {fmt::format("learner is '{}', not '{}'", left.learner->name, right.learner->name)};
    }
    std::vector<std::string> lines;
    for (const Option& option : run_options()) {
        const auto shown = [&](const Study& study) {
            const std::string text = excerpt(study.settings.text(option.name));
            return text.empty() ? "unset" : fmt::format("'{}'", text);
        };
        if (option.identity != identity::none &&
            identity_in(left, option) != identity_in(right, option)) {
            lines.push_back(
                fmt::format("{} is {}, not {}", option.name, shown(left), shown(right)));
        }
    }
    return lines;
}

std::string problem_identity(const Study& study) {
    std::string text = std::to_string(study.seed);
    for (const Option& option : run_options()) {
        const bool describes_data =
            option.group == Option::Group::simulation || option.group == Option::Group::table;
        // The groups count by their fingerprint, and the scheme below.
        constexpr std::array<std::string_view, 4> apart{"sigma", "test-size", "groups", "resample"};
        if (describes_data && std::ranges::count(apart, option.name) == 0) {
            // Defaults are left out, so that a new option changes no earlier study's identity.
            const std::string value = identity_in(study, option);
            if (study.settings.has(option.name) && value != option.identity({}, option.name)) {
                text += fmt::format("\n{} = {}", option.name, value);
            }
        }
    }
    text += over_variants(study, [](const Study& variant) {
        Parameters own = variant.parameters;
        std::erase_if(own, [&](const Parameter& parameter) {
            return !problem_uses(variant.settings, parameter.name);
        });
        return format_parameters(own);
    });
    text += study.classifies() ? "\nmetric = " + identity_in(study, *find_option("metric")) : "";
    return text + (study.is_subsampled() ? "\nhalves" : "");
}

}  // namespace bvsweep
