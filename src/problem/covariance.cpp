#include "bvsweep/problem/covariance.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "bvsweep/core/text.hpp"
#include "bvsweep/core/vectorised.hpp"
#include "bvsweep/problem/python_inputs.hpp"
#include "bvsweep/study/limits.hpp"
#include "bvsweep/table/decoding.hpp"
#include "bvsweep/table/table.hpp"

namespace bvsweep {
namespace {

/// Points are correlated this many at a time, so that their running sums stay in registers.
constexpr std::size_t points_together = 24;
using RunningSums = std::array<double, points_together>;

/// `values` has `count` points, of which the first `size` are done.
BVSWEEP_VECTORISED void correlate_structured(const Covariance& covariance, double* values,
                                             std::size_t count, std::size_t size) {
    RunningSums carried{};
    const double decay = covariance.decay();
    for (std::size_t input = 0; input < covariance.diagonal().size(); ++input, values += count) {
        const double diagonal = covariance.diagonal()[input];
        const double coupling = covariance.couplings()[input];
        for (std::size_t i = 0; i < size; ++i) {
            const double draw = values[i];
            values[i] = carried[i] + diagonal * draw;
            carried[i] = decay * carried[i] + coupling * draw;
        }
    }
}

BVSWEEP_VECTORISED void correlate_dense(const double* factor, std::size_t dimension, double* values,
                                        std::size_t count, std::size_t size) {
    std::vector<RunningSums> draws(dimension);
    for (std::size_t input = 0; input < dimension; ++input, values += count, factor += dimension) {
        std::copy_n(values, size, draws[input].begin());
        RunningSums sums{};
        for (std::size_t j = 0; j <= input; ++j) {
            for (std::size_t i = 0; i < points_together; ++i) {
                sums[i] += factor[j] * draws[j][i];
            }
        }
        std::copy_n(sums.begin(), size, values);
    }
}

std::string read_matrix_file(const std::filesystem::path& file) {
    try {
        return read_file(file, limits::table_bytes);
    } catch (const InputError& error) {
        throw InputError(std::string(error.what()) +
                         "; give a file, or ar1:RHO, equal:RHO or power:A");
    }
}

}  // namespace

Covariance::Covariance(const CovarianceSpec& spec, std::size_t dimension) : dimension_(dimension) {
    using Kind = CovarianceSpec::Kind;
    if (spec.kind == Kind::file) {
        std::string bytes = read_matrix_file(spec.file);
        checksum_ = sha256(bytes);
        bytes = decode_table(std::move(bytes), "", [] {});
        dense_ = factor_covariance(parse_matrix(as_text(bytes, "it"), dimension), dimension);
        return;
    }
    const double rho = spec.parameter;
    diagonal_.assign(dimension, 1);
    couplings_.assign(dimension, spec.kind == Kind::power ? 0 : rho);
    decay_ = spec.kind == Kind::ar1 ? rho : 1;
    for (std::size_t j = 1; j < dimension; ++j) {
        const auto earlier = static_cast<double>(j);
        if (spec.kind == Kind::power) {
            diagonal_[j] = std::pow(earlier + 1, -spec.parameter / 2);
        } else if (spec.kind == Kind::ar1) {
            diagonal_[j] = std::sqrt((1 - rho) * (1 + rho));
            couplings_[j] = rho * diagonal_[j];
        } else {
            // Given j inputs, the others have the variance (1 + jρ) × rest, and covariances ρ ×
            // rest.
            const double rest = (1 - rho) / (1 + (earlier - 1) * rho);
            const double share = 1 + earlier * rho;
            diagonal_[j] = share > 1e-12 ? std::sqrt(share * rest) : 0;
            couplings_[j] = diagonal_[j] > 0 ? rho * rest / diagonal_[j] : 0;
        }
    }
}

void Covariance::correlate(const Distribution& normal, double* values, std::size_t count) const {
    for (std::size_t first = 0; first < count; first += points_together) {
        const std::size_t size = std::min(points_together, count - first);
        if (is_structured()) {
            correlate_structured(*this, values + first, count, size);
        } else {
            correlate_dense(dense_.data(), dimension_, values + first, count, size);
        }
    }
    if (normal.first != 0 || normal.second != 1) {
        std::transform(values, values + count * dimension_, values,
                       [normal](double value) { return normal.first + normal.second * value; });
    }
}

std::vector<double> Covariance::times(const std::vector<double>& weights) const {
    std::vector<double> product(dimension_);
    double later = 0;
    for (std::size_t j = dimension_; j-- > 0;) {
        if (is_structured()) {
            product[j] = diagonal_[j] * weights[j] + couplings_[j] * later;
            later = weights[j] + decay_ * later;
        } else {
            for (std::size_t row = 0; row <= j; ++row) {
                product[row] += entry(row, j) * weights[j];
            }
        }
    }
    return product;
}

void draw_inputs(const Problem& problem, const Distribution& distribution, std::size_t grid_size,
                 Draws draws, Random& random, double* out) {
    if (const Study& study = problem.study(); !distribution.code.empty()) {
        const bool is_training = distribution == study.simulation.inputs;
        problem.python_inputs().draw(study, is_training ? "inputs" : "test-inputs", grid_size,
                                     draws, out);
        return;
    }
    const Covariance* const covariance = problem.covariance();
    const std::size_t count = draws.count * draws.lanes;
    for (draws.channel = 0; draws.channel < problem.dimension(); ++draws.channel) {
        double* const own = out + draws.channel * count;
        if (covariance == nullptr) {
            random.inputs(distribution, grid_size, draws, own);
        } else {
            random.normal(draws, own);
        }
    }
    if (covariance != nullptr) {
        covariance->correlate(distribution, out, count);
    }
}

}  // namespace bvsweep
