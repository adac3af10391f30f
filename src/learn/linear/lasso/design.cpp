#include "bvsweep/learn/linear/lasso/design.hpp"

#include <array>
#include <cmath>

namespace bvsweep {

void LassoDesign::load(const Poll& poll) {
    poll_ = &poll;
    const std::size_t count = form_.unknowns();
    const double rounding = form_.rounding(0);
    columns_.resize(count);
    lengths_.resize(padded(count));
    for (std::size_t j = 0; j < count; ++j) {
        columns_[j] = form_.matrix()[j];
        const bool is_real = form_.squares(j) > rounding * rounding * form_.squared_size(j);
        lengths_[j] = is_real ? std::sqrt(form_.squares(j)) : HUGE_VAL;
    }
    target_length_ = std::sqrt(form_.squares(count));
    correlations_.resize(count);
    kernels_.dots(columns(count), form_.targets(), correlations_.data());
    products_.assign(count, nullptr);
    batches_used_ = 0;
}

const double* LassoDesign::products(std::size_t column, std::span<const double> promise) {
    if (products_[column] != nullptr) {
        return products_[column];
    }
    constexpr std::size_t width = LassoKernels::cross_width;
    count_work(width * columns_.size() * form_.rows());
    if (batches_used_ == batches_.size()) {
        batches_.emplace_back();
    }
    Columns& batch = batches_[batches_used_++];
    batch.assign(columns_.size(), width);

    std::array<const double*, width> vectors{};
    std::array<double*, width> outs{};
    for (std::size_t at = 0; at < width; ++at) {
        std::size_t chosen = column;
        double largest = -1;
        for (std::size_t j = 0; at > 0 && j < promise.size(); ++j) {
            if (std::abs(promise[j]) > largest && products_[j] == nullptr) {
                largest = std::abs(promise[j]);
                chosen = j;
            }
        }
        vectors.at(at) = columns_[chosen];
        products_[chosen] = outs.at(at) = batch[at];
    }
    kernels_.cross(columns(columns_.size()), vectors.data(), outs.data());
    return products_[column];
}

void LassoDesign::count_work(std::size_t multiply_adds) {
    work_ += multiply_adds;
    if (work_ > 4'000'000) {
        work_ = 0;
        (*poll_)();
    }
}

}  // namespace bvsweep
