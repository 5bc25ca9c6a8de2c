#pragma once

#include <muster/base/buffer.hpp>
#include <muster/trace/rank_list.hpp>

#include <string>
#include <vector>

namespace muster::trace {

/// Two names are the same if their texts and categories are.
struct Name {
    static constexpr std::size_t max_size = std::size_t{1} << 20U;

    std::string text;
    /// An X11 colour name, "#rrggbb", or whatever else the source had.
    std::string colour;
    std::string category;
    /// How the source laid out the attributes of such events, such as CLOG2's "step=%d". For writing them back.
    std::string layout;
    bool operator==(const Name&) const = default;
};

struct Communicator {
    /// The same on every member, and different for every communicator of the job. Rows show it.
    std::string key;
    std::string name;
    /// In the communicator's own order. Empty if unknown.
    RankList members;
    /// An intercommunicator's other group: the one without the lowest rank.
    RankList remote;
    bool operator==(const Communicator&) const = default;
};

struct LocationInfo {
    Location location;
    std::string name;
    std::string host;
    bool operator==(const LocationInfo&) const = default;
};

/// Something that has been done to the times, for the record.
struct Correction {
    enum class Method : std::uint8_t {
        measured,  ///< `count` clock measurements were applied.
        held,      ///< `count` events were held at their predecessor's time.
        shifted,   ///< Offsets were added on request.
    };
    static constexpr std::array<std::string_view, 3> method_names{"measured", "held", "shifted"};
    static constexpr Rank all_ranks = -1;

    Method method = Method::shifted;
    Rank rank = all_ranks;
    /// The least and the most that was added.
    Time least = 0;
    Time most = 0;
    std::uint64_t count = 0;
    auto operator<=>(const Correction&) const = default;
};

/// All that a trace has besides its events.
struct Definitions {
    std::vector<Name> names{1};
    std::vector<Communicator> communicators{1};
    /// Those without events too.
    std::vector<LocationInfo> locations;
    std::vector<Correction> corrections;
    /// How many ranks the job had; 0 if unknown.
    Rank job_size = 0;
    /// Of the whole trace, as `Attributes` makes them.
    Bytes attributes;
};

/// The ranks that have a location, in ascending order.
[[nodiscard]] MUSTER_API std::vector<Rank> ranks_of(const Definitions& definitions);

}  // namespace muster::trace
