#pragma once

#include <optional>
#include <vector>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/measure/survey.hpp"
#include "bvsweep/problem/problem.hpp"

namespace bvsweep {

/// The weights include the density, and sum to one.
struct Quadrature {
    std::vector<double> nodes;
    std::vector<double> weights;
};

/// Makes composite Gauss rules for a uniform or normal input. Each is cut to suit a basis, and then
/// bisected until it integrates the truth, its square and the squared noise scale.
/// Refuses a formula that is not finite or has a pole.
class QuadratureMaker {
public:
    /// `problem` and `poll` must outlive this.
    QuadratureMaker(const Problem& problem, const Distribution& distribution, const Poll& poll)
        : problem_(problem), poll_(poll), integrand_(problem, distribution) {}
    QuadratureMaker(const QuadratureMaker&) = delete;
    QuadratureMaker& operator=(const QuadratureMaker&) = delete;

    /// Checked against a `Survey`, and refined only if it disagrees: a study's rule is part of its
    /// stored state. Nothing if it takes too many nodes.
    std::optional<Quadrature> make(const Basis& basis);

    /// Makes only the refusals.
    void check(const Basis& basis);

    /// After `make`: whether the true average seems to be infinite, whatever the rule gives.
    [[nodiscard]] bool diverges() const { return survey_ && survey_->diverges(); }

private:
    struct Cover {
        std::vector<Panel> panels;  ///< none if they ran out
        /// Bisection found far more than the first panels saw, whose tolerance was thus too tight.
        bool was_surprised = false;
    };

    /// With a survey, each panel must also agree with that.
    Cover cover(const Basis& basis, const Survey* survey);
    void refuse_poles(const std::vector<Panel>& panels) const;

    const Problem& problem_;
    const Poll& poll_;
    Integrand integrand_;
    std::optional<Survey> survey_;
};

}  // namespace bvsweep
