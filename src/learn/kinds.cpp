#include <array>

#include "bvsweep/learn/linear/ridge/model.hpp"
#include "bvsweep/study/learner_kind.hpp"

namespace bvsweep {

// Each is defined in its learner's folder.
LearnerKind lasso_kind();
LearnerKind logistic_kind();
LearnerKind knn_kind();
LearnerKind tree_kind();
LearnerKind forest_kind();
LearnerKind boosting_kind();
LearnerKind spline_kind();
LearnerKind kernel_kind();
LearnerKind network_kind();
LearnerKind python_kind();

std::span<const LearnerKind> learner_kinds() {
    static const std::array kinds{
        ridge_kind(),  lasso_kind(),   logistic_kind(), knn_kind(),
        tree_kind(),   forest_kind(),  boosting_kind(), spline_kind(),
        kernel_kind(), network_kind(), python_kind(),
    };
    return kinds;
}

}  // namespace bvsweep
