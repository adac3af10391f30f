#pragma once

#include <string>
#include <vector>

#include "bvsweep/results/results.hpp"

namespace bvsweep {

/// A short table of a result's cells under its title, or of the best along some axes.
std::string format_cell_table(const Results& results);

/// The same for the tuned results.
std::string format_tuned_table(const Results& results);

/// Some of `cells`, evenly spread, and `wanted` if it is among them; all, if they are few.
std::vector<std::size_t> thin_out(const std::vector<std::size_t>& cells, std::size_t wanted);

/// The loss of a row of a group, as in `total_error`, with as many digits as its error leaves.
std::string format_loss(const Results& results, std::size_t row, const std::string& group = "");

/// Columns flush right, and then the last as it is.
std::string align(const std::vector<std::vector<std::string>>& rows);

/// "12.3 ± 1.4"; the value alone if it has no error.
std::string with_error(double value, double error);

/// The end of a heading, for classes with one metric.
std::string format_metric(const Study& study);

}  // namespace bvsweep
