#include <fmt/format.h>

#include <array>

#include "bvsweep/core/text.hpp"
#include "bvsweep/learn/tree/forest.hpp"
#include "bvsweep/learn/tree/options.hpp"
#include "bvsweep/problem/problem.hpp"
#include "bvsweep/study/learner_kind.hpp"
#include "bvsweep/study/limits.hpp"
#include "bvsweep/study/values.hpp"

namespace bvsweep {
namespace {

constexpr std::size_t most_trees = 1'000'000;

constexpr std::array tree_options{min_leaf_option};
constexpr std::array forest_options{
    Option{Option::Group::learner, "trees", "", "COUNT", "100", identity::words,
           "trees in a forest"},
    Option{Option::Group::learner, "split-inputs", "", "COUNT", "all", identity::words,
           "inputs tried at each split; all is bagging", Ceiling::inputs},
    min_leaf_option};

std::size_t parse_split_inputs(std::string_view text, std::optional<std::size_t> inputs) {
    if (lowercase(trim(text)) == "all") {
        return inputs.value_or(limits::inputs);
    }
    const std::size_t count = parse_count(text, 1, limits::inputs);
    if (inputs && count > *inputs) {
        throw InputError(fmt::format("it is more than the number of inputs, which is {}", *inputs));
    }
    return count;
}

GrowthRules forest_rules(const Study& study, std::optional<std::size_t> inputs) {
    GrowthRules rules = tree_rules(study);
    rules.split_inputs = study.settings.parse("split-inputs", parse_split_inputs, inputs);
    rules.bootstrap = true;
    return rules;
}

void resolve_tree(Study& study, std::optional<std::size_t> /*inputs*/) {
    study.stages = {1};
    tree_rules(study);
}

void resolve_forest(Study& study, std::optional<std::size_t> inputs) {
    study.stages = study.settings.parse("trees", parse_count_axis, 1U, most_trees);
    forest_rules(study, inputs);
}

std::unique_ptr<Model> make_tree(const Problem& problem, const VectorPath& /*path*/) {
    const Study& study = problem.study();
    GrowthRules rules = tree_rules(study);
    rules.classes = problem.classes();
    return std::make_unique<Forest>(study, problem.dimension(), rules);
}

std::unique_ptr<Model> make_forest(const Problem& problem, const VectorPath& /*path*/) {
    const Study& study = problem.study();
    GrowthRules rules = forest_rules(study, problem.dimension());
    rules.classes = problem.classes();
    return std::make_unique<Forest>(study, problem.dimension(), rules);
}

}  // namespace

GrowthRules tree_rules(const Study& study) {
    // A table's rounded values often lie midway between two others. With this slack they go left in
    // any unit, however the midpoint is rounded. The bootstrap is for agreeing with mlxtend.
    return {.min_leaf = study.settings.parse("min-leaf", parse_count, 1U, limits::samples),
            .midpoint_slack = study.is_subsampled() ? 1e-6 : 0,
            .cuts_as_floats = study.classifies() && study.resampling && !study.is_subsampled()};
}

LearnerKind tree_kind() {
    return {.name = "tree",
            .description = "a CART tree, by the squared error or Gini's impurity",
            .task = LearnerKind::Task::both,
            .smoothing = "0.01",
            .k = {"greatest depth", "0:12"},
            .lambda = {"cost of a leaf", "0"},
            .lambda_scale = "mean",
            .draws_by_input = true,
            .options = tree_options,
            .resolve = resolve_tree,
            .make_model = make_tree};
}

LearnerKind forest_kind() {
    LearnerKind kind = tree_kind();
    kind.name = "forest";
    kind.description = "the mean of trees grown on bootstrap samples";
    kind.options = forest_options;
    kind.staged_by = "trees";
    kind.resolve = resolve_forest;
    kind.make_model = make_forest;
    return kind;
}

}  // namespace bvsweep
