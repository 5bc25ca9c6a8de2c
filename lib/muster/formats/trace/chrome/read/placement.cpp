#include <muster/formats/trace/chrome/read/placement.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/container/checksum.hpp>
#include <muster/trace/merge/assigned_rank.hpp>

namespace muster::formats::chrome {
namespace {

using trace::Rank;

// Numbers come before texts.
struct Id {
    bool is_text;
    std::int64_t number;
    std::string_view text;

    static Id of(std::string_view text) {
        const std::optional<std::int64_t> number = to_integer(text);
        return {.is_text = !number, .number = number.value_or(0), .text = text};
    }
    auto operator<=>(const Id&) const = default;
};

// The same in each file of a rank.
using RowKey = std::tuple<Id, Id, std::uint32_t>;
// The sort indices of the process and the thread.
using RowOrder = std::pair<std::int64_t, std::int64_t>;

enum class RowState : std::uint8_t { empty, own, foreign };

struct RowClaim {
    RowState state;
    /// The rank is unknown if it is the file's.
    trace::Location location;
    RowKey key;
    RowOrder order;
};

struct Claim {
    std::size_t position;
    Rank rank;
    trace::Time first;
    std::uint64_t flow_id_count;
    std::vector<RowClaim> rows;
};

Claim read_claim(ByteReader& reader) {
    Claim claim{.position = reader.varint(),
                .rank = reader.get<Rank>(),
                .first = reader.get<trace::Time>(),
                .flow_id_count = reader.varint()};
    for (std::size_t count = reader.count(); count > 0; --count) {
        claim.rows.push_back({.state = reader.get<RowState>(),
                              .location = reader.get<trace::Location>(),
                              .key = {Id::of(reader.string()), Id::of(reader.string()), reader.get<std::uint32_t>()},
                              .order = {reader.signed_varint(), reader.signed_varint()}});
    }
    return claim;
}

// A file without a rank takes its place among the inputs, unless another file says that it is that rank.
void choose_ranks(std::vector<Claim>& claims) {
    std::set<Rank> taken;
    for (const Claim& claim : claims) {
        taken.insert(claim.rank);
        for (const RowClaim& row : claim.rows) {
            taken.insert(row.location.rank);
        }
    }
    std::ranges::sort(claims, {}, &Claim::position);
    std::vector<Claim*> displaced;
    for (Claim& claim : claims) {
        if (claim.rank == trace::unknown) {
            claim.rank = static_cast<Rank>(claim.position);
            if (!taken.insert(claim.rank).second) {
                displaced.push_back(&claim);
            }
        }
    }
    Rank lowest_free = 0;
    for (Claim* claim : displaced) {
        while (!taken.insert(lowest_free).second) {
            ++lowest_free;
        }
        claim->rank = lowest_free;
    }
}

// The threads of one rank.
class Threads {
public:
    void add(const RowClaim& row) {
        if (row.state == RowState::own) {
            own_.insert(row.location.thread);
        } else if (row.state == RowState::foreign) {
            RowOrder& order = foreign_.try_emplace(row.key, Thread{.order = row.order}).first->second.order;
            order = std::min(order, row.order);
        }
    }

    void number() {
        std::vector<std::pair<const RowKey, Thread>*> sorted;
        for (auto& entry : foreign_) {
            sorted.push_back(&entry);
        }
        std::ranges::stable_sort(sorted, {}, [](const auto* entry) {
            const Id& pid = std::get<0>(entry->first);
            return std::tie(pid.is_text, entry->second.order.first, pid, entry->second.order.second);
        });
        std::uint32_t next = 0;
        for (auto* entry : sorted) {
            while (own_.contains(next)) {
                ++next;
            }
            entry->second.number = next++;
        }
    }

    [[nodiscard]] std::uint32_t of(const RowClaim& row) const {
        return row.state == RowState::foreign ? foreign_.at(row.key).number : row.location.thread;
    }

private:
    struct Thread {
        RowOrder order;
        std::uint32_t number = 0;
    };

