#pragma once

#include "bvsweep/learn/linear/ridge/lanes/design_reader.hpp"
#include "bvsweep/learn/linear/ridge/lanes/unknowns.hpp"

namespace bvsweep::BVSWEEP_PATH {

/// All that the fits need to know of a batch with more samples than features.
struct ReducedDesign {
    Triangle factor;       ///< the R of its QR factorisation, with Qᵀy for each σ as the sides
    LaneVector residuals;  ///< the squared targets outside the span of Q, for each σ
    DesignMoments columns;
};

/// Streams the rows of a unit's batches into their triangular factors. The Cholesky factor of the
/// Gram matrix is the same R at a third of the cost, and is taken for as long as it proves
/// accurate.
class DesignReducer {
public:
    DesignReducer(const Job& job, DesignReader& reader);

    void reduce(std::size_t batch, ReducedDesign& design);

private:
    void choose_origin(const NewRows& rows);
    template <class Take>
    void read_shifted(std::size_t batch, ReducedDesign& design, Take take);
    bool reduce_by_cholesky(std::size_t batch, ReducedDesign& design);
    void reduce_by_householder(std::size_t batch, ReducedDesign& design);
    void undo_shift(ReducedDesign& design) const;

    const Job& job_;
    DesignReader& reader_;
    bool tries_cholesky_;
    LaneVector origin_;
    std::vector<std::size_t> shifted_;  ///< the columns whose origin is not zero
    Triangle gram_;
};

}  // namespace bvsweep::BVSWEEP_PATH
