#pragma once

#include <optional>
#include <vector>

#include "bvsweep/cli/request.hpp"
#include "bvsweep/io/output_file.hpp"
#include "bvsweep/io/result_file.hpp"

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

    /// On rank 0: what the output holds of a model that this run continues. Throws `InputError`
    /// if the run `changes` a read-only file.
    void continue_from(std::size_t model, const Results& earlier, bool changes);

    /// On rank 0: what to write for one of several models, until it is saved itself.
    void hold(std::size_t model, StoredResult stored);

    /// Derives a model's `results`, which count on rank 0 alone, and writes them beside the other
    /// models', unless it is unfinished and has gained nothing on the file. Collective.
    void save(std::size_t model, const Study& study, State& state, Results& results);

    [[nodiscard]] bool has_written() const { return has_written_; }

    /// The run is done or was stopped, so the output stays as it is now.
    void release();

private:
    struct SavedModel {
        std::size_t trials = 0;
        std::size_t kept_trials = 0;
        std::optional<StoredResult> held;
        PackedSums sums;
    };

    /// A dry run makes the same checks, but takes no lock.
    void claim_output();
    void note_saved(std::size_t model, const Results& results);
    [[nodiscard]] bool is_a_gain(const SavedModel& saved, std::size_t trials,
                                 const Results& results) const;
    void write(std::size_t model, const ResultView& current);

    const World& world_;
    const Request& request_;
    std::optional<OutputFile> output_;
    std::vector<SavedModel> saved_;
    bool is_own_ = false;  ///< whether the file is of this study, and not one to be replaced
    bool has_written_ = false;
};

}  // namespace bvsweep
