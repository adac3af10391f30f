#include <array>

#include "bvsweep/study/learner_kind.hpp"

namespace bvsweep {

// Each is defined in its learner's folder.
LearnerKind ridge_kind();

std::span<const LearnerKind> learner_kinds() {
    static const std::array kinds{
        ridge_kind(),
    };
    return kinds;
}

}  // namespace bvsweep
