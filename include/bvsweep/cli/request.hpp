#pragma once

#include <filesystem>
#include <memory>

#include "bvsweep/cli/commands.hpp"
#include "bvsweep/parallel/world.hpp"
#include "bvsweep/problem/table_rows.hpp"
#include "bvsweep/study/study.hpp"
#include "bvsweep/worker/worker.hpp"

namespace bvsweep {

/// What `bvsweep run` was asked to do, the same on every rank.
struct Request {
    Study study;  ///< with --data, it lacks the table's defaults until `load_table`
    Settings settings;
    std::filesystem::path study_file;
    std::filesystem::path output;
    bool force = false;
    bool resume = false;
    bool dry_run = false;
    bool quiet = false;
    double time_limit = 0;
    double checkpoint_every = 0;
    std::unique_ptr<Worker> worker;  ///< while it lives, the study's Python can be evaluated
};

/// Rank 0 reads the study file and shares it. Collective; throws `InputError` on every rank.
Request read_request(const World& world, const Words& words);

/// Rank 0 reads the table, if there is one, and shares its rows; it alone gets the facts.
/// Collective.
std::pair<TableRows, TableFacts> load_table(const World& world, Request& request);

}  // namespace bvsweep
