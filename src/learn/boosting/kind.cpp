#include <array>

#include "bvsweep/learn/boosting/model.hpp"
#include "bvsweep/learn/tree/options.hpp"
#include "bvsweep/problem/problem.hpp"
#include "bvsweep/study/limits.hpp"
#include "bvsweep/study/values.hpp"

namespace bvsweep {
namespace {

constexpr std::size_t most_rounds = 1'000'000;

constexpr std::array boosting_options{
    Option{Option::Group::learner, "learning-rate", "", "R", "0.1", identity::words,
           "learning rate: the share of each tree that boosting adds"},
    Option{Option::Group::learner, "depth", "", "COUNT", "3", identity::words,
           "depth of the boosted trees"},
    min_leaf_option};

BoostingRules boosting_rules(const Study& study) {
    const double rate =
        study.settings.parse("learning-rate", parse_number, Interval{0, limits::magnitude});
    if (rate == 0 || rate > 2) {
        study.settings.refuse("learning-rate", "it must be above 0, and past 2 boosting diverges");
    }
    return {rate, study.settings.parse("depth", parse_count, 1U, limits::samples),
            tree_rules(study)};
}

void resolve_boosting(Study& study, std::optional<std::size_t> /*inputs*/) {
    boosting_rules(study);
    if (study.complexities.back() > most_rounds) {
        study.settings.refuse("complexity", "the limit is 1,000,000 rounds");
    }
}

std::unique_ptr<Model> make_boosting(const Problem& problem, const VectorPath& path) {
    return make_boosting_model(problem, boosting_rules(problem.study()), path);
}

}  // namespace

LearnerKind boosting_kind() {
    return {.name = "boosting",
            .description = "gradient boosting of trees",
            .task = LearnerKind::Task::both,
            .k = {"rounds", "1,2,5,10,20,30,50,100,200,300,500"},
            .trials = "1000",
            .draws_by_input = true,
            .options = boosting_options,
            .resolve = resolve_boosting,
            .make_model = make_boosting};
}

}  // namespace bvsweep
