#pragma once

#include <muster/formats/trace/chrome/read/nester.hpp>

namespace muster::formats::chrome {

/// What a profile's events come to, found by going through them once.
struct Layout {
    Nester::Remedies remedies;
    std::vector<Nester::Row> rows;
    decltype(trace::Summary::kinds) kinds{};
    FlowSummary flows;
    /// Both as `Nester` has them.
    std::uint64_t most_bytes = 0;
    bool alters_ends = false;
};

[[nodiscard]] Layout lay_out(const Context& context, const Profile& profile);

/// Our own rank, thread, name and host, if the row has them.
[[nodiscard]] const trace::LocationInfo* own_location(const Profile& profile, const Nester::Row& row);
/// As a viewer would show it: "python3 (GPU 0): stream 7".
[[nodiscard]] std::string name_of(const Profile& profile, const Nester::Row& row);

}  // namespace muster::formats::chrome
