#include "bvsweep/learn/tree/forest.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace bvsweep {
namespace {

constexpr std::size_t quad_size = CellQuad().size();

}  // namespace

FitEffort Forest::effort(std::size_t samples, std::size_t points, const CellBox& cells) const {
    const auto rows = static_cast<double>(samples);
    const double values = rows * static_cast<double>(dimension_);
    const double places = rows + static_cast<double>(points);
    const auto quads = as_double(outputs_ * divide_up(cells.stage_size(), quad_size));
    const auto depth = static_cast<double>(study_->complexities[cells.ks.end - 1]);
    const double levels = std::min(depth, 1.5 * static_cast<double>(std::bit_width(samples)));
    const double nodes = std::min(2 * rows, std::exp2(std::min(depth, 40.0) + 1));

    const double lists =
        as_double(rules_.sorts_at_nodes(dimension_) ? 6 * rules_.split_inputs : dimension_);
    const double growing = (1 + levels) * rows * (1.5 * lists + 4) + 30 * nodes;
    const double predicting = 0.6 * levels * places + quads * (places + 4 * nodes);
    return {.nanoseconds = 500 + 10 * values +
                           static_cast<double>(trees_) * (growing + predicting) +
                           2 * quads * places,
            .bytes = 24 * values + 52 * rows + 144 * nodes +
                     places * (4 + sizeof(CellQuad) * (trees_ > 1 ? quads : 1))};
}

void Forest::fit(const FitTask& task, const FitOutput& out, const Poll& poll) {
    Pacer pacer(poll);
    const std::size_t depth = study_->complexities[task.cells.ks.end - 1];
    const std::size_t places = task.points.count + (task.wants_residuals ? task.training.count : 0);
    list_prunings(task);
    leaves_.resize(places);
    // A single tree's cells are finished one quad after another, and share their sums.
    const std::size_t stride = trees_ > 1 ? places : 0;
    sums_.resize((prunings_.size() * outputs_ - 1) * stride + places);
    sorted_.sort(task.training, pacer);
    if (rules_.sorts_at_nodes(dimension_)) {
        sorted_.find_places(pacer);
    }

    for (std::size_t t = 0, stage = 0; t < trees_; ++t) {
        const bool ends_stage = t + 1 == study_->stages[stage];
        const Tree& tree = grower_.grow(sorted_, task.targets, depth, task.random.bits(t), pacer);
        tree.find_leaves(task.points, leaves_.data(), pacer);
        if (task.wants_residuals) {
            tree.find_leaves(task.training, leaves_.data() + task.points.count, pacer);
        }
        for (std::size_t list = 0; list < prunings_.size() * outputs_; ++list) {
            const CellQuad* const predictions =
                pruner_.predictions(tree, list % outputs_, prunings_[list / outputs_]);
            CellQuad* const sums = sums_.data() + list * stride;
            if (t == 0) {
                std::fill_n(sums, places, CellQuad{});
            }
            for (std::size_t i = 0; i < places; ++i) {
                const CellQuad prediction = predictions[leaves_[i]];
                for (std::size_t c = 0; c < quad_size; ++c) {
                    sums[i][c] += prediction[c];
                }
            }
            if (ends_stage) {
                report(task, stage, list, sums, out);
            }
            pacer.advance(places + 4 * tree.forks.size());
        }
        stage += ends_stage ? 1 : 0;
    }
}

void Forest::list_prunings(const FitTask& task) {
    const CellBox& cells = task.cells;
    prunings_.assign(divide_up(cells.stage_size(), quad_size), {});
    for (std::size_t k = cells.ks.begin; k < cells.ks.end; ++k) {
        for (std::size_t lambda = cells.lambdas.begin; lambda < cells.lambdas.end; ++lambda) {
            const std::size_t cell = cells.index(k, lambda);
            Prunings& quad = prunings_[cell / quad_size];
            quad.depths[cell % quad_size] = static_cast<double>(study_->complexities[k]);
            quad.leaf_costs[cell % quad_size] = study_->penalty(task.training.count, lambda);
        }
    }
}

void Forest::report(const FitTask& task, std::size_t stage, std::size_t list, const CellQuad* sums,
                    const FitOutput& out) const {
    const std::size_t quad = list / outputs_;
    const double share = 1 / static_cast<double>(study_->stages[stage]);
    const std::size_t cells = task.cells.stage_size();
    const std::size_t first = stage * cells + quad * quad_size;
    for (std::size_t c = 0; c < std::min(quad_size, cells - quad * quad_size); ++c) {
        double* const values = out.of(first + c) + list % outputs_ * task.points.count;
        for (std::size_t i = 0; i < task.points.count; ++i) {
            values[i] = sums[i][c] * share;
        }
        if (task.wants_residuals) {
            double squares = 0;
            for (std::size_t row = 0; row < task.training.count; ++row) {
                const double residual =
                    task.targets[row] - sums[task.points.count + row][c] * share;
                squares += residual * residual;
            }
            out.residual_squares[first + c] = squares;
        }
    }
}

}  // namespace bvsweep
