#include "bvsweep/learn/linear/ridge/lanes/design_reader.hpp"

#include <set>

namespace bvsweep::BVSWEEP_PATH {

std::vector<std::vector<double>> DesignReader::places(const Job& job, std::size_t batch,
                                                      std::size_t most) {
    std::array<std::set<double>, lane_count> found;
    const auto is_full = [&](const std::set<double>& values) { return values.size() >= most; };
    source_->start(job.unit.first_trial + batch * lane_count, lane_count, job.samples(), 0);
    for (std::size_t first = 0;
         first < job.samples() && !std::all_of(found.begin(), found.end(), is_full);
         first += TrainingSource::chunk_rows) {
        const std::size_t count = std::min(TrainingSource::chunk_rows, job.samples() - first);
        const double* const inputs = source_->draw(count).inputs;
        for (std::size_t i = 0; i < count * lane_count; ++i) {
            if (!is_full(found[i % lane_count])) {
                found[i % lane_count].insert(inputs[i]);
            }
        }
        job.poll();
    }
    std::vector<std::vector<double>> sorted;
    sorted.reserve(lane_count);
    for (const std::set<double>& values : found) {
        sorted.emplace_back(values.begin(), values.end());
    }
    return sorted;
}

}  // namespace bvsweep::BVSWEEP_PATH
