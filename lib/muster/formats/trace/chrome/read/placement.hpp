#pragma once

// Gives each file its rank, threads and flow ids. That depends on all the files, some of which other processes may
// have, so each file makes a claim, and every process settles all claims in the same way.

#include <muster/formats/trace/chrome/read/layout.hpp>

namespace muster::formats::chrome {

struct Placement {
    /// That of all rows but our own.
    trace::Rank rank = 0;
    /// By row. A row without events has none.
    std::vector<trace::Location> locations;
    /// Where its flow ids start among those of the rank.
    std::uint64_t first_flow_id = 0;
    /// Its place among the rank's files.
    std::uint64_t ordinal = 0;
    /// The keys of the members in which the profiles differ, and which each keeps under its own name.
    std::vector<std::string> own_members;
    /// For the user, on one of the files whose ranks have been made up.
    std::string note;

    /// Different for each rank, file, name and id.
    [[nodiscard]] std::uint64_t flow_id(const Layout& layout, trace::NameId name, std::uint64_t id) const;
};

/// The rank that the folder of a file stands for, as in "rank3/trace.json".
[[nodiscard]] std::optional<trace::Rank> rank_of_folder(std::string_view path);

/// Appends the claim of the file at `position` among the inputs.
void put_claim(Bytes& claims, std::size_t position, const Profile& profile, const Layout& layout);

/// By position.
[[nodiscard]] std::map<std::size_t, Placement> settle(std::span<const Bytes> claims);

}  // namespace muster::formats::chrome
