#pragma once

#include <vector>

#include "bvsweep/learn/dense/scaler.hpp"
#include "bvsweep/learn/network/trainer.hpp"

namespace bvsweep {

/// The map from a column's own units to those in which a network is trained.
struct ColumnScale {
    double centre = 0;
    double spread = 1;  ///< 0 for a constant column, of which a network sees and says nothing

    [[nodiscard]] float to_network(double value) const {
        return spread > 0 ? static_cast<float>((value - centre) / spread) : 0;
    }
    [[nodiscard]] double from_network(double value) const { return centre + spread * value; }
};

/// A task's training set and test points, as a network sees them.
class ScaledData {
public:
    /// To standardise is to centre each column and give it unit variance, unless it is constant.
    void load(const FitTask& task, bool standardize);
    /// After that, for classes.
    void use_labels(std::span<const std::size_t> labels) {
        targets_.assign(labels.begin(), labels.end());
    }

    [[nodiscard]] NetworkRows training() const {
        return {inputs_.data(), targets_.data(), targets_.size()};
    }
    [[nodiscard]] NetworkRows points() const { return {points_.data(), nullptr, point_count_}; }
    [[nodiscard]] const ColumnScale& target_scale() const { return target_scale_; }
    /// In the target's own units.
    [[nodiscard]] const ColumnMoments& target_moments() const { return target_moments_; }

private:
    void convert(const Inputs& from, std::vector<float>& to) const;

    std::vector<ColumnScale> input_scales_;
    ColumnScale target_scale_;
    ColumnMoments target_moments_;
    std::vector<float> inputs_;
    std::vector<float> targets_;
    std::vector<float> points_;
    std::size_t point_count_ = 0;
};

}  // namespace bvsweep
