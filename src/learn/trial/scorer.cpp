#include "bvsweep/learn/trial/scorer.hpp"

#include <cmath>
#include <numeric>

#include "bvsweep/learn/model.hpp"

namespace bvsweep {

void Scorer::set_targets(std::span<const double> targets) {
    truth_ = {as_outputs(targets, classes_, indicators_), targets.size(),
              std::max<std::size_t>(classes_, 1)};
}

Outputs Scorer::coordinates(MetricKind metric, Outputs fit, std::size_t slot) {
    const auto convert = metric_of(metric).coordinates;
    if (convert == nullptr) {
        return fit;
    }
    std::vector<double>& own = coordinates_.at(slot);
    own.resize(std::max(own.size(), fit.outputs * fit.points));
    convert(fit, smoothing_, math_, own.data());
    return {own.data(), fit.points, fit.outputs};
}

std::span<const double> Scorer::losses(MetricKind metric, Outputs coordinates) {
    losses_.resize(truth_.points);
    metric_of(metric).loss(truth_, coordinates, losses_.data());
    return losses_;
}

std::span<const double> Scorer::gaps(MetricKind metric, Outputs first, Outputs second) {
    const auto gap = metric_of(metric).gap;
    if (gap == nullptr) {
        return {};
    }
    gaps_.resize(first.points);
    gap(first, second, gaps_.data());
    return gaps_;
}

double Scorer::total_loss(MetricKind metric, Outputs fit) {
    const std::span<const double> each = losses(metric, coordinates(metric, fit));
    return std::accumulate(each.begin(), each.end(), 0.0);
}

double finite_loss(MetricKind metric, double loss) {
    if (metric == MetricKind::log && !std::isfinite(loss)) {
        throw InputError(
            "the log loss is infinite, since a fit gives no probability to a class "
            "that occurs; give --smoothing, such as 0.01");
    }
    return loss;
}

}  // namespace bvsweep
