#pragma once

#include <muster/base/bytes.hpp>
#include <muster/trace/clock_map.hpp>
#include <muster/trace/event.hpp>
#include <muster/trace/name_quota.hpp>
#include <muster/trace/summary.hpp>

#include <map>

namespace muster::trace::native {

/// All that a file says besides its events. It is stored once more, whole, beside the index.
struct Catalogue {
    Definitions definitions;
    /// For each rank of a raw file.
    std::map<Rank, std::vector<ClockPoint>> clocks;
    /// In stored times, before the clocks are applied.
    Summary summary;
    /// The most memory that a block takes as a slice.
    std::size_t largest_block = 0;
};

/// How much of some growing definitions has been written.
struct DefinitionsMark {
    std::size_t names = 1;
    std::size_t communicators = 1;
    std::size_t locations = 0;
    std::size_t corrections = 0;
    Rank job_size = 0;
    std::size_t attribute_bytes = 0;
};

/// The records for what lies past `mark`, which moves to the end. Empty if there is nothing.
[[nodiscard]] MUSTER_INTERNAL Bytes encode_definitions(const Definitions& definitions, DefinitionsMark& mark);
/// Adds the records to `definitions`. With a `quota`, too many are refused before they take their memory.
void decode_definitions(ByteView records, Definitions& definitions, NameQuota* quota = nullptr);

/// The payload of a clock frame, whose base is the time of the measurement.
[[nodiscard]] Bytes encode_clock(Rank rank, Time offset);
void decode_clock(ByteView payload, Time base, Catalogue& catalogue);

/// `earlier` has the records of definitions that come before the catalogue's own.
[[nodiscard]] MUSTER_INTERNAL Bytes encode_catalogue(const Catalogue& catalogue, Bytes earlier = {});
[[nodiscard]] MUSTER_INTERNAL Catalogue decode_catalogue(ByteView bytes, NameQuota* quota = nullptr);

}  // namespace muster::trace::native
