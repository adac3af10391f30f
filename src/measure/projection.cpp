#include "bvsweep/measure/projection.hpp"

#include <fmt/format.h>

#include <Eigen/Core>
#include <Eigen/QR>
#include <algorithm>
#include <cmath>

#include "bvsweep/study/limits.hpp"

namespace bvsweep {
namespace {

/// The target at the heaviest of some middle points. Taking it out keeps the digits of a truth
/// that is far from zero.
double typical_target(const TestPoints& points) {
    const std::size_t middle = points.size / 8 * 4;
    const TestChunk chunk = points.chunk({middle, std::min(points.size, middle + 64)});
    const auto heaviest = std::max_element(chunk.weights.begin(), chunk.weights.end());
    return chunk.targets[static_cast<std::size_t>(heaviest - chunk.weights.begin())];
}

}  // namespace

std::size_t Projection::rows() const {
    if (independent || factor.size() == terms() * (terms() + 1) / 2) {
        return terms();
    }
    std::size_t count = 0;
    for (std::size_t stored = 0; stored < factor.size(); ++count) {
        stored += terms() - count;
    }
    return count;
}

Projection project(const Problem& problem, std::size_t k, const TestPoints& points,
                   const Poll& poll) {
    using Eigen::Index;
    using Column = Eigen::Map<const Eigen::ArrayXd>;

    const auto basis = problem.make_basis(k);
    const std::size_t terms = problem.study().features(k) + 1;
    const auto last = static_cast<Index>(terms);  // the column of the targets
    const std::size_t chunk_size = 4 * std::clamp<std::size_t>(terms / 2, 128, 512);
    const double offset = typical_target(points);

    Eigen::MatrixXd triangle(0, last + 1);
    for (std::size_t first = 0; first < points.size; first += chunk_size) {
        poll();
        const TestChunk chunk = points.chunk({first, std::min(points.size, first + chunk_size)});
        const auto count = static_cast<Index>(chunk.weights.size());
        Eigen::MatrixXd rows(count, last + 1);
        rows.col(0).setOnes();
        basis->evaluate(chunk.inputs.data(), chunk.weights.size(), rows.col(1).data(),
                        scalar_math());
        rows.col(last) = Column(chunk.targets.data(), count) - offset;
        rows.array().colwise() *= Column(chunk.weights.data(), count).sqrt();
        if (!(rows.leftCols(last).array().abs() <= limits::magnitude).all()) {
            problem.study().settings.refuse(
                "complexity",
                fmt::format("the features exceed {}; lower K, or use --basis legendre",
                            limits::magnitude));
        }
        Eigen::MatrixXd stack(triangle.rows() + count, last + 1);
        stack.topRows(triangle.rows()) = triangle;
        stack.bottomRows(count) = rows;
        const Eigen::HouseholderQR<Eigen::Ref<Eigen::MatrixXd>> in_place(stack);
        triangle = stack.topRows(std::min(stack.rows(), last + 1)).triangularView<Eigen::Upper>();
    }
    triangle(0, last) += offset * triangle(0, 0);

    Projection projection;
    projection.target.resize(terms);
    for (Index j = 0; j < std::min(last, triangle.rows()); ++j) {
        const double sign = std::copysign(1.0, triangle(j, j));
        for (Index column = j; column < last; ++column) {
            projection.factor.push_back(sign * triangle(j, column));
        }
        projection.target[static_cast<std::size_t>(j)] = sign * triangle(j, last);
    }
    for (Index j = 0; j < triangle.rows(); ++j) {
        projection.unexplained.push_back(
            triangle.col(last).tail(triangle.rows() - j).squaredNorm());
    }
    projection.unexplained.resize(terms + 1);
    return projection;
}

bool agree(const std::vector<double>& left, const std::vector<double>& right) {
    return std::equal(left.begin(), left.end(), right.begin(), right.end(), [](double x, double y) {
        return std::abs(x - y) <= 1e-9 * std::max(1.0, std::abs(x));
    });
}

bool agree(const Projection& left, const Projection& right) {
    // Older files hold R's rows of zeros too.
    const auto padded = [&](std::vector<double> factor) {
        factor.resize(std::max(left.factor.size(), right.factor.size()));
        return factor;
    };
    return left.independent == right.independent &&
           agree(padded(left.factor), padded(right.factor)) && agree(left.target, right.target) &&
           agree(left.unexplained, right.unexplained);
}

void Projection::to_coordinates(std::span<const double> coefficients, std::span<double> out) const {
    const std::size_t count = coefficients.size();
    const auto product_from = [&](std::size_t j, const double* entries) {
        using Vector = Eigen::Map<const Eigen::VectorXd>;
        const auto length = static_cast<Eigen::Index>(count - j);
        return Vector(entries + j, length).dot(Vector(&coefficients[j], length));
    };
    out[0] = product_from(0, factor.data());
    const std::size_t stored = std::min(count, rows());
    for (std::size_t j = 1; j < stored; ++j) {
        out[j] = independent ? factor[terms() + j] * coefficients[j] : product_from(j, row(j));
    }
    if (independent) {
        add_couplings(coefficients.data(), count, out.data());
    }
    std::ranges::fill(out.subspan(stored), 0.0);
}

}  // namespace bvsweep
