#include "bvsweep/learn/model.hpp"
#include "bvsweep/problem/random.hpp"

namespace bvsweep {
namespace {

Draws draws_of(const FitRandom& random, std::size_t stream, std::size_t count) {
    return {.purpose = Purpose::learner,
            .channel = stream + (random.repeat << 32U),
            .first_trial = random.trial,
            .count = count};
}

}  // namespace

void FitRandom::uniform(std::size_t stream, std::span<double> out) const {
    Random(seed, scalar_math()).uniform(draws_of(*this, stream, out.size()), out.data());
}

void FitRandom::normal(std::size_t stream, std::span<double> out) const {
    Random(seed, scalar_math()).normal(draws_of(*this, stream, out.size()), out.data());
}

std::uint64_t FitRandom::bits(std::size_t stream) const {
    double value = 0;
    uniform(stream, {&value, 1});
    return static_cast<std::uint64_t>(value * 0x1p52);
}

}  // namespace bvsweep
