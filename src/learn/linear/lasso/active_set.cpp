#include "bvsweep/learn/linear/lasso/active_set.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace bvsweep {
namespace {

double inner(const double* left, const double* right, std::size_t count) {
    return std::inner_product(left, left + count, right, 0.0);
}

}  // namespace

void ActiveSet::clear(double ridge) {
    ridge_ = ridge;
    is_delicate_ = false;
    members_.clear();
    columns_.clear();
    products_.clear();
    residuals_.resize(padded(design_.form().rows()));
    for (auto* values : {&side_, &halfway_, &projection_, &correction_}) {
        values->assign(factor_.size(), 0.0);
    }
}

void ActiveSet::make_room() {
    if (size() < factor_.size()) {
        return;
    }
    const std::size_t capacity = padded(size() + size() / 4 + 8);
    Columns larger;
    larger.assign(capacity, capacity);
    factor_.resize(capacity);
    for (std::size_t c = 0; c < capacity; ++c) {
        if (c < size()) {
            std::copy_n(storage_[c], size(), larger[c]);
        }
        factor_[c] = larger[c];
    }
    storage_ = std::move(larger);
    for (auto* values : {&side_, &halfway_, &projection_, &correction_}) {
        values->resize(capacity);
    }
}

double ActiveSet::solve(const double* side, double* out) {
    design_.count_work(2 * size() * size());
    design_.kernels().dots(factor(), side, halfway_.data());
    design_.kernels().combine(factor(), halfway_.data(), out);
    return inner(halfway_.data(), halfway_.data(), size());
}

std::span<const double> ActiveSet::residuals(const double* target, const double* weights) {
    const std::size_t rows = design_.form().rows();
    design_.count_work(2 * rows * size());
    design_.kernels().combine(columns(), weights, residuals_.data());
    std::transform(target, target + padded(rows), residuals_.begin(), residuals_.begin(),
                   std::minus());
    std::fill(residuals_.begin() + static_cast<std::ptrdiff_t>(rows), residuals_.end(), 0.0);
    return std::span(residuals_).first(rows);
}

void ActiveSet::refine(const double* target, const double* pull, double* weights) {
    for (int pass = 0; pass < 2; ++pass) {
        design_.kernels().dots(columns(), residuals(target, weights).data(), side_.data());
        for (std::size_t i = 0; i < size(); ++i) {
            side_[i] -= ridge_ * weights[i] + (pull != nullptr ? pull[i] : 0);
        }
        solve(side_.data(), correction_.data());
        std::transform(weights, weights + size(), correction_.begin(), weights, std::plus());
    }
}

/// The squared distance of a column from the members' span, taken from the columns themselves,
/// or 0 if it is only rounding error. Refines `projection_` on the way.
double ActiveSet::measure_distance(std::size_t unknown) {
    const PlainForm& form = design_.form();
    const double* const column = form.matrix()[unknown];
    refine(column, nullptr, projection_.data());
    const std::span<const double> rest = residuals(column, projection_.data());
    const double squares = inner(rest.data(), rest.data(), rest.size()) +
                           ridge_ * (1 + inner(projection_.data(), projection_.data(), size()));
    double terms = form.squared_size(unknown);
    for (std::size_t i = 0; i < size(); ++i) {
        terms += projection_[i] * projection_[i] * form.squared_size(members_[i]);
    }
    const double rounding = form.rounding(size());
    return squares > rounding * rounding * terms ? squares : 0;
}

// Gram and Schmidt's step. With u the new column's projection on the members, and δ its distance
// from them, M gains the column (−u, 1)/δ.
bool ActiveSet::add(std::size_t unknown, const double* products) {
    make_room();
    const std::size_t count = size();
    for (std::size_t i = 0; i < count; ++i) {
        side_[i] = products[members_[i]];
    }
    const PlainForm& form = design_.form();
    double squares = products[unknown] + ridge_ - solve(side_.data(), projection_.data());
    double terms = products[unknown] + hidden_rounding * form.squared_size(unknown);
    for (std::size_t i = 0; i < count; ++i) {
        terms += projection_[i] * projection_[i] * form.squares(members_[i]);
    }
    if (!(squares > 1e-5 * terms)) {  // the subtraction has cancelled
        squares = measure_distance(unknown);
        if (squares == 0) {
            return false;
        }
        is_delicate_ = true;
    }
    const double scale = 1 / std::sqrt(squares);
    double* const column = storage_[count];
    for (std::size_t i = 0; i < count; ++i) {
        column[i] = -scale * projection_[i];
    }
    column[count] = scale;
    std::fill(column + count + 1, column + storage_.stride(), 0.0);
    members_.push_back(unknown);
    columns_.push_back(form.matrix()[unknown]);
    products_.push_back(products);
    return true;
}

// A reflection from the right leaves M Mᵀ alone. One gathers the member's row into the last
// column, and the other columns are then the factor of the other members.
void ActiveSet::remove(std::size_t position) {
    const std::size_t last = size() - 1;
    double* const normal = halfway_.data();
    for (std::size_t c = 0; c <= last; ++c) {
        normal[c] = storage_[c][position];
    }
    const double length = std::copysign(std::sqrt(inner(normal, normal, size())), normal[last]);
    normal[last] += length;
    const double* const heights = correction_.data();
    design_.kernels().combine(factor(), normal, correction_.data());
    const double scale = 1 / (length * normal[last]);
    for (std::size_t c = 0; c < last; ++c) {
        double* const column = storage_[c];
        const double share = scale * normal[c];
        for (std::size_t i = 0; i <= last; ++i) {
            column[i] -= share * heights[i];
        }
        column[position] = column[last];
        column[last] = 0;
    }
    const auto take_last = [position](auto& values) {
        values[position] = values.back();
        values.pop_back();
    };
    take_last(members_);
    take_last(columns_);
    take_last(products_);
}

bool ActiveSet::set_ridge(double ridge) {
    ActiveSet rebuilt(design_);
    rebuilt.clear(ridge);
    for (std::size_t i = 0; i < size(); ++i) {
        if (!rebuilt.add(members_[i], products_[i])) {
            return false;
        }
    }
    for (std::size_t c = 0; c < size(); ++c) {
        std::copy_n(rebuilt.storage_[c], size(), storage_[c]);
    }
    ridge_ = ridge;
    is_delicate_ = rebuilt.is_delicate_;
    return true;
}

}  // namespace bvsweep
