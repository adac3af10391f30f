#include "bvsweep/sweep/sharing.hpp"

namespace bvsweep {

std::vector<TestMeasure> build_measures_together(const World& world, const Learners& learners,
                                                 const Poll& poll) {
    const Turn turn{world.rank(), world.size()};
    std::vector<TestMeasure> measures;
    for (const auto& learner : learners.each()) {
        TestMeasure& measure = measures.emplace_back();
        world.together([&] { measure = learner->build_measure(poll, turn); });
        for (std::size_t i = 0; i < measure.projections.size(); ++i) {
            Projection& projection = measure.projections[i];
            for (auto* part : {&projection.factor, &projection.target, &projection.unexplained}) {
                world.share(*part, turn.builder_of(i));
            }
        }
    }
    return measures;
}

void share_state(const World& world, const Study& study, State& state) {
    std::vector<double> measures = pack_measures(state.measures);
    world.share(measures);
    world.share_value(state.blocking);
    world.share_value(state.kept);
    if (!world.is_root()) {
        state.coverage.block_trials = state.blocking.block_trials;
        state.lay_out(study, unpack_measures(measures));
    }
    world.share(state.coverage.shard_blocks);
    world.share_value(state.coverage.remainder_end);
}

}  // namespace bvsweep
