#include "bvsweep/learn/network/scaled_data.hpp"

namespace bvsweep {

void ScaledData::load(const FitTask& task, bool standardize) {
    const std::size_t rows = task.training.count;
    const auto scale_of = [&](const double* column) {
        const ColumnMoments moments = column_moments({column, rows});
        return standardize ? ColumnScale{moments.mean(), moments.deviation} : ColumnScale();
    };
    input_scales_.resize(task.training.dimension);
    for (std::size_t input = 0; input < input_scales_.size(); ++input) {
        input_scales_[input] = scale_of(task.training.column(input));
    }
    convert(task.training, inputs_);
    convert(task.points, points_);
    point_count_ = task.points.count;

    target_moments_ = column_moments({task.targets, rows});
    target_scale_ = scale_of(task.targets);
    targets_.resize(rows);
    for (std::size_t row = 0; row < rows; ++row) {
        targets_[row] = target_scale_.to_network(task.targets[row]);
    }
}

void ScaledData::convert(const Inputs& from, std::vector<float>& to) const {
    to.resize(from.count * from.dimension);
    for (std::size_t input = 0; input < from.dimension; ++input) {
        const ColumnScale scale = input_scales_[input];
        const double* const column = from.column(input);
        for (std::size_t row = 0; row < from.count; ++row) {
            to[row * from.dimension + input] = scale.to_network(column[row]);
        }
    }
}

}  // namespace bvsweep
