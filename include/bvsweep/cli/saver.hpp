#pragma once

#include <optional>

#include "bvsweep/cli/request.hpp"
#include "bvsweep/io/output_file.hpp"
#include "bvsweep/results/results.hpp"

namespace bvsweep {

/// The output of one run. It never replaces a file by one with less in it, nor by a failed run.
class Saver {
public:
    /// Claims the output, or in a dry run warns if it is unfit. Collective; throws `InputError`.
    Saver(const World& world, const Request& request);
    /// Without `release` the run has failed, and what `--force` has replaced is put back.
    ~Saver();
    Saver(const Saver&) = delete;
    Saver& operator=(const Saver&) = delete;

    /// On rank 0: what the output holds that this run continues. Throws `InputError` if that would
    /// change a read-only file.
    void continue_from(const Results& earlier);

    /// Derives `results`, which count on rank 0 alone, and writes them, unless the run is
    /// unfinished and has gained nothing on the file. Returns whether it wrote. Collective.
    bool save(State& state, Results& results);

    [[nodiscard]] bool drops_state() const { return drops_state_; }
    /// The run is done or was stopped, so the output stays as it is now.
    void release();

private:
    /// A dry run makes the same checks, but takes no lock.
    void claim_output(const Request& request);
    void note_saved(const Results& results);
    [[nodiscard]] bool is_a_gain(std::size_t trials, const Results& results) const;

    const World& world_;
    const Study& study_;
    bool drops_state_;
    std::optional<OutputFile> output_;
    std::size_t saved_trials_ = 0;
    std::size_t saved_fits_ = 0;
    bool is_own_ = false;  ///< whether the file is of this study, and not one to be replaced
};

}  // namespace bvsweep
