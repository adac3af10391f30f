#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "bvsweep/basis/basis.hpp"
#include "bvsweep/study/grid.hpp"
#include "bvsweep/study/settings.hpp"
#include "bvsweep/study/table_options.hpp"

namespace bvsweep {

struct Distribution {
    enum class Kind { uniform, normal, grid };

    Kind kind = Kind::uniform;
    double first = 0;   ///< the lower end, or the mean
    double second = 1;  ///< the upper end, or the standard deviation

    /// What a basis is laid over: for a normal distribution, three deviations to each side.
    [[nodiscard]] Interval interval() const {
        return kind == Kind::normal ? Interval{first - 3 * second, first + 3 * second}
                                    : Interval{first, second};
    }
    bool operator==(const Distribution&) const = default;
};

struct Noise {
    enum class Kind { normal, uniform, laplace, student };

    Kind kind = Kind::normal;
    double degrees = 0;  ///< of freedom, for Student's t

    bool operator==(const Noise&) const = default;
};

/// Training sets drawn from a known truth.
struct Simulation {
    std::string truth;  ///< empty if `beta` is the truth
    std::vector<double> beta;
    std::size_t dimension = 1;
    Distribution inputs;
    Distribution test_inputs;
    std::size_t test_size = 0;  ///< 0 to choose it from the largest K
    Noise noise;
    std::string noise_scale;
};

/// Training sets drawn from the rows of a table.
struct Resampling : TableRequest {
    double test_fraction = 0;  ///< of the rows, held out if there is no test file
    bool with_replacement = true;
};

struct Shard {
    std::size_t index = 0;
    std::size_t count = 1;

    bool operator==(const Shard&) const = default;
};

/// What was asked, checked and with every default filled in.
struct Study {
    Settings settings;  ///< reproduces the study, and says where each value came from

    Simulation simulation;  ///< unused with `resampling`
    std::optional<Resampling> resampling;

    const BasisKind* basis = nullptr;
    double period = 0;
    double width = 0;
    bool standardize = false;
    bool lambda_per_sample = false;
    Grid grid;

    std::size_t trials = 0;
    double precision = 0;  ///< 0 for none
    std::uint64_t seed = 0;
    std::vector<double> points;
    std::size_t kept_fits = 0;
    bool split_variance = false;
    Shard shard;

    /// The number of features at position `k` of the K axis.
    [[nodiscard]] std::size_t features(std::size_t k) const {
        return grid.complexities[k] * basis->features_per_k;
    }

    /// `grid`, with σ = 0 appended where the variance split needs it. Sums are kept for its cells.
    [[nodiscard]] Grid fitted_grid() const;

    /// The position of σ = 0 in `fitted_grid()`, given `split_variance`.
    [[nodiscard]] std::size_t noiseless_sigma() const {
        return grid.sigmas.front() == 0 ? 0 : grid.sigmas.size();
    }

    /// The λ of RSS + λ‖w‖² in a cell.
    [[nodiscard]] double penalty(std::size_t n, std::size_t lambda) const;
};

/// One line for each option in which two studies differ, other than how far they are run.
std::vector<std::string> differences(const Study& left, const Study& right);

/// "K = 3, lambda = 0.1", with the other axes where they have more than one value.
std::string describe(const Grid& grid, const Cell& cell);

}  // namespace bvsweep
