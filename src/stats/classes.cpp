#include "bvsweep/stats/classes.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace bvsweep {
namespace {

constexpr double not_estimated = std::numeric_limits<double>::quiet_NaN();

/// The sums over some of the trials.
struct TrialSums {
    double trials = 0;
    double errors = 0;
    std::vector<double> terms;

    void add(const TrialSums& other) {
        trials += other.trials;
        errors += other.errors;
        std::ranges::transform(terms, other.terms, terms.begin(), std::plus<>());
    }
};

/// One statistic on all the trials, and how it moves on pairs of complementary halves.
///
/// Near the whole, a half moves it by a linear term, which changes sign with the half, and by a
/// quadratic one, which does not. The first gives the delta method's variance. The second is what a
/// finite number of trials adds, and gives the variance where the first vanishes.
class HalfSamples {
public:
    explicit HalfSamples(double whole) : whole_(whole) {}

    /// `share` is the first half's of the trials.
    void add(double first, double second, double share) {
        const double excess = share * first + (1 - share) * second - whole_;
        linear_ += share * (1 - share) * (first - second) * (first - second);
        excess_ += excess;
        excess_squares_ += excess * excess;
        ++count_;
    }

    [[nodiscard]] double value() const { return whole_; }
    [[nodiscard]] double corrected() const { return whole_ - excess_ / count_; }

    /// The form of `bias2_error`.
    [[nodiscard]] double error() const {
        if (count_ < 2) {
            return not_estimated;
        }
        const double linear = linear_ / count_;
        const double quadratic =
            std::max(0.0, excess_squares_ - excess_ * excess_ / count_) / (count_ - 1);
        return std::sqrt(
            std::max(linear > 0 ? linear / (1 + 2 * quadratic / linear) : 0, quadratic));
    }

    /// The root mean square of a half's move. It also holds where a main prediction jumps.
    [[nodiscard]] double whole_error() const {
        return count_ < 2 ? not_estimated : std::sqrt((linear_ + excess_squares_) / count_);
    }

private:
    double whole_;
    double linear_ = 0;
    double excess_ = 0;
    double excess_squares_ = 0;
    double count_ = 0;
};

/// The statistics of some trials, in this order: on average, and then at each point of --at.
enum Statistic : std::uint8_t {
    bias_term,
    variance_term,
    loss_term,
    dissent_term,
    statistic_count
};

class ClassStatistics {
public:
    explicit ClassStatistics(const Reference& reference)
        : reference_(reference),
          metric_(metric_of(reference.metric)),
          truth_(truth_of(reference)),
          terms_{truth_.outputs, truth_.points, reference.chosen_points},
          noise_(truth_.points) {
        metric_.noise(truth_, noise_.data());
    }

    [[nodiscard]] const ClassTerms& terms() const { return terms_; }

    [[nodiscard]] std::vector<double> of(const TrialSums& sums) const {
        std::vector<double> means(terms_.first_probability());
        for (std::size_t term = 0; term < means.size(); ++term) {
            means[term] = sums.terms[term] * metric_.range / sums.trials;
        }
        const Outputs central{means.data(), truth_.points, truth_.outputs};
        std::vector<double> biases(truth_.points);
        std::vector<double> dissent(truth_.points, not_estimated);
        metric_.bias(truth_, central, biases.data());
        if (metric_.has_votes) {
            disagreement(central, dissent.data());
        }
        const auto average = [&](const std::vector<double>& values) {
            return std::inner_product(values.begin(), values.end(), reference_.weights.begin(),
                                      0.0);
        };
        const double error = sums.errors / sums.trials;
        std::vector<double> all{average(biases), error - average(biases), error + reference_.noise,
                                average(dissent)};
        for (std::size_t point = 0; point < terms_.chosen; ++point) {
            const std::size_t place = truth_.points - terms_.chosen + point;
            const double loss = means[terms_.first_loss() + point];
            all.insert(all.end(),
                       {biases[place], loss - noise_[place] - biases[place], loss, dissent[place]});
        }
        return all;
    }

private:
    const Reference& reference_;
    const Metric& metric_;
    Outputs truth_;
    ClassTerms terms_;
    std::vector<double> noise_;
};

std::vector<TrialSums> batches_of(const CellTotals& totals) {
    const CellLayout& layout = totals.layout();
    std::vector batches(BatchWords::batches,
                        TrialSums{.terms = std::vector<double>(layout.shape.terms)});
    for (std::size_t group = 0; group < group_count; ++group) {
        batches[BatchWords::batch_of(group)].trials += totals.group_trials[group];
        batches[BatchWords::batch_of(group)].errors += totals.sum(layout.error.by_trials, group);
    }
    for (std::size_t batch = 0; batch < batches.size(); ++batch) {
        totals.body.add_batch_to(batch, batches[batch].terms);
        totals.remainder.add_batch_to(batch, batches[batch].terms);
    }
    return batches;
}

/// The batches on either side of one row of Sylvester's Hadamard matrix. Row 0 has all on one.
std::array<TrialSums, 2> halves_of(const std::vector<TrialSums>& batches, std::size_t row) {
    const TrialSums none{.terms = std::vector<double>(batches[0].terms.size())};
    std::array halves{none, none};
    for (std::size_t batch = 0; batch < batches.size(); ++batch) {
        halves.at(std::popcount(row & batch) % 2 == 0 ? 0 : 1).add(batches[batch]);
    }
    return halves;
}

}  // namespace

