#include "bvsweep/learn/model.hpp"

namespace bvsweep {

const double* as_outputs(std::span<const double> targets, std::size_t classes,
                         std::vector<double>& store) {
    if (classes == 0) {
        return targets.data();
    }
    store.assign(classes * targets.size(), 0);
    for (std::size_t row = 0; row < targets.size(); ++row) {
        store[static_cast<std::size_t>(targets[row]) * targets.size() + row] = 1;
    }
    return store.data();
}

}  // namespace bvsweep
