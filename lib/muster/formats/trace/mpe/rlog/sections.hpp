#pragma once

#include <muster/base/account.hpp>
#include <muster/base/io/input_file.hpp>
#include <muster/base/losses.hpp>
#include <muster/formats/trace/mpe/rlog/records.hpp>

#include <map>

namespace muster::formats::rlog {

/// Records of one size that follow each other. All of them lie within the file.
struct Records {
    std::uint64_t offset = 0;
    std::uint64_t count = 0;
};

/// Where everything lies in an RLOG.
struct Sections {
    bool big_endian = false;
    trace::Rank lowest_rank = 0;
    trace::Rank highest_rank = 0;
    std::optional<Records> states;
    std::optional<Records> arrows;
    /// Each rank's levels that have events, by their numbers.
    std::map<trace::Rank, std::map<std::int32_t, Records>> levels;
    /// Where the zeros start that end the file.
    std::uint64_t zero_tail = 0;
    Losses losses;
    Account account;
};

/// Under salvage it notes damage in `losses`, and keeps what it can still find.
[[nodiscard]] Sections find_sections(const Context& context, InputFile& file);

}  // namespace muster::formats::rlog
