#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "bvsweep/cli/commands.hpp"
#include "bvsweep/parallel/world.hpp"
#include "bvsweep/study/settings.hpp"

namespace bvsweep {

/// What `bvsweep run` was asked to do, the same on every rank.
struct Request {
    std::vector<Settings> models;  ///< each with the settings that all share
    std::filesystem::path study_file;
    std::filesystem::path output;
    bool force = false;
    bool resume = false;
    bool dry_run = false;
    bool quiet = false;
    bool drops_state = false;
    double time_limit = 0;
    double checkpoint_every = 0;

    /// Takes a step whose errors are reasons why the output cannot be resumed.
    void check_resume(const std::function<void()>& check) const;
    /// Takes a step for one model. If there are several, its errors then name that model.
    void for_model(std::size_t index, const std::function<void()>& step) const;
};

/// Rank 0 reads the study file and shares it. Collective; throws `InputError` on every rank.
Request read_request(const World& world, const Words& words);

}  // namespace bvsweep
