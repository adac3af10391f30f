#include <algorithm>
#include <bit>
#include <numeric>
#include <tuple>

#include "bvsweep/io/migration.hpp"
#include "bvsweep/io/sections.hpp"

namespace bvsweep {
namespace {

/// The sums pass through a buffer of about this size, so that saving does not double the memory.
constexpr std::size_t slice_words = std::size_t{1} << 19U;

/// `state/header` holds these, and then the blocks done by each shard.
enum HeaderField : std::size_t {
    checksum,
    block_trials,
    sample_trials,
    remainder_end,
    sample_terms,
    header_fields
};

void add_vector(Hdf5File& file, const std::string& path, std::size_t size, Stored stored,
                const std::string& long_name) {
    file.add_bare_axis(path + "_index", size);
    file.add_array(path, {path + "_index"}, stored);
    file.set_attribute(path, "long_name", long_name);
}

void write_sums(Hdf5File& file, const std::string& path, const std::vector<std::int32_t>& owners,
                const std::vector<std::vector<std::int64_t>>& parts) {
    std::vector<std::span<const std::int64_t>> unwritten(parts.begin(), parts.end());
    std::size_t total = 0;
    for (const auto& part : parts) {
        total += part.size();
    }
    add_vector(file, path, total, Stored::int64, "binned sums and histogram counts, packed");
    std::vector<std::int64_t> words;
    std::size_t written = 0;
    for (const std::int32_t owner : owners) {
        std::span<const std::int64_t>& part = unwritten[static_cast<std::size_t>(owner)];
        const auto cell = first_packed(part);
        part = part.subspan(cell.size());
        words.insert(words.end(), cell.begin(), cell.end());
        if (words.size() >= slice_words || written + words.size() == total) {
            file.write<std::int64_t>(path, words, written);
            written += words.size();
            words.clear();
        }
    }
}

void read_packed_sums(const Hdf5File& file, const std::string& path, std::vector<CellSums>& cells) {
    const std::size_t total = file.size_of(path);
    std::vector<std::int64_t> slice;
    std::span<const std::int64_t> words;
    std::size_t used = 0;
    const auto need = [&](std::size_t count) {
        if (words.size() < count && used < total) {
            slice = file.read<std::int64_t>(path, used,
                                            std::min(total - used, std::max(count, slice_words)));
            words = slice;
        }
    };
    for (CellSums& cell : cells) {
        need(1);
        need(words.empty() ? 0 : static_cast<std::size_t>(words.front()));
        const auto own = first_packed(words);
        unpack(own, cell);
        words = words.subspan(own.size());
        used += own.size();
    }
    if (used != total) {
        throw Hdf5Error("the sums do not match the study");
    }
}

/// The form of sums that are not packed.
void read_plain_sums(const Hdf5File& file, const std::string& stem, std::vector<CellSums>& cells) {
    const std::vector<std::int32_t> frames = file.read<std::int32_t>(stem + "_frames");
    const std::size_t total = file.size_of(stem + "_words");
    const auto add_frame = [](std::size_t sum, const CellSums& cell) {
        return sum + cell.frame_size();
    };
    if (cells.empty() ||
        frames.size() != std::accumulate(cells.begin(), cells.end(), std::size_t{0}, add_frame)) {
        throw Hdf5Error("the sums do not match the study");
    }
    std::vector<std::int64_t> slice;
    std::span<const std::int64_t> words;
    std::size_t used = 0;
    std::span rest(frames);
    for (CellSums& cell : cells) {
        const auto frame = rest.first(cell.frame_size());
        rest = rest.subspan(frame.size());
        const std::size_t count = cell.word_count(frame);
        if (used + count > total) {
            throw Hdf5Error("the sums are cut short");
        }
        if (words.size() < count) {
            slice = file.read<std::int64_t>(stem + "_words", used,
                                            std::min(total - used, count + slice_words));
            words = slice;
        }
        cell.assign(frame, words.first(count));
        words = words.subspan(count);
        used += count;
    }
}

void read_sums(const Hdf5File& file, const std::string& stem, std::vector<CellSums>& cells,
               std::size_t trials) {
    if (file.has(stem + "_packed")) {
        read_packed_sums(file, stem + "_packed", cells);
    } else {
        read_plain_sums(file, stem, cells);
    }
    for (const CellSums& cell : cells) {
        if (cell.errors().total() != trials) {
            throw Hdf5Error("the sums do not hold the trials that the file claims");
        }
    }
}

std::vector<std::int64_t> read_header(const Hdf5File& file) {
    std::vector<std::int64_t> header = read_header_fields(file);
    const auto is_power_of_two_up_to = [&](HeaderField field, std::int64_t most) {
        return header[field] <= most &&
               std::has_single_bit(static_cast<std::uint64_t>(header[field])) && header[field] > 0;
    };
    if (header.size() <= header_fields || !is_power_of_two_up_to(block_trials, 1024) ||
        (header[sample_trials] != 0 && !is_power_of_two_up_to(sample_trials, 64))) {
        throw Hdf5Error("the state has an impossible header");
    }
    return header;
}

}  // namespace

void write_state(Hdf5File& file, const State& state, const PackedSums& sums,
                 std::uint32_t text_checksum) {
    file.add_group("state");
    std::string names;
    const SumSet held = state.held();
    for (std::size_t index = 0; index < sum_names.size(); ++index) {
        if (held.has(static_cast<Sum>(index))) {
            names += (names.empty() ? "" : " ") + std::string(sum_names.at(index));
        }
    }
    file.set_attribute(".", "sums", names);
    file.set_attribute(".", "body_warnings", format_warning_records(state.body_warnings));
    file.set_attribute(".", "remainder_warnings", format_warning_records(state.remainder_warnings));
    std::vector<std::int64_t> header{text_checksum,
                                     static_cast<std::int64_t>(state.blocking.block_trials),
                                     static_cast<std::int64_t>(state.blocking.sample_trials),
                                     static_cast<std::int64_t>(state.coverage.remainder_end),
                                     static_cast<std::int64_t>(state.blocking.sample_terms)};
    header.insert(header.end(), state.coverage.shard_blocks.begin(),
                  state.coverage.shard_blocks.end());
    add_vector(file, "state/header", header.size(), Stored::int64, "which trials the sums hold");
    file.write<std::int64_t>("state/header", header);

    const std::vector<double> measure = pack_measures(state.measures);
    add_vector(file, "state/test_measure", measure.size(), Stored::float64,
               "coordinates of the sums");
    file.write<double>("state/test_measure", measure);

    if (state.coverage.blocks() > 0) {
        write_sums(file, "state/body_packed", sums.owners, sums.body);
    }
    if (state.coverage.remainder_trials() > 0) {
        write_sums(file, "state/tail_packed", sums.owners, sums.remainder);
    }
}

std::uint32_t read_text_checksum(const Hdf5File& file) {
    return static_cast<std::uint32_t>(read_header(file)[checksum]);
}

Coverage read_coverage(const Hdf5File& file) {
    const std::vector<std::int64_t> header = read_header(file);
    Coverage coverage;
    coverage.block_trials = static_cast<std::size_t>(header[block_trials]);
    coverage.remainder_end = static_cast<std::size_t>(header[remainder_end]);
    coverage.shard_blocks.assign(header.begin() + header_fields, header.end());
    return coverage;
}

State read_state(const Hdf5File& file, const Study& study) {
    const std::vector<std::int64_t> header = read_header(file);
    const auto field = [&](HeaderField which) { return static_cast<std::size_t>(header[which]); };
    State state(study, {field(block_trials), field(sample_trials), field(sample_terms)});
    state.coverage = read_coverage(file);
    std::tie(state.body_warnings, state.remainder_warnings) = read_raised_warnings(file, study);
    state.kept = state.coverage.trials() > 0 ? read_sum_names(file) : SumSet::all();
    auto measures = unpack_measures(file.read<double>("state/test_measure"));
    if (!measures.empty() && measures.size() != study.substudies().size()) {
        throw Hdf5Error("the test measures do not match the study");
    }
    state.lay_out(study, std::move(measures));
    if (state.coverage.blocks() > 0) {
        read_sums(file, "state/body", state.body, state.coverage.blocks() * field(block_trials));
    }
    if (state.coverage.remainder_trials() > 0) {
        read_sums(file, "state/tail", state.remainder, state.coverage.remainder_trials());
    }
    return state;
}

}  // namespace bvsweep
