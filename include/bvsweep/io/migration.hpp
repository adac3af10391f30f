#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "bvsweep/io/hdf5_file.hpp"
#include "bvsweep/stats/cell_layout.hpp"
#include "bvsweep/study/study.hpp"
#include "bvsweep/study/warning.hpp"

/// All that is known of earlier format versions. Each function reads a part of a file of any
/// version as that of today's.
namespace bvsweep {

int version_of(const Hdf5File& file);

/// Spells out what earlier releases did by default, and today's does only when asked.
Settings read_settings(const Hdf5File& file);

/// The fields of `state/header`.
std::vector<std::int64_t> read_header_fields(const Hdf5File& file);

SumSet read_sum_names(const Hdf5File& file);

/// Those of the state's body, and of its remainder.
std::pair<Warnings, Warnings> read_raised_warnings(const Hdf5File& file, const Study& study);

/// Throws `OutdatedSums` if today's code would compute other numbers for `study`.
void require_current_sums(const Hdf5File& file, const Study& study);

/// The `data_sha256` that release 1 gave these files: that of their bytes, zipped or not.
std::string checksum_in_release_1(const Resampling& table);

class OutdatedSums : public InputError {
public:
    using InputError::InputError;
};

}  // namespace bvsweep