    std::set<std::uint32_t> own_;
    std::map<RowKey, Thread> foreign_;
};

template <class Key>
std::int64_t order_in(const std::map<Key, Caption>& captions, const Key& key) {
    const auto found = captions.find(key);
    return found == captions.end() ? INT64_MAX : found->second.order;
}

}  // namespace

// The rank is part of the id, so that ranks which were converted one by one can still be merged.
std::uint64_t Placement::flow_id(const Layout& layout, trace::NameId name, std::uint64_t id) const {
    using trace::flows_of_a_rank;
    constexpr std::uint64_t hashed = std::uint64_t{1} << 63U;
    const Layout::FlowIds& ids = layout.flows.at(name);
    const auto own_rank = static_cast<std::uint64_t>(rank);
    if (ids.start && first_flow_id + layout.flow_id_count <= flows_of_a_rank && own_rank < hashed / flows_of_a_rank) {
        return own_rank * flows_of_a_rank + first_flow_id + *ids.start + (id - ids.least);
    }
    const std::array<std::uint64_t, 4> key{own_rank, ordinal, name, id};
    return hashed | container::checksum({reinterpret_cast<const std::uint8_t*>(key.data()), sizeof key});
}

void put_claim(Bytes& claims, std::size_t position, const Profile& profile, const Layout& layout) {
    // What a script has added to one of our files goes to the rank of its process.
    std::map<std::string_view, Rank> own_ranks;
    Rank lowest = trace::unknown;
    for (const auto& [track, info] : profile.own_tracks) {
        own_ranks[profile.tracks.entries()[track].first] = info.location.rank;
        lowest = lowest == trace::unknown ? info.location.rank : std::min(lowest, info.location.rank);
    }
    trace::Extent extent;
    for (const Nester::Row& row : layout.rows) {
        extent.include(row.extent);
    }
    put_varint(claims, position);
    put(claims, profile.rank.value_or(lowest));
    put(claims, wrapping_add(extent.first, profile.base.value_or(0)));
    put_varint(claims, layout.flow_id_count);
    put_varint(claims, layout.rows.size());
    for (const Nester::Row& row : layout.rows) {
        const PairTable::Entry& track = profile.tracks.entries()[row.track];
        const trace::LocationInfo* own = own_location(profile, row);
        const auto rank = own_ranks.find(track.first);
        put(claims, own != nullptr ? RowState::own : row.extent.events == 0 ? RowState::empty : RowState::foreign);
        put(claims, own != nullptr ? own->location
                                   : trace::Location{.rank = rank == own_ranks.end() ? trace::unknown : rank->second});
        put_string(claims, track.first);
        put_string(claims, track.second);
        put(claims, row.level);
        put_signed(claims, order_in(profile.processes, track.first));
        put_signed(claims, order_in(profile.threads, row.track));
    }
}

std::map<std::size_t, Placement> settle(std::span<const Bytes> claims) {
    std::vector<Claim> all;
    for (const Bytes& bytes : claims) {
        for (ByteReader reader(bytes); !reader.at_end();) {
            all.push_back(read_claim(reader));
        }
    }
    choose_ranks(all);
    std::map<Rank, Threads> threads;
    for (Claim& claim : all) {
        for (RowClaim& row : claim.rows) {
            row.location.rank = row.location.rank == trace::unknown ? claim.rank : row.location.rank;
            threads[row.location.rank].add(row);
        }
    }
    for (auto& [rank, of_rank] : threads) {
        of_rank.number();
    }
    std::ranges::stable_sort(all, {}, [](const Claim& claim) { return std::pair(claim.rank, claim.first); });
    std::map<std::size_t, Placement> placements;
    Placement next;
    for (const Claim& claim : all) {
        if (claim.rank != next.rank) {
            next = {.rank = claim.rank};
        }
        Placement& placement = placements[claim.position] = next;
        for (const RowClaim& row : claim.rows) {
            placement.locations.push_back({row.location.rank, threads[row.location.rank].of(row)});
        }
        next.first_flow_id += claim.flow_id_count;
        ++next.ordinal;
    }
    return placements;
}

}  // namespace muster::formats::chrome
