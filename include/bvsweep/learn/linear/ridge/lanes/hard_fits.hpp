#pragma once

#include <functional>
#include <map>
#include <vector>

#include "bvsweep/learn/linear/ridge/lanes/design_reader.hpp"
#include "bvsweep/learn/linear/ridge/lanes/unknowns.hpp"
#include "bvsweep/learn/linear/ridge/pivoted.hpp"

namespace bvsweep::BVSWEEP_PATH {

/// Names one batch's fit within a unit and an intercept mode.
struct FitAddress {
    std::size_t batch;
    std::size_t count;   ///< of the unknowns, which stands for K
    std::size_t lambda;  ///< position on the axis
    std::size_t side;
};

/// The solver of last resort, for one trial at a time. Pivoting is slow, but one factorisation
/// serves every σ and λ. So it solves for the next λ too, and keeps those fits.
class HardFits {
public:
    struct System {
        const Unknowns& unknowns;
        std::size_t rows;
        /// `(row, unknown)` gives the matrix, and the targets for each σ as further columns.
        std::function<Lanes(std::size_t, std::size_t)> entry;
    };

    /// Starts on an intercept mode, in which only the λ before `lambda_end` can be asked for.
    void begin(const Job& job, DesignReader& reader, std::size_t lambda_end);

    /// Solves again each lane of `fit` whose `doubt` is not known to be below 1.
    /// `unreachable` is the part of the RSS that lies outside the system.
    void refit(Lanes doubt, const FitAddress& address, const System& system, Fit fit,
               Lanes unreachable);

private:
    /// One trial's fits at one K.
    struct Solved {
        IndexRange lambdas;
        PivotedFits fits;
    };

    [[nodiscard]] RidgeProblem extract(const FitAddress& address, const System& system,
                                       std::size_t lane) const;
    Solved solve(const FitAddress& address, const System& system, std::size_t lane);
    std::size_t least_rank_of(const FitAddress& address, const Unknowns& unknowns,
                              std::size_t lane);

    const Job* job_ = nullptr;
    DesignReader* reader_ = nullptr;
    std::size_t lambda_end_ = 0;
    std::size_t lambdas_at_once_ = 0;
    std::map<std::pair<std::size_t, std::size_t>, Solved> solved_;    ///< by trial and count
    std::map<std::size_t, std::vector<std::vector<double>>> places_;  ///< by batch, then lane
};

}  // namespace bvsweep::BVSWEEP_PATH
