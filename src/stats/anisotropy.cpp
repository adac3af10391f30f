#include <Eigen/Core>
#include <algorithm>
#include <limits>

#include "bvsweep/stats/moments.hpp"

namespace bvsweep {
namespace {

constexpr double unknown_share = std::numeric_limits<double>::quiet_NaN();

/// The sampled trials of one block, a column each. The shorter last block leaves zeros at its end.
Eigen::MatrixXd sampled_block(const CellTotals& totals, IndexRange trials) {
    const std::size_t terms = totals.layout().directions.width;
    Eigen::MatrixXd sample(terms, trials.size());
    double* value = sample.data();
    for (std::size_t trial = trials.begin; trial < trials.end; ++trial) {
        for (std::size_t term = 0; term < terms; ++term) {
            *value++ = totals.body.sample(trial, term) + totals.remainder.sample(trial, term);
        }
    }
    Eigen::Index used = sample.cols();
    while (used > 0 && sample.col(used - 1).isZero(0)) {
        --used;
    }
    return sample.leftCols(used);
}

/// Székely and Rizzo's U-centring gives tr C² without bias from centred columns, whatever their
/// distribution. The entries are small integers, so the products are exact in any order.
double concentration(const Eigen::MatrixXd& sample) {
    const auto count = static_cast<double>(sample.cols());
    const double gram = sample.rows() < sample.cols() ? (sample * sample.transpose()).squaredNorm()
                                                      : (sample.transpose() * sample).squaredNorm();
    const double squares = sample.squaredNorm();
    const double fourths = sample.colwise().squaredNorm().squaredNorm();
    const double trace_of_square =
        (gram - fourths * count / (count - 2) + squares * squares / ((count - 1) * (count - 2))) /
        (count * (count - 3));
    const double square_of_trace =
        (squares * squares - fourths) * count / ((count - 1) * (count - 1) * (count - 1));
    return trace_of_square / square_of_trace;
}

/// The difference within each block of two trials is one independent draw of mean zero.
Anisotropy of_pairs(const CellTotals& totals, const Eigen::VectorXd& direction) {
    const std::size_t pairs = totals.layout().shape.blocking.sample_trials / 2;
    Eigen::MatrixXd sample(direction.size(), pairs);
    Eigen::VectorXd scales(pairs);
    for (Eigen::Index pair = 0; pair < scales.size(); ++pair) {
        const auto block = static_cast<std::size_t>(pair);
        scales[pair] = totals.body.sample_scale(block);
        for (Eigen::Index term = 0; term < sample.rows(); ++term) {
            sample(term, pair) = totals.body.sample(2 * block, static_cast<std::size_t>(term));
        }
    }
    if ((scales.array() > 0).count() < 2) {
        return {unknown_share, unknown_share};
    }
    scales /= scales.maxCoeff();
    // The products of integers are exact in any order; the scales come in afterwards.
    const Eigen::MatrixXd gram =
        (sample.transpose() * sample).cwiseProduct(scales * scales.transpose());
    const double fourths = gram.diagonal().squaredNorm();
    return {(direction.transpose() * sample).transpose().cwiseProduct(scales).squaredNorm() /
                gram.trace(),
            (gram.squaredNorm() - fourths) / (gram.trace() * gram.trace() - fourths)};
}

Anisotropy of_blocks(const CellTotals& totals, const Eigen::VectorXd& direction) {
    const Blocking& blocking = totals.layout().shape.blocking;
    Anisotropy sum{0, 0};
    double weight = 0;
    const std::size_t step = std::min(blocking.block_trials, blocking.sample_trials);
    for (std::size_t first = 0; first < blocking.sample_trials; first += step) {
        const Eigen::MatrixXd sample = sampled_block(totals, {first, first + step});
        if (sample.cols() >= 4) {
            const auto freedom = static_cast<double>(sample.cols() - 1);
            sum.along_bias +=
                freedom * (direction.transpose() * sample).squaredNorm() / sample.squaredNorm();
            sum.concentration += freedom * concentration(sample);
            weight += freedom;
        }
    }
    return weight == 0 ? Anisotropy{unknown_share, unknown_share}
                       : Anisotropy{sum.along_bias / weight, sum.concentration / weight};
}

}  // namespace

Anisotropy estimate_anisotropy(const CellTotals& totals, const std::vector<double>& bias) {
    const CellLayout& layout = totals.layout();
    if (layout.shape.terms == 1) {
        return {};
    }
    const std::size_t width = layout.directions.width;
    Eigen::VectorXd direction = Eigen::VectorXd::Zero(static_cast<Eigen::Index>(width));
    for (std::size_t term = 0; term < bias.size(); ++term) {
        direction[static_cast<Eigen::Index>(term % width)] +=
            layout.directions.folding_sign(term) * bias[term];
    }
    direction.stableNormalize();
    Anisotropy found =
        layout.has_pairs() ? of_pairs(totals, direction) : of_blocks(totals, direction);
    if (std::isnan(found.along_bias)) {
        return {unknown_share, unknown_share};
    }
    // Folding adds about this much to every squared cosine.
    const double even = 1 / static_cast<double>(layout.shape.terms);
    if (const double added = 1 / static_cast<double>(width) - even; added > 0) {
        found = {std::max(found.along_bias - added, even), found.concentration - added};
    }
    found.concentration =
        std::isnan(found.concentration) ? 1 : std::clamp(found.concentration, even, 1.0);
    return found;
}

}  // namespace bvsweep
