#include "bvsweep/problem/magnitudes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bvsweep/problem/training_source.hpp"
#include "bvsweep/study/limits.hpp"

namespace bvsweep {

void require_usable_magnitudes(const Problem& problem) {
    const Study& study = problem.study();
    const auto require = [&](std::string_view option, double size, double most) {
        if (size > most || (size > 0 && size < 1 / most)) {
            study.settings.refuse(option, fmt::format("its values are of the order of {:.1g}, and "
                                                      "must lie between {:g} and {:g} for the "
                                                      "arithmetic to hold; use another unit",
                                                      size, 1 / most, most));
        }
    };
    for (const double sigma : study.grid.sigmas) {
        require("sigma", sigma, limits::sigma);
    }
    require("inputs", std::min(study.simulation.inputs.interval().width(), 1.0), limits::magnitude);

    const std::size_t rows = std::min(TrainingSource::chunk_rows, study.grid.samples.back());
    const auto source = open_training_source(problem, scalar_math());
    source->start(0, 1, rows, 0);
    const TrainingRows drawn = source->draw(rows);
    double signal = 0;
    double noise = 0;
    for (std::size_t i = 0; i < rows; ++i) {
        signal = std::max(signal, std::abs(drawn.signal[i]));
        noise = std::max(noise, std::abs(drawn.noise[i]));
    }
    const std::string_view truth = study.settings.has("beta") ? "beta" : "truth";
    for (const double sigma : study.grid.sigmas) {
        // Beside noise of a usable size, a tiny truth is as good as none.
        require(truth, sigma > 0 && signal < 1 ? 0 : signal, limits::sigma);
        if (problem.has_noise_scale() && sigma > 0) {
            require("noise-scale", std::max(sigma * noise, signal), limits::sigma);
        }
    }
}

}  // namespace bvsweep
