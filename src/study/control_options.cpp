#include <array>

#include "bvsweep/study/options.hpp"

namespace bvsweep {

std::span<const Option> control_options() {
    constexpr auto control = Option::Group::control;
    static constexpr auto rows = std::to_array<Option>({
        {control, "output", "o", "FILE", "", identity::none,
         "the result (default: the study's name with .h5, else bvsweep.h5)"},
        {control, "force", "", "", "", identity::none, "replace an existing output"},
        {control, "resume", "", "", "", identity::none,
         "continue the output if it exists, else start it"},
        {control, "ranks", "", "COUNT|all", "", identity::none,
         "start so many ranks on this machine; all is one for each core"},
        {control, "time-limit", "", "TIME", "", identity::none,
         "save and exit 75 after 90s, 30m, 2h or HH:MM:SS"},
        {control, "checkpoint-every", "", "TIME", "5m", identity::none, "save this often"},
        {control, "python", "", "PATH", "", identity::none,
         "the Python that runs --estimator and --truth python:EXPR"},
        {control, "python-objects", "", "FILE", "", identity::none,
         "pickled estimators and functions; bvsweep.run gives this"},
        {control, "drop-state", "", "", "", identity::none,
         "a smaller finished file, which cannot be resumed"},
        {control, "dry-run", "", "", "", identity::none,
         "check the study; print its size, memory and time"},
        {control, "quiet", "q", "", "", identity::none, "warnings and errors only"},
    });
    return rows;
}

}  // namespace bvsweep
