#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <cmath>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/table/leaks.hpp"
#include "bvsweep/table/names.hpp"

namespace bvsweep {
namespace {

/// The step to which each value may have been rounded, to fixed decimals or to significant digits.
std::vector<double> rounding_steps(const std::vector<double>& values) {
    std::vector<int> exponents(values.size(), INT_MIN / 2);
    int most_digits = 1;
    int finest = INT_MAX / 2;
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (values[i] != 0) {
            const std::string text = fmt::format("{:.14e}", std::abs(values[i]));
            const std::size_t mark = text.find('e');
            const auto digits = static_cast<int>(text.find_last_not_of('0', mark - 1));
            exponents[i] = std::stoi(text.substr(mark + 1));
            most_digits = std::max(most_digits, digits);
            finest = std::min(finest, exponents[i] - digits + 1);
        }
    }
    std::vector<double> steps;
    steps.reserve(values.size());
    for (const int exponent : exponents) {
        steps.push_back(std::pow(10.0, std::max(finest, exponent - most_digits + 1)));
    }
    return steps;
}

/// Whether the residuals of x on y are what rounding x, y or both would leave: spread evenly over
/// a step. A real dependence leaves more than that or, between the settings of a dial, less.
bool are_rounding_errors(const std::vector<double>& residuals, const std::vector<double>& x,
                         const std::vector<double>& y, double slope) {
    const std::vector<double> x_steps = rounding_steps(x);
    const std::vector<double> y_steps = rounding_steps(y);
    const auto count = static_cast<double>(x.size());
    double seen = 0;
    double from_x = 0;
    double from_y = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
        seen += residuals[i] * residuals[i];
        from_x += x_steps[i] * x_steps[i] / 12;
        from_y += slope * y_steps[i] * slope * y_steps[i] / 12;
    }
    const double error_of_line = 5 * std::sqrt(seen) / count;
    for (std::size_t i = 0; i < x.size(); ++i) {
        if (std::abs(residuals[i]) >
            (x_steps[i] + std::abs(slope) * y_steps[i]) / 2 + error_of_line) {
            return false;
        }
    }
    return std::ranges::any_of(
        std::initializer_list<double>{from_x, from_y, from_x + from_y},
        [&](double expected) { return seen > expected / 3 && seen < 2 * expected; });
}

bool is_rescaled_target(const Column& feature, const Column& target, const RowNumbers& rows) {
    constexpr std::size_t least_rows = 6;
    const auto for_each_pair = [&](auto visit) {
        for (const std::size_t row : rows) {
            if (!std::isnan(feature.values[row])) {
                visit(feature.values[row], target.values[row]);
            }
        }
    };
    // Welford's updates, in which a constant column has exactly no spread.
    double count = 0;
    double mean_x = 0;
    double mean_y = 0;
    double xx = 0;
    double xy = 0;
    double yy = 0;
    for_each_pair([&](double x, double y) {
        const double dx = x - mean_x;
        const double dy = y - mean_y;
        const double weight = 1 / ++count;
        mean_x += dx * weight;
        mean_y += dy * weight;
        xx += dx * (x - mean_x);
        xy += dx * (y - mean_y);
        yy += dy * (y - mean_y);
    });
    if (count < least_rows || xx == 0 || yy == 0) {
        return false;
    }
    const double slope = xy / yy;
    const double unexplained = 1 - slope * (xy / xx);
    if (!(unexplained >= 1e-10 && unexplained <= 0.01)) {
        return unexplained < 1e-10;  // exact, or as exact as single precision
    }
    std::vector<double> xs;
    std::vector<double> ys;
    std::vector<double> residuals;
    for_each_pair([&](double x, double y) {
        xs.push_back(x);
        ys.push_back(y);
        residuals.push_back(x - mean_x - slope * (y - mean_y));
    });
    return count >= 2 * least_rows && are_rounding_errors(residuals, xs, ys, slope);
}

}  // namespace

void refuse_rescaled_target(const TypedTable& table, const RowNumbers& rows, bool only_warns,
                            Remarks& remarks) {
    std::vector<std::string> names;
    for (const Column& feature : table.features) {
        if (!feature.has_levels() && is_rescaled_target(feature, table.target, rows)) {
            names.push_back(feature.name);
        }
    }
    if (names.empty()) {
        return;
    }
    const std::string cause = fmt::format(
        "the feature {} equals the target but for its unit, origin or rounding, so the fits are "
        "given the answer",
        quoted_list(names, 8));
    if (only_warns || table.features.size() == 1) {
        remarks.warnings.push_back(cause);
        return;
    }
    throw InputError(fmt::format("{}. Give --exclude {}, or list it in --features if it is meant",
                                 cause, as_option_value(names)));
}

}  // namespace bvsweep
