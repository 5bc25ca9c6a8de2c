#pragma once

// In a sequential unformatted file, each record stands between two copies of its length. A long record is a chain of
// parts: a negative length in front says that a part follows, and one behind that a part came before.

#include <muster/formats/array/flat/stored_source.hpp>

namespace muster::formats::fortran {

struct RecordList {
    /// The parts of each whole record.
    std::vector<std::vector<Extent>> records;
    bool big_endian = false;
    /// What stopped the walk before the end of the file.
    std::optional<Error> fault;
};

/// Walks the file from `start` with markers of 4 and 8 bytes in both byte orders, and keeps the walk that gets
/// furthest.
[[nodiscard]] RecordList find_records(InputFile& file, std::uint64_t start);

}  // namespace muster::formats::fortran
