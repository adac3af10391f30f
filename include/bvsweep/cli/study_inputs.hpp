#pragma once

#include <memory>

#include "bvsweep/cli/request.hpp"
#include "bvsweep/problem/table_rows.hpp"
#include "bvsweep/worker/worker.hpp"

namespace bvsweep {

/// A table as all ranks hold it. Only rank 0 has its facts.
struct SharedTable {
    TableRows rows;
    TableFacts facts;
};

/// What one model runs on. While its worker lives, its Python can be evaluated.
struct ModelInputs {
    Settings settings;
    std::shared_ptr<SharedTable> table;
    std::unique_ptr<Worker> worker;

    /// Throws `InputError`.
    [[nodiscard]] Study study() const;
};

/// Reads the table and makes the workers. Then it completes the settings with what only those can
/// tell: whether the study classifies, and how many inputs a function draws. Collective.
std::vector<ModelInputs> load_inputs(const World& world, const Request& request);

}  // namespace bvsweep
