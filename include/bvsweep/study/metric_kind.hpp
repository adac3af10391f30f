#pragma once

#include <array>
#include <string_view>

namespace bvsweep {

/// The losses of --metric. `stats/metric.hpp` computes them.
enum class MetricKind { squared, zero_one, brier, kohavi_wolpert, log };

constexpr auto metric_names =
    std::to_array<std::string_view>({"squared", "zero-one", "brier", "kohavi-wolpert", "log"});

}  // namespace bvsweep
