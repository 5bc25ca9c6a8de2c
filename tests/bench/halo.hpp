#pragma once

// The "halo" workload: a bulk-synchronous exchange with four neighbours on a periodic 2-D grid of ranks.

#include <cstdint>
#include <string>
#include <vector>

namespace bench {

struct HaloEvent {
    enum class Kind : std::uint8_t { enter, leave, send, recv, collective };
    std::int64_t time;
    Kind kind;
    int name;
    int peer;
    int tag;
    int bytes;
};

struct Halo {
    int ranks;
    int steps;

    /// With about this many events in all.
    static Halo sized(int ranks, std::int64_t events);
    [[nodiscard]] static std::vector<std::string> names();
    /// The same on every call.
    [[nodiscard]] std::vector<HaloEvent> events_of(int rank) const;
};

/// Each writes one file for each rank into `folder`.
void write_native(const Halo& halo, const std::string& folder);
void write_clog2(const Halo& halo, const std::string& folder);
void write_otf2(const Halo& halo, const std::string& folder);

}  // namespace bench
