#include "bvsweep/learn/knn/neighbours.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "bvsweep/learn/row_sample.hpp"

namespace bvsweep {
namespace {

/// Queries that are converted and answered in one go. A power of two would crowd the cache's sets.
constexpr std::size_t query_batch = 80;

/// Among so few sites it is quicker to measure the distances to them all than to use a tree.
std::size_t few_sites(std::size_t k, std::size_t dimension) {
    return (128 + 2 * k) * std::clamp<std::size_t>(dimension, 2, 10);
}

/// A k-d tree needs about 2^D rows before it rules any out.
bool is_screened(std::size_t rows, std::size_t k, std::size_t dimension) {
    return dimension >= 8 && rows >= 16 * k + 200 &&
           rows >> std::min<std::size_t>(dimension + 5, 60) == 0;
}

void predict_mean(const FitTask& task, const double* all_targets, std::size_t output,
                  IndexRange cells, const FitOutput& out) {
    const std::span targets(all_targets + output * task.training.count, task.training.count);
    double sum = 0;
    for (const double target : targets) {
        sum += target - targets[0];
    }
    const double mean = targets[0] + sum / static_cast<double>(targets.size());
    double squares = 0;
    for (const double target : targets) {
        squares += (target - mean) * (target - mean);
    }
    for (std::size_t cell = cells.begin; cell < cells.end; ++cell) {
        std::fill_n(out.of(cell) + output * task.points.count, task.points.count, mean);
        if (task.wants_residuals) {
            out.residual_squares[cell] = squares;
        }
    }
}

}  // namespace

Neighbours::Neighbours(const Study& study, std::size_t dimension, const VectorPath& path)
    : study_(&study),
      dimension_(dimension),
      search_(BVSWEEP_OF_PATH(path, make_neighbour_search)()) {}

std::span<const std::size_t> Neighbours::searched(const CellBox& cells, std::size_t rows) const {
    const auto ks = std::span(study_->complexities).subspan(cells.ks.begin, cells.ks.size());
    return {ks.begin(), std::lower_bound(ks.begin(), ks.end(), rows)};
}

FitEffort Neighbours::effort(std::size_t samples, std::size_t points, const CellBox& cells) const {
    const std::span<const std::size_t> ks = searched(cells, samples);
    const std::size_t largest = ks.empty() ? 0 : ks.back();
    const auto k = static_cast<double>(largest);
    const auto rows = static_cast<double>(samples);
    const auto dimension = static_cast<double>(dimension_);
    const auto outputs = static_cast<double>(cells.size());
    // The tree spares less with each input, and nothing past about twenty.
    const auto crowding =
        static_cast<double>(std::size_t{1} << std::min<std::size_t>(dimension_, 30));
    const double measured = std::min(
        rows, static_cast<double>(few_sites(largest, dimension_)) + (8 + k / 4) * crowding);
    const double query = measured * (0.4 + 0.05 * dimension) + outputs +
                         k * static_cast<double>(std::bit_width(largest));
    const double scored =
        rows / as_double(sample_training_rows(*study_, samples, {.count = points}, {}).step);
    const double building = rows * static_cast<double>(std::bit_width(samples)) * (10 + dimension);
    return {.nanoseconds = 500 + building + (scored + static_cast<double>(points)) * query,
            .bytes = rows * (128 + 30 * dimension) + 16 * static_cast<double>(points) +
                     200 * static_cast<double>(std::min(samples, few_sites(largest, dimension_))) +
                     1000 * k + 8 * query_batch * (outputs + dimension)};
}

void Neighbours::fit(const FitTask& task, const FitOutput& out, const Poll& poll) {
    const std::span<const std::size_t> ks = searched(task.cells, task.training.count);
    const double* const targets =
        as_outputs({task.targets, task.training.count}, task.classes, indicators_);
    for (std::size_t output = 0; output < task.outputs(); ++output) {
        predict_mean(task, targets, output, {ks.size(), task.cells.size()}, out);
    }
    if (ks.empty()) {
        return;
    }
    Pacer pacer(poll);
    space_.fit(task.training, study_->standardize);
    const bool screens = is_screened(task.training.count, ks.back(), space_.dimension());
    sites_.build(task, targets, space_,
                 screens ? SIZE_MAX : few_sites(ks.back(), space_.dimension()), pacer);
    search_->load(sites_, screens);
    queries_.resize(query_batch * space_.dimension());
    means_.resize(query_batch * ks.size() * task.outputs());
    predict(task.points, ks, out, pacer);
    if (task.wants_residuals) {
        sum_residuals(task, ks, out.residual_squares, pacer);
    }
}

// A row weighs 1/K in its own prediction, or less if more than K rows have its inputs.
void Neighbours::trace_hats(const FitTask& task, double* out, const Poll& poll) {
    Pacer pacer(poll);
    sites_.outputs = 1;
    sites_.merge_copies(task.training, task.targets, pacer);
    for (std::size_t cell = 0; cell < task.cells.size(); ++cell) {
        const std::size_t k =
            std::min(study_->complexities[task.cells.k(cell)], task.training.count);
        std::size_t weights = 0;
        for (const std::size_t copies : sites_.copies) {
            weights += std::min(copies, k);
        }
        out[cell] = as_double(weights) / as_double(k);
    }
}

/// Lists the points by their boxes, so that consecutive ones have much the same neighbours.
void Neighbours::order_points(const Inputs& points) {
    order_.resize(points.count);
    std::iota(order_.begin(), order_.end(), 0);
    if (sites_.boxes.size() == 1) {
        return;
    }
    std::vector<std::uint32_t> homes(points.count);
    std::vector<std::uint32_t> starts(sites_.size() / Sites::shelf_size + 2);
    for (std::uint32_t point = 0; point < points.count; ++point) {
        homes[point] = sites_.box_of(queries(points, {&point, 1}).values).begin / Sites::shelf_size;
        ++starts[homes[point] + 1];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (std::uint32_t point = 0; point < points.count; ++point) {
        order_[starts[homes[point]]++] = point;
    }
}

Inputs Neighbours::queries(const Inputs& points, std::span<const std::uint32_t> chosen) {
    for (std::size_t axis = 0; axis < space_.dimension(); ++axis) {
        space_.convert(points, axis, chosen.data(), chosen.size(), &queries_[axis * chosen.size()],
                       1);
    }
    return {queries_.data(), chosen.size(), space_.dimension()};
}

void Neighbours::predict(const Inputs& points, std::span<const std::size_t> ks,
                         const FitOutput& out, Pacer& pacer) {
    order_points(points);
    for (std::size_t first = 0; first < points.count; first += query_batch) {
        const std::span chosen(&order_[first], std::min(query_batch, points.count - first));
        const Inputs batch = queries(points, chosen);
        if (sites_.boxes.size() == 1) {
            search_->average(sites_, batch, ks, out.values + first, out.stride, pacer);
            continue;
        }
        const std::size_t outputs = sites_.outputs;
        search_->average(sites_, batch, ks, means_.data(), outputs * query_batch, pacer);
        for (std::size_t list = 0; list < ks.size() * outputs; ++list) {
            double* const values = out.of(list / outputs) + list % outputs * points.count;
            for (std::size_t i = 0; i < chosen.size(); ++i) {
                values[chosen[i]] = means_[list * query_batch + i];
            }
        }
    }
}

/// A row is its own nearest neighbour here, as it is for any other prediction at its inputs.
void Neighbours::sum_residuals(const FitTask& task, std::span<const std::size_t> ks, double* out,
                               Pacer& pacer) {
    const auto [start, step] =
        sample_training_rows(*study_, sites_.size(), task.points, task.random);
    order_.clear();
    for (std::size_t site = start; site < sites_.size(); site += step) {
        order_.push_back(sites_.rows[site]);
    }
    std::fill_n(out, ks.size(), sites_.scatter);
    for (std::size_t first = 0; first < order_.size(); first += query_batch) {
        const std::span chosen(&order_[first], std::min(query_batch, order_.size() - first));
        search_->average(sites_, queries(task.training, chosen), ks, means_.data(), query_batch,
                         pacer);
        for (std::size_t k = 0; k < ks.size(); ++k) {
            double squares = 0;
            for (std::size_t i = 0, site = start + first * step; i < chosen.size();
                 ++i, site += step) {
                const double residual = sites_.targets[site] - means_[k * query_batch + i];
                squares += sites_.copies[site] * residual * residual;
            }
            out[k] += as_double(step) * squares;
        }
    }
}

}  // namespace bvsweep
