#pragma once

#include "bvsweep/stats/estimates.hpp"

namespace bvsweep {

/// The variance by its source. The three parts add up to it.
struct VarianceParts {
    double design = 0;  ///< of the prediction, averaged over the noise and the learner's draws
    double design_se = 0;
    double noise = 0;
    double noise_se = 0;
    double learner = 0;  ///< what is left when the training set is held fixed
    double learner_se = 0;
};

/// From the distances between each trial's fit and its two further fits.
VarianceParts split_by_refits(const CellTotals& totals, const CellEstimates& estimates);

/// For a linear smoother, whose fit to noiseless targets is its mean over the noise.
/// The error of the noise's part is NaN without the sum `refits`.
VarianceParts split_by_noiseless(const CellTotals& totals, const CellEstimates& estimates,
                                 const CellTotals& noiseless_totals,
                                 const CellEstimates& noiseless);

}  // namespace bvsweep
