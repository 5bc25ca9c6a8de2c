#pragma once

#include <muster/base/account.hpp>
#include <muster/base/io/input_file.hpp>

#include <optional>

namespace muster::formats::clog2 {

struct Preamble {
    bool big_endian = false;
    /// Times are corrected, and communicator ids are job-wide.
    bool merged = false;
    std::uint64_t block_size = 0;
    std::int32_t world_size = 0;
    /// Unset in versions that have no communicator table; 0 if the writer never finished.
    std::optional<std::uint64_t> table_offset;
};

[[nodiscard]] Preamble read_preamble(InputFile& file, Account& account);

/// Throws unless the file ends with the whole communicator table that the preamble promises.
void check_finished(InputFile& file, const Preamble& preamble);

}  // namespace muster::formats::clog2
