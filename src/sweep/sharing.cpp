#include "bvsweep/sweep/sharing.hpp"

#include <fmt/format.h>

#include <sstream>

#include "bvsweep/core/text.hpp"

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
    world.share_value(state.has_extras);
    if (!world.is_root()) {
        state.coverage.block_trials = state.blocking.block_trials;
        state.lay_out(study, TestMeasure::unpack(measure));
    }
    world.share(state.coverage.shard_blocks);
    world.share_value(state.coverage.tail_end);
}

std::vector<std::string> gather_notices(const World& world, const Learner& learner) {
    std::string own;
    for (const auto& [text, count] : learner.notices()) {
        own += fmt::format("{} {}\n", count, replace_all(text, "\n", " "));
    }
    std::map<std::string, std::size_t> counts;
    const bool has_any = world.minimum(own.empty() ? 1 : 0) == 0;
    for (std::size_t rank = 0; has_any && rank < world.size(); ++rank) {
        std::string lines = own;
        world.share(lines, rank);
        std::istringstream stream(lines);
        std::size_t count = 0;
        for (std::string text; stream >> count && std::getline(stream, text);) {
            counts[std::string(trim(text))] += count;
        }
    }
    std::vector<std::string> notices;
    for (const auto& [text, count] : counts) {
        notices.push_back(fmt::format("{} ({})", text, counted(count, "time")));
    }
    return notices;
}

}  // namespace bvsweep