Outputs truth_of(const Reference& reference) {
    const std::size_t points = reference.weights.size();
    return {reference.target.data(), points, reference.target.size() / points};
}

double class_noise(const Reference& reference) {
    std::vector<double> noise(reference.weights.size());
    metric_of(reference.metric).noise(truth_of(reference), noise.data());
    return std::inner_product(noise.begin(), noise.end(), reference.weights.begin(), 0.0);
}

ClassEstimates estimate_classes(const CellTotals& totals, const Reference& reference) {
    const ClassStatistics statistics(reference);
    const std::vector<TrialSums> batches = batches_of(totals);
    const TrialSums whole = halves_of(batches, 0)[0];
    std::vector<HalfSamples> samples;
    for (const double value : statistics.of(whole)) {
        samples.emplace_back(value);
    }
    for (std::size_t row = 1; row < batches.size(); ++row) {
        const auto [first, second] = halves_of(batches, row);
        if (first.trials > 0 && second.trials > 0) {
            const std::vector<double> one = statistics.of(first);
            const std::vector<double> other = statistics.of(second);
            for (std::size_t i = 0; i < samples.size(); ++i) {
                samples[i].add(one[i], other[i], first.trials / whole.trials);
            }
        }
    }

    // Brier's bias is a square, whose excess is known. Shared votes spoil that for Kohavi and
    // Wolpert's.
    const auto split_at = [&](std::size_t place) -> Decomposition {
        const HalfSamples* const own = &samples[place * statistic_count];
        const double bias = own[bias_term].value();
        const double variance = own[variance_term].value();
        return {.bias2 = bias,
                .bias2_se = own[bias_term].error(),
                .bias2_unbiased = reference.metric == MetricKind::brier && whole.trials > 1
                                      ? bias - variance / (whole.trials - 1)
                                      : own[bias_term].corrected(),
                .variance = variance,
                .variance_se = own[variance_term].whole_error(),
                .loss = own[loss_term].value(),
                .loss_se = own[loss_term].error()};
    };
    ClassEstimates estimates{
        split_at(0), {samples[dissent_term].value(), samples[dissent_term].error()}, {}, {}};
    if (std::isnan(estimates.disagreement.value)) {
        estimates.disagreement.error = not_estimated;
    }
    for (std::size_t point = 1; point <= reference.chosen_points; ++point) {
        estimates.points.push_back(split_at(point));
    }
    for (const double sum :
         std::span(whole.terms).subspan(statistics.terms().first_probability())) {
        estimates.mean_probabilities.push_back(sum / whole.trials);
    }
    return estimates;
}

// On a subsampled table, the error is as that of the loss; see `table_deviations`.
WithError estimate_error_rate(const CellTotals& totals) {
    const CellLayout& layout = totals.layout();
    const Moments moments = gather_moments(totals, layout.error_rate);
    if (layout.has(Sum::class_means)) {
        return {moments.mean[0], mean_error(moments)};
    }
    Groups by_rows{};
    for (std::size_t group = 0; group < group_count; ++group) {
        by_rows[group] = totals.sum(layout.error_rate_by_points, group) / moments.trials;
    }
    return {moments.mean[0],
            std::hypot(paired_error(by_rows), mean_error(moments) * std::sqrt(moments.trials))};
}

}  // namespace bvsweep
