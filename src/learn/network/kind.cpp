#include <fmt/format.h>

#include <array>

#include "bvsweep/core/text.hpp"
#include "bvsweep/learn/network/network.hpp"
#include "bvsweep/problem/problem.hpp"
#include "bvsweep/study/values.hpp"

namespace bvsweep {
namespace {

constexpr std::size_t most_steps = 100'000'000;
constexpr std::size_t most_units = 20'000;
constexpr double largest_rate = 1e6;
constexpr double largest_decay = 1e12;  // the square of its gradient must fit single precision

constexpr auto network_options = std::to_array<Option>({
    {Option::Group::learner, "activation", "", "NAME", "tanh", identity::words,
     "activation of the hidden units: tanh or relu"},
    {Option::Group::learner, "steps", "", "COUNT", "auto", identity::words,
     "steps of Adam; each takes all rows, and auto trains until the objective settles"},
    {Option::Group::learner, "learning-rate", "", "R", "0.01", identity::words,
     "learning rate: the size of Adam's steps"},
});

NetworkTraining read_training(const Settings& settings) {
    const std::vector<std::string_view> activations{"tanh", "relu"};
    const NetworkTraining training{
        static_cast<Activation>(settings.parse("activation", parse_choice, activations)),
        settings.parse("learning-rate", parse_number, Interval{0, largest_rate})};
    if (training.rate == 0) {
        settings.refuse("learning-rate", "it must be above 0");
    }
    return training;
}

void resolve_network(Study& study, std::optional<std::size_t> /*inputs*/) {
    Settings& settings = study.settings;
    read_training(settings);
    if (lowercase(trim(settings.text("steps"))) != "auto") {
        study.stages = settings.parse("steps", parse_count_axis, 1U, most_steps);
    }
    if (study.complexities.back() > most_units) {
        settings.refuse("complexity", "the limit is " + counted(most_units, "hidden unit"));
    }
    if (study.lambdas.back() > largest_decay) {
        settings.refuse("lambda", fmt::format("a network is trained in single precision, so the "
                                              "limit is {:g}",
                                              largest_decay));
    }
    study.diagnostics = {
        {"unfinished", "share of the trials in which training was far from done",
         study.standardize
             ? "training was still far from done, so the steps set the result and not "
               "only lambda. Raise --steps or --learning-rate."
             : "training was still far from done, so the steps set the result and not "
               "only lambda. Raise --steps or --learning-rate, or use --standardize."},
        {"saturated", "share of the hidden values at which tanh is flat when training starts",
         "the inputs are so large that most tanh units start flat, and learn little. Use "
         "--standardize."}};
}

std::unique_ptr<Model> make_network(const Problem& problem, const VectorPath& path) {
    const Study& study = problem.study();
    return make_network_model(study, read_training(study.settings), path, problem.dimension());
}

}  // namespace

LearnerKind network_kind() {
    return {
        .name = "network",
        .description = "a network with one hidden layer, trained by Adam",
        .task = LearnerKind::Task::both,
        .k = {"hidden units", "2,4,8,16,32"},
        .lambda = {"weight decay", "0.01,0.1,1,10"},
        .intercept = {"the biases: undecayed, decayed or absent", "free"},
        .lambda_scale = "sum",
        .trials = "500",
        .smallest_k = 1,
        .scaling = LearnerKind::Scaling::with_free_intercept,
        .squares_inputs = true,
        .draws_by_input = true,
        .options = network_options,
        .staged_by = "steps",
        .failure_mark = "training diverged",
        .failure_advice =
            "training diverged in some trials: it overflowed, or ended worse than it began. "
            "Lower --learning-rate, or use --standardize.",
        .steadier = "more samples or a larger lambda",
        // A table's target is standardised and noisy, and at 0.01 a wide network only interpolates.
        .table_lambdas = [](const Study&,
                            const TableShape&) { return std::string("0.1,1,10,100"); },
        .resolve = resolve_network,
        .make_model = make_network,
    };
}

}  // namespace bvsweep
