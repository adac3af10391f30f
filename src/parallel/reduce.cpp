#include "bvsweep/parallel/reduce.hpp"

namespace bvsweep {

void reduce_to(const World& world, std::size_t owner, std::span<CellSums* const> cells) {
    if (world.size() == 1 || cells.empty()) {
        return;
    }
    std::vector<std::int32_t> frames;
    for (const CellSums* const cell : cells) {
        cell->append_frame(frames);
    }
    world.maximum_everywhere(frames);

    // A slice at a time, so that the buffers stay small however large the sums are.
    constexpr std::size_t slice_words = std::size_t{1} << 18U;
    std::span<const std::int32_t> unsent(frames);
    std::vector<std::int64_t> words;
    while (!cells.empty()) {
        std::span<const std::int32_t> sent = unsent;
        std::size_t count = 0;
        for (words.clear(); count < cells.size() && words.size() < slice_words; ++count) {
            CellSums& cell = *cells[count];
            cell.conform(unsent.first(cell.frame_size()));
            unsent = unsent.subspan(cell.frame_size());
            cell.append_words(words);
            cell.clear();
        }
        world.sum_on(owner, words);
        std::span<const std::int64_t> sums(words);
        for (std::size_t i = 0; world.rank() == owner && i < count; ++i) {
            const auto frame = sent.first(cells[i]->frame_size());
            const std::size_t length = cells[i]->word_count(frame);
            cells[i]->assign(frame, sums.first(length));
            sent = sent.subspan(frame.size());
            sums = sums.subspan(length);
        }
        cells = cells.subspan(count);
    }
}

}  // namespace bvsweep
