#pragma once

namespace bvsweep {

/// How far a cell's numbers can be trusted. The values are those of the `caution` dataset.
enum class Caution { none = 0, error_bar = 1, mean = 2, failed_fits = 3 };

/// A cell whose error bar alone is in doubt still has a good mean, and competes.
constexpr bool competes(double caution) {
    return caution <= static_cast<double>(Caution::error_bar);
}

}  // namespace bvsweep
