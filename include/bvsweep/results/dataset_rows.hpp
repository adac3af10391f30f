#pragma once

#include <algorithm>
#include <map>

#include "bvsweep/results/results.hpp"
#include "bvsweep/stats/estimates.hpp"

namespace bvsweep {

/// The datasets of one group that have a row for each of some cells. One is made when first set.
class DatasetRows {
public:
    DatasetRows(Datasets& datasets, std::string group, std::size_t rows)
        : datasets_(datasets), group_(std::move(group)), rows_(rows) {}

    void set(std::string_view name, std::size_t row, std::span<const double> values) {
        auto [known, is_new] = columns_.try_emplace(name);
        if (is_new) {
            known->second = &(datasets_[group_ + std::string(name)] =
                                  std::vector(rows_ * values.size(), unknown));
        }
        std::ranges::copy(values, &(*known->second)[row * values.size()]);
    }
    void set(std::string_view name, std::size_t row, double value) { set(name, row, {&value, 1}); }

    void set_variance(std::size_t row, const Decomposition& split) {
        set("variance", row, split.variance);
        set("variance_se", row, split.variance_se);
    }

    void set_errors(std::size_t row, const Decomposition& split) {
        set("bias2", row, split.bias2);
        set("bias2_se", row, split.bias2_se);
        set("bias2_unbiased", row, split.bias2_unbiased);
        set("loss", row, split.loss);
        set("loss_se", row, split.loss_se);
    }

    /// Over the loss, so that single precision has the range for them.
    void set_deviations(std::string_view name, std::size_t row, std::span<const double> deviations,
                        double loss) {
        std::vector<double> relative;
        for (const double deviation : deviations) {
            relative.push_back(deviation == 0 ? 0 : static_cast<float>(deviation / loss));
        }
        set(name, row, relative);
    }

private:
    Datasets& datasets_;
    std::string group_;
    std::size_t rows_;
    std::map<std::string_view, std::vector<double>*> columns_;
};

constexpr Decomposition unknown_split{unknown, unknown, unknown, unknown,
                                      unknown, unknown, unknown};

}  // namespace bvsweep
