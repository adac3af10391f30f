#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "bvsweep/learn/knn/search.hpp"
#include "bvsweep/learn/model.hpp"
#include "bvsweep/study/study.hpp"

namespace bvsweep {

/// The mean target of the K nearest training rows, or of all rows if there are no more than K.
/// One list of neighbours serves every K.
class Neighbours final : public Model {
public:
    /// `study` must outlive this.
    Neighbours(const Study& study, std::size_t dimension, const VectorPath& path);

    [[nodiscard]] FitEffort effort(std::size_t samples, std::size_t points,
                                   const CellBox& cells) const override;
    void fit(const FitTask& task, const FitOutput& out, const Poll& poll) override;
    void trace_hats(const FitTask& task, double* out, const Poll& poll) override;
    [[nodiscard]] bool is_random() const override { return false; }

private:
    /// The box's values of K that are less than `rows`, and so need a search.
    [[nodiscard]] std::span<const std::size_t> searched(const CellBox& cells,
                                                        std::size_t rows) const;
    void order_points(const Inputs& points);
    Inputs queries(const Inputs& points, std::span<const std::uint32_t> chosen);
    void predict(const Inputs& points, std::span<const std::size_t> ks, const FitOutput& out,
                 Pacer& pacer);
    void sum_residuals(const FitTask& task, std::span<const std::size_t> ks, double* out,
                       Pacer& pacer);

    const Study* study_;
    std::size_t dimension_;
    std::unique_ptr<NeighbourSearch> search_;
    Coordinates space_;
    Sites sites_;
    std::vector<std::uint32_t> order_;  ///< of the points
    std::vector<double> queries_;       ///< the coordinates of a batch
    std::vector<double> means_;         ///< its results, as `[k][output][query]`
    std::vector<double> indicators_;
};

}  // namespace bvsweep
