#pragma once

#include <map>

#include "bvsweep/problem/random.hpp"

namespace bvsweep {

/// The inputs of `python:EXPR`. The function makes a whole set at once, which is kept for the
/// draws that take it piece by piece.
class PythonInputs {
public:
    /// As `draw_inputs`, from sets of `size` rows. Throws `InputError`.
    void draw(const Study& study, std::string_view option, std::size_t size, const Draws& draws,
              double* out);

private:
    struct Sets {
        std::string key;
        std::vector<std::vector<double>> lanes;
    };

    std::map<Purpose, Sets> latest_;
};

/// The range of each input in a sample of them. Throws `InputError`.
std::vector<Interval> probe_python_inputs(const Study& study);

}  // namespace bvsweep
