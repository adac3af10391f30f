#pragma once

#include <cstddef>

/// What a study may ask for. docs/options.md lists the same limits.
namespace bvsweep::limits {

constexpr std::size_t axis_values = 100'000;
constexpr std::size_t cells = 2'000'000;
constexpr std::size_t variants = 10'000;       // combinations of the further axes
constexpr std::size_t trials = 1'000'000'000;  // the exact sums have room for this many
constexpr std::size_t samples = 1'000'000'000;
constexpr std::size_t features = 20'000;
constexpr std::size_t inputs = 20'000;
constexpr std::size_t matrix_inputs = 3'000;  // with a file of covariances
constexpr std::size_t points = 10'000;
constexpr std::size_t kept_fits = 1'000'000;
constexpr std::size_t test_size = 10'000'000;
constexpr std::size_t classes = 200;
constexpr std::size_t folds = 1'000;
constexpr std::size_t shards = 100'000;
constexpr std::size_t study_file_bytes = 4'000'000;
constexpr std::size_t table_bytes = 2'000'000'000;
constexpr std::size_t table_values = 100'000'000;
constexpr double lambda = 1e300;
// Of noise and of targets, and no less than its inverse: error bars sum fourth powers.
constexpr double sigma = 1e70;
constexpr double magnitude = 1e100;  // of inputs, targets and features, whose squares are summed

}  // namespace bvsweep::limits
