#include "bvsweep/learn/linear/lasso/working_set.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "bvsweep/core/vectorised.hpp"
#include "bvsweep/learn/dense/algebra.hpp"

namespace bvsweep {
namespace {

BVSWEEP_VECTORISED void subtract_multiple(std::span<double> from, double factor,
                                          const double* column) {
    for (double& value : from) {
        value -= factor * *column++;
    }
}

}  // namespace

void WorkingSet::clear() {
    unknowns_.clear();
    is_working_.assign(design_.form().unknowns(), 0);
}

bool WorkingSet::pays(const LassoSolution& from, double bound) const {
    if (std::min(from.count, design_.form().rows()) < 256) {
        return false;
    }
    std::size_t breaking = 0;
    for (std::size_t j = 0; j < from.count; ++j) {
        breaking += from.weights[j] == 0 && std::abs(from.gradients[j]) > bound ? 1 : 0;
    }
    return breaking >= 64;
}

std::optional<double> WorkingSet::leap(LassoSolution& solution, Penalty penalty, Pacer& pacer) {
    constexpr int most_systems = 6;
    guess_ = solution;
    guess_.penalty = penalty;
    bool has_grown = admit(pacer);
    for (int systems = 0; systems < most_systems;) {
        descend(pacer);
        const bool is_exact = !has_grown || unknowns_.size() == guess_.count;
        if (is_exact && !solve_exactly(pacer)) {
            break;
        }
        const double squares = measure_gradients(pacer);
        if (is_exact && is_sole_minimum()) {
            solution = guess_;
            return squares;
        }
        systems += is_exact ? 1 : 0;
        has_grown = admit(pacer);
    }
    return std::nullopt;
}

/// A gradient this close to the bound may be a tie.
double WorkingSet::margin(std::size_t unknown) const {
    return 1e-10 * design_.length(unknown) * design_.target_length();
}

/// Takes in the members, and the worst of those that break the bound. Returns whether any were new.
bool WorkingSet::admit(Pacer& pacer) {
    std::vector<std::pair<double, std::size_t>> waiting;
    std::size_t members = 0;
    for (std::size_t j = 0; j < guess_.count; ++j) {
        const double excess = std::abs(guess_.gradients[j]) - guess_.penalty.bound;
        const bool is_member = guess_.weights[j] != 0;
        members += is_member ? 1 : 0;
        if (is_working_[j] == 0 && (is_member || excess > margin(j))) {
            waiting.emplace_back(is_member ? -HUGE_VAL : -excess / design_.length(j), j);
        }
    }
    std::sort(waiting.begin(), waiting.end());
    waiting.resize(std::min(waiting.size(), members + 64));
    std::vector<std::size_t> newcomers(waiting.size());
    std::ranges::transform(waiting, newcomers.begin(), [](const auto& own) { return own.second; });
    extend(newcomers, pacer);
    return !newcomers.empty();
}

void WorkingSet::extend(std::span<const std::size_t> newcomers, Pacer& pacer) {
    const std::size_t old = unknowns_.size();
    for (const std::size_t j : newcomers) {
        unknowns_.push_back(j);
        is_working_[j] = 1;
    }
    const std::size_t size = unknowns_.size();
    if (size > gram_.all().count) {
        const std::size_t capacity = std::min(size + size / 2, guess_.count);
        Columns larger;
        larger.assign(capacity, capacity);
        for (std::size_t c = 0; c < old; ++c) {
            std::copy_n(gram_[c], old, larger[c]);
        }
        gram_ = std::move(larger);
    }
    std::vector<const double*> columns;
    for (const std::size_t j : unknowns_) {
        columns.push_back(design_.form().matrix()[j]);
    }
    // So many newcomers stay in cache while the other columns pass by.
    constexpr std::size_t together = 32;
    constexpr std::size_t width = LassoKernels::cross_width;
    const std::size_t rows = design_.form().rows();
    for (std::size_t first = old; first < size; first += together) {
        const std::size_t end = std::min(size, first + together);
        for (std::size_t c = 0; c < end; c += width) {
            std::array<const double*, width> vectors{};
            std::array<double*, width> outs{};
            for (std::size_t at = 0; at < width; ++at) {
                vectors.at(at) = columns[std::min(c + at, end - 1)];
                outs.at(at) = gram_[std::min(c + at, end - 1)] + first;
            }
            design_.kernels().cross({{&columns[first], end - first}, rows}, vectors.data(),
                                    outs.data());
            pacer.advance(together * rows / 4);
        }
        for (std::size_t c = 0; c < first; ++c) {
            for (std::size_t i = first; i < end; ++i) {
                gram_[i][c] = gram_[c][i];
            }
        }
    }
}

/// Until the signs have held for a few sweeps, or those cost as much as `solve_exactly`.
void WorkingSet::descend(Pacer& pacer) {
    const std::size_t size = unknowns_.size();
    std::vector<double> gradients;
    for (const std::size_t j : unknowns_) {
        gradients.push_back(guess_.gradients[j]);
    }
    for (std::size_t sweep = 0, calm = 0; calm < 3 && sweep < 10 + size / 20; ++sweep, ++calm) {
        for (std::size_t i = 0; i < size; ++i) {
            double& weight = guess_.weights[unknowns_[i]];
            const double square = gram_[i][i];
            const double best =
                soft_threshold(gradients[i] + square * weight, guess_.penalty.bound) /
                (square + guess_.penalty.ridge);
            if (best != weight) {
                subtract_multiple(gradients, best - weight, gram_[i]);
                calm = best * weight > 0 ? calm : 0;
                weight = best;
            }
        }
        pacer.advance(size * size / 4);
    }
}

/// For the weights that are not zero, with their signs; one that changes its sign becomes zero.
/// Fails if their columns are nearly dependent.
bool WorkingSet::solve_exactly(Pacer& pacer) {
    std::vector<std::size_t> places;
    for (std::size_t i = 0; i < unknowns_.size(); ++i) {
        places.insert(places.end(), guess_.weights[unknowns_[i]] != 0 ? 1 : 0, i);
    }
    const std::size_t size = places.size();
    factor_.assign(size, size);
    side_.assign(size, 2);
    for (std::size_t c = 0; c < size; ++c) {
        for (std::size_t r = c; r < size; ++r) {
            factor_[c][r] = gram_[places[c]][places[r]];
        }
        factor_[c][c] += guess_.penalty.ridge;
        const std::size_t j = unknowns_[places[c]];
        side_[0][c] =
            design_.correlations()[j] - std::copysign(guess_.penalty.bound, guess_.weights[j]);
        side_[1][c] = design_.length(j) * std::sin(as_double(c * c + 1));  // no special direction
    }
    BVSWEEP_OF_PATH(path_, factor_cholesky)(factor_.all(), pacer);
    BVSWEEP_OF_PATH(path_, solve_cholesky)(factor_.all(), side_[0]);
    BVSWEEP_OF_PATH(path_, solve_cholesky)(factor_.all(), side_[1]);
    for (std::size_t c = 0; c < size; ++c) {
        const std::size_t j = unknowns_[places[c]];
        if (!(std::abs(side_[1][c]) * design_.length(j) < 1e4)) {  // about the condition number
            return false;
        }
        guess_.weights[j] = side_[0][c] * guess_.weights[j] > 0 ? side_[0][c] : 0;
    }
    return true;
}

/// From the columns themselves. Returns the RSS.
double WorkingSet::measure_gradients(Pacer& pacer) {
    const PlainForm& form = design_.form();
    std::vector<const double*> columns{form.targets()};
    std::vector<double> weights{1};
    for (const std::size_t j : unknowns_) {
        if (guess_.weights[j] != 0) {
            columns.push_back(form.matrix()[j]);
            weights.push_back(-guess_.weights[j]);
        }
    }
    residuals_.assign(form.rows(), 1);
    double* const residuals = residuals_[0];
    design_.kernels().combine({columns, form.rows()}, weights.data(), residuals);
    design_.kernels().dots(design_.columns(guess_.count), residuals, guess_.gradients.data());
    pacer.advance(form.rows() * guess_.count);
    return std::inner_product(residuals, residuals + form.rows(), residuals, 0.0);
}

bool WorkingSet::is_sole_minimum() const {
    const auto [bound, ridge] = guess_.penalty;
    for (std::size_t j = 0; j < guess_.count; ++j) {
        const double weight = guess_.weights[j];
        const double gradient = guess_.gradients[j];
        const double length = design_.length(j);
        const bool is_clear =
            weight == 0 ? std::isinf(length) || std::abs(gradient) < bound - margin(j)
                        : std::abs(gradient - ridge * weight - std::copysign(bound, weight)) <
                                  margin(j) / 100 &&
                              std::abs(weight) * length * length > margin(j);
        if (!is_clear) {
            return false;
        }
    }
    return true;
}

}  // namespace bvsweep
