#include "bvsweep/learn/softmax.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "bvsweep/core/vectorised.hpp"

namespace bvsweep {
namespace {

constexpr double lowest_log = -690;

}  // namespace

void Softmax::load(const FitTask& task) {
    const std::span targets(task.targets, task.training.count);
    counts_.assign(task.classes, 0);
    for (const double target : targets) {
        ++counts_[static_cast<std::size_t>(target)];
    }
    present_.clear();
    absent_.clear();
    std::vector<std::size_t> positions;
    for (std::size_t c = 0; c < task.classes; ++c) {
        positions.push_back(present_.size());
        (counts_[c] > 0 ? present_ : absent_).push_back(c);
    }
    std::erase(counts_, 0);
    labels_.clear();
    indicators_.assign(targets.size(), scores());
    for (std::size_t row = 0; row < targets.size(); ++row) {
        labels_.push_back(positions[static_cast<std::size_t>(targets[row])]);
        if (scores() > 1 || labels_[row] == 1) {
            indicators_[scores() > 1 ? labels_[row] : 0][row] = 1;
        }
    }
}

BVSWEEP_VECTORISED void Softmax::write_pair(const double* scores, std::size_t points, double* first,
                                            double* second) const {
    for (std::size_t i = 0; i < points; ++i) {
        second[i] = std::max(std::min(scores[i], -lowest_log), lowest_log);
    }
    math_.exp(second, second, points);
    for (std::size_t i = 0; i < points; ++i) {
        first[i] = 1 / (1 + second[i]);
        second[i] *= first[i];
    }
}

void Softmax::write(MatrixView scores, double* out, std::size_t stride) {
    const std::size_t points = scores.rows;
    for (const std::size_t c : absent_) {
        std::fill_n(out + c * stride, points, 0.0);
    }
    if (scores.count == 1) {
        write_pair(scores[0], points, out + present_[0] * stride, out + present_[1] * stride);
        return;
    }
    const auto combine = [&](const double* left, double* result, auto operation) {
        std::transform(left, left + points, totals_.begin(), result, operation);
    };
    totals_.assign(points, -HUGE_VAL);
    for (std::size_t s = 0; s < scores.count; ++s) {
        combine(scores[s], totals_.data(), [](double a, double b) { return std::max(a, b); });
    }
    for (std::size_t s = 0; s < scores.count; ++s) {
        double* const own = out + present_[s] * stride;
        combine(scores[s], own,
                [](double score, double most) { return std::max(score - most, lowest_log); });
        math_.exp(own, own, points);
    }
    totals_.assign(points, 0);
    for (const std::size_t c : present_) {
        combine(out + c * stride, totals_.data(), std::plus<>());
    }
    for (const std::size_t c : present_) {
        combine(out + c * stride, out + c * stride, std::divides<>());
    }
}

}  // namespace bvsweep
