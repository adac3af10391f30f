#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace bvsweep {

/// A reason to doubt a result. `results/warnings.hpp` puts it into words.
struct Warning {
    /// docs/file-format.md says what `count` and `detail` are for each.
    enum class Kind {
        infinite_variance,
        no_standard_error,
        failed_fits,
        unreliable_mean,
        unreliable_error_bars,
        diagnostic,
        tuned_caution,
        few_trials,
        infinite_test_average,
        rare_test_values,
        few_test_points,
        undefined_test_average,
        coarse_inputs,
        repeated_rows,
        raised,
        vector_paths,
        precision_given_up,
        precision_missed,
        precision_floor,
        prose,  ///< as a file has worded it
    };

    Kind kind = Kind::prose;
    std::size_t count = 0;
    std::vector<std::size_t> cells = {};  ///< of the study's grid, ascending
    std::string detail = {};
};

using Warnings = std::vector<Warning>;

/// Adds the counts and unites the cells of like warnings. The result depends on no order.
void add_warnings(Warnings& sum, const Warnings& added);

/// A line for each, with tabs between the kind, the count, the cells as in "0-3,7", and the detail.
std::string format_warning_records(const Warnings& warnings);
/// Throws `std::runtime_error` for any other text, or for a cell that is not below `cells`.
Warnings parse_warning_records(std::string_view text, std::size_t cells);

}  // namespace bvsweep
