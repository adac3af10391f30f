#include "bvsweep/study/covariance_spec.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/study/limits.hpp"
#include "bvsweep/study/values.hpp"

namespace bvsweep {
namespace {

const std::vector<std::string_view>& covariance_kinds() {
    static const std::vector<std::string_view> names{"ar1", "equal", "power"};
    return names;
}

}  // namespace

bool CovarianceSpec::may_be_singular(std::size_t dimension) const {
    if (kind == Kind::equal) {
        return parameter == 1 || parameter * static_cast<double>(dimension - 1) < -1 + 1e-12;
    }
    return kind == Kind::file || (kind == Kind::ar1 && std::abs(parameter) == 1);
}

bool names_covariance_file(std::string_view text) {
    const std::vector<std::string> parts = split(lowercase(text), ':');
    return parts.size() == 1 || std::ranges::count(covariance_kinds(), parts[0]) == 0;
}

CovarianceSpec parse_covariance(std::string_view text, std::size_t dimension) {
    using Kind = CovarianceSpec::Kind;
    if (dimension == 1) {
        throw InputError("it needs several inputs; give --dim, or a slope for each in --beta");
    }
    if (names_covariance_file(text)) {
        if (dimension > limits::matrix_inputs) {
            throw InputError(fmt::format("a matrix may have up to {} inputs, and --dim is {}",
                                         with_commas(limits::matrix_inputs),
                                         with_commas(dimension)));
        }
        return {Kind::file, 0, text};
    }
    const std::vector<std::string> parts = split(text, ':');
    if (parts.size() != 2) {
        throw InputError("write ar1:RHO, equal:RHO, power:A or a file's name");
    }
    const auto kind = static_cast<Kind>(parse_choice(parts[0], covariance_kinds()));
    const double parameter =
        parse_number(parts[1], kind == Kind::power ? Interval{0, 20} : Interval{-1, 1});
    const auto others = static_cast<double>(dimension - 1);
    if (kind == Kind::equal && parameter * others < -1 - 1e-12) {
        throw InputError(fmt::format(
            "the matrix is not positive semi-definite: {} inputs need RHO of at least -1/{}",
            dimension, others));
    }
    return {kind, parameter, {}};
}

}  // namespace bvsweep
