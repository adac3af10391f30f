#include "bvsweep/problem/magnitudes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bvsweep/core/text.hpp"
#include "bvsweep/problem/training_source.hpp"
#include "bvsweep/study/limits.hpp"

namespace bvsweep {

namespace {

void check_table(const Problem& problem, const std::vector<std::string>& names) {
    const TableRows& table = problem.table();
    std::vector<double> largest(table.features + 1);
    for (std::size_t place = 0; place < table.rows(); ++place) {
        for (std::size_t column = 0; column < largest.size(); ++column) {
            largest[column] = std::max(largest[column], std::abs(table.row(place)[column]));
        }
    }
    for (std::size_t column = problem.study().learner->squares_inputs ? 0 : table.features;
         column < largest.size(); ++column) {
        const bool is_target = column == table.features;
        const double most = is_target ? limits::sigma : limits::magnitude;
        if (const double size = largest[column]; size > most || (size > 0 && size < 1 / most)) {
            throw InputError(fmt::format(
                "the largest value of {} is {:.2g}, and it must lie between {:g} and {:g} for the "
                "arithmetic to hold; give it in another unit",
                is_target ? "the target" : fmt::format("'{}'", excerpt(names[column])), size,
                1 / most, most));
        }
    }
}

void check_simulation(const Problem& problem) {
    const Study& study = problem.study();
    const auto require = [&](std::string_view option, double size, double most) {
        if (size > most || (size > 0 && size < 1 / most)) {
            study.settings.refuse(option, fmt::format("its values are of the order of {:.1g}, and "
                                                      "must lie between {:g} and {:g} for the "
                                                      "arithmetic to hold; use another unit",
                                                      size, 1 / most, most));
        }
    };
    for (const double sigma : study.sigmas) {
        require("sigma", sigma, limits::sigma);
    }
    if (study.learner->squares_inputs) {
        require("inputs", std::min(study.simulation.inputs.interval().width(), 1.0),
                limits::magnitude);
    }

    const std::size_t rows = std::min(TrainingSource::chunk_rows, study.samples.back());
    const auto source = open_training_source(problem, scalar_math());
    source->start(0, 1, rows, 0);
    const TrainingRows drawn = source->draw(rows);
    double signal = 0;
    double noise = 0;
    for (std::size_t i = 0; i < rows; ++i) {
        signal = std::max(signal, std::abs(drawn.signal[i]));
        noise = std::max(noise, std::abs(drawn.noise[i]));
    }
    for (const double sigma : study.sigmas) {
        // Beside noise of a usable size, a tiny truth is as good as none.
        require(study.truth_option(), sigma > 0 && signal < 1 ? 0 : signal, limits::sigma);
        if (problem.has_noise_scale() && sigma > 0) {
            require("noise-scale", std::max(sigma * noise, signal), limits::sigma);
        }
    }
}

}  // namespace

void require_usable_magnitudes(const Problem& problem, const TableFacts& table) {
    if (problem.study().resampling) {
        check_table(problem, table.feature_names);
    } else {
        check_simulation(problem);
    }
}

}  // namespace bvsweep
