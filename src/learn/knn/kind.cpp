#include "bvsweep/learn/knn/neighbours.hpp"
#include "bvsweep/problem/problem.hpp"
#include "bvsweep/study/learner_kind.hpp"

namespace bvsweep {
namespace {

std::unique_ptr<Model> make_knn(const Problem& problem, const VectorPath& path) {
    return std::make_unique<Neighbours>(problem.study(), problem.dimension(), path);
}

}  // namespace

LearnerKind knn_kind() {
    return {.name = "knn",
            .description =
                "the mean target of the K nearest training rows, or their shares of the classes",
            .task = LearnerKind::Task::both,
            .smoothing = "0.01",
            .k = {"neighbours", "1:30"},
            .smallest_k = 1,
            .larger_k_is_simpler = true,
            .scaling = LearnerKind::Scaling::on_tables,
            .traces_apart = true,
            .is_lazy = true,
            .make_model = make_knn};
}

}  // namespace bvsweep
