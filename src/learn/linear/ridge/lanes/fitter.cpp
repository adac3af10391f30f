#include "bvsweep/learn/linear/ridge/lanes/tall_solver.hpp"
#include "bvsweep/learn/linear/ridge/lanes/wide_solver.hpp"

namespace bvsweep::BVSWEEP_PATH {
namespace {

class LaneFitter final : public Fitter {
public:
    LaneFitter(const Problem& problem, const TestMeasure& measure)
        : study_(problem.study()), reader_(problem), buffer_(problem, measure) {}

    void fit(const RidgeUnit& unit, const CellReceiver& receiver, const Poll& poll) override {
        const Job job{study_, unit, *unit.tile, receiver, poll};
        if (unit.tile->wide) {
            wide_.solve(job, reader_, buffer_);
        } else {
            tall_.solve(job, reader_, buffer_);
        }
    }

private:
    const Study& study_;
    DesignReader reader_;
    FitBuffer buffer_;
    TallSolver tall_;
    WideSolver wide_;
};

}  // namespace

std::unique_ptr<Fitter> make_fitter(const Problem& problem, const TestMeasure& measure) {
    return std::make_unique<LaneFitter>(problem, measure);
}

}  // namespace bvsweep::BVSWEEP_PATH
