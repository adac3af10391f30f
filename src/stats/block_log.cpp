#include "bvsweep/stats/block_log.hpp"

namespace bvsweep {

template <class Value>
std::span<Value> BlockLog::copy(std::span<const Value> values) {
    if (values.empty()) {
        return {};
    }
    bytes_ += values.size_bytes();
    Value* const place =
        std::pmr::polymorphic_allocator<Value>(memory_.get()).allocate(values.size());
    return {place, std::uninitialized_copy(values.begin(), values.end(), place)};
}

const BlockLog::Entry* BlockLog::append(const BlockSummary& block, const Entry* earlier) {
    const Entry original{block, earlier};
    Entry& entry = copy<Entry>({&original, 1}).front();
    BlockSummary& own = entry.block;
    for (auto* values :
         {&own.errors, &own.mean, &own.distances, &own.test_deviations, &own.learner_gaps,
          &own.noise_gaps, &own.diagnostics, &own.choices, &own.variance.deviations,
          &own.learner_variance.deviations, &own.error_rate_deviations}) {
        *values = copy(*values);
    }
    own.points = copy(own.points);
    own.coordinates = nullptr;
    return &entry;
}

void BlockLog::clear() {
    memory_->release();
    bytes_ = 0;
}

}  // namespace bvsweep
