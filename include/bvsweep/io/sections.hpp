#pragma once

#include <cstdint>

#include "bvsweep/io/hdf5_file.hpp"
#include "bvsweep/results/results.hpp"
#include "bvsweep/state/packing.hpp"

/// The parts of a result file, each with its writer beside its reader.
namespace bvsweep {

void write_datasets(Hdf5File& file, const Results& results);
void read_datasets(const Hdf5File& file, Results& results);

/// HDF5 has no checksum for text, so the state keeps `text_checksum` for the root's attributes.
void write_state(Hdf5File& file, const State& state, const PackedSums& sums,
                 std::uint32_t text_checksum);
State read_state(const Hdf5File& file, const Study& study);
Coverage read_coverage(const Hdf5File& file);
std::uint32_t read_text_checksum(const Hdf5File& file);

}  // namespace bvsweep
