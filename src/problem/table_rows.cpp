#include "bvsweep/problem/table_rows.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "bvsweep/core/text.hpp"
#include "bvsweep/problem/random.hpp"
#include "bvsweep/study/limits.hpp"
#include "bvsweep/table/table.hpp"

namespace bvsweep {
namespace {

/// Knuth's selection sampling: every set of test rows is equally likely, and rows keep their order.
void hold_out(TableRows& dataset, double fraction, std::uint64_t seed) {
    const std::size_t rows = dataset.training_rows();
    const std::size_t width = dataset.features + 1;
    auto wanted = static_cast<std::size_t>(std::round(fraction * static_cast<double>(rows)));
    if (wanted == 0 || wanted == rows) {
        throw InputError(fmt::format("--test-fraction {} of {} leaves none for {}", fraction,
                                     counted(rows, "row"), wanted == 0 ? "testing" : "training"));
    }
    std::vector<double> draws(rows);
    Random(seed, scalar_math())
        .uniform({.purpose = Purpose::test_split, .count = rows}, draws.data());
    std::size_t kept = 0;
    for (std::size_t row = 0; row < rows; ++row) {
        const double* const values = &dataset.training[row * width];
        if (draws[row] * static_cast<double>(rows - row) < static_cast<double>(wanted)) {
            dataset.test.insert(dataset.test.end(), values, values + width);
            --wanted;
        } else if (kept++ != row) {
            std::copy_n(values, width, &dataset.training[(kept - 1) * width]);
        }
    }
    dataset.training.resize(kept * width);
    dataset.training.shrink_to_fit();
}

}  // namespace

TableRows load_table_rows(const Resampling& request, std::uint64_t seed) {
    TableRows dataset;
    LoadedTables table = load_tables(request);
    dataset.features = table.feature_names.size();
    dataset.training = std::move(table.rows);
    dataset.test = std::move(table.test_rows);
    dataset.checksum = table.checksum;
    dataset.warnings = table.warnings;
    if (request.test_file.empty()) {
        hold_out(dataset, request.test_fraction, seed);
    }
    dataset.summary =
        fmt::format("{}, {}, {}: {}", counted(dataset.training_rows(), "training row"),
                    counted(dataset.test_rows(), "test row"), counted(dataset.features, "feature"),
                    excerpt(fmt::format("{}", fmt::join(table.feature_names, ", "))));
    for (const std::string& note : table.notes) {
        dataset.summary += "\n  " + note;
    }
    return dataset;
}

}  // namespace bvsweep
