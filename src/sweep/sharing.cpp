#include "bvsweep/sweep/sharing.hpp"

namespace bvsweep {

TestMeasure build_measure_together(const World& world, const Learner& learner, const Poll& poll) {
    const Turn turn{world.rank(), world.size()};
    TestMeasure measure;
    world.together([&] { measure = learner.build_measure(poll, turn); });
    for (std::size_t i = 0; i < measure.projections.size(); ++i) {
        Projection& projection = measure.projections[i];
        for (auto* part : {&projection.factor, &projection.target, &projection.unexplained}) {
            world.share(*part, turn.builder_of(i));
        }
    }
    return measure;
}

void share_state(const World& world, const Study& study, State& state) {
    std::vector<double> measure = state.measure.pack();
    world.share(measure);
    world.share_value(state.blocking);
    world.share_value(state.kept);
    if (!world.is_root()) {
        state.coverage.block_trials = state.blocking.block_trials;
        state.lay_out(study, TestMeasure::unpack(measure));
    }
    world.share(state.coverage.shard_blocks);
    world.share_value(state.coverage.tail_end);
}

}  // namespace bvsweep
