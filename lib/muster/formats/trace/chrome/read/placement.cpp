#include <muster/formats/trace/chrome/read/placement.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/io/input_order.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/container/checksum.hpp>
#include <muster/formats/trace/chrome/common/fields.hpp>
#include <muster/trace/merge/assigned_rank.hpp>

#include <filesystem>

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

struct MemberClaim {
    std::string_view key;
    std::uint64_t hash;
    std::uint64_t size;
};

struct Claim {
    std::size_t position;
    Rank rank;
    trace::Time first;
    trace::Time last;
    std::uint64_t flow_id_count;
    /// The same for the files that one process may have written one after the other. Empty if there is no telling.
    std::string_view worker;
    std::vector<RowClaim> rows;
    std::vector<MemberClaim> members;
    /// The one of them that comes first among the inputs, if that is another.
    const Claim* leader = nullptr;
    std::string note;
};

Claim read_claim(ByteReader& reader) {
    Claim claim{.position = reader.varint(),
                .rank = reader.get<Rank>(),
                .first = reader.get<trace::Time>(),
                .last = reader.get<trace::Time>(),
                .flow_id_count = reader.varint(),
                .worker = reader.string()};
    for (std::size_t count = reader.count(); count > 0; --count) {
        claim.rows.push_back({.state = reader.get<RowState>(),
                              .location = reader.get<trace::Location>(),
                              .key = {Id::of(reader.string()), Id::of(reader.string()), reader.get<std::uint32_t>()},
                              .order = {reader.signed_varint(), reader.signed_varint()}});
    }
    for (std::size_t count = reader.count(); count > 0; --count) {
        claim.members.push_back({.key = reader.string(), .hash = reader.get<std::uint64_t>(), .size = reader.varint()});
    }
    return claim;
}

bool is_pytorch(const Profile& profile) {
    return Fields(profile.attributes).has("schemaVersion") || Fields(profile.attributes).has("traceName");
}

// PyTorch's handler for TensorBoard writes WORKER.TIME.pt.trace.json, and scripts number the files by step.
std::string worker_of(const Profile& profile) {
    std::string_view path = profile.file;
    path.remove_suffix(path.ends_with(".gz") ? 3 : 0);
    const std::size_t leaf = path.rfind('/') + 1;
    const std::size_t ending = path.rfind(".pt.trace.json");
    const std::size_t dot = path.substr(0, ending).find_last_not_of("0123456789");
    std::string name = lower_case(path.substr(leaf));
    if (ending != std::string_view::npos && dot != std::string_view::npos && dot >= leaf && path[dot] == '.') {
        name = path.substr(leaf, dot - leaf);
    } else if (Fields(profile.attributes).has("traceName") && name.find("rank") == std::string::npos &&
               name.find("worker") == std::string::npos) {
        std::erase_if(name, [](char c) { return c >= '0' && c <= '9'; });
    } else {
        return "";
    }
    // The other pids are the numbers of devices.
    std::int64_t pid = 0;
    for (const PairTable::Entry& track : profile.tracks.entries()) {
        pid = std::max(pid, to_integer(track.first).value_or(0));
    }
    return fmt::format("{}{} {} {}", path.substr(0, leaf), name, profile.host, pid);
}

// Files that overlap in time are of several processes, whatever they are called. `claims` ascend by position.
void find_leaders(std::vector<Claim>& claims) {
    std::map<std::string_view, std::vector<Claim*>> workers;
    for (Claim& claim : claims) {
        if (claim.rank == trace::unknown && !claim.worker.empty()) {
            workers[claim.worker].push_back(&claim);
        }
    }
    for (auto& [worker, files] : workers) {
        const Claim* leader = files.front();
        std::ranges::sort(files, {}, &Claim::first);
        const auto overlap = [](const Claim* a, const Claim* b) { return a->last >= b->first; };
        if (std::ranges::adjacent_find(files, overlap) == files.end()) {
            for (Claim* file : files) {
                file->leader = file == leader ? nullptr : leader;
            }
        }
    }
}

std::string note_on(std::span<Claim* const> unranked) {
    trace::RankList ranks;
    for (const Claim* claim : unranked) {
        if (claim->leader == nullptr) {
            ranks.push_back(claim->rank);
        }
    }
    const std::string subject = unranked.size() == 1
                                    ? ": states no rank, and is"
                                    : fmt::format(" and {} more: state no rank, and are", unranked.size() - 1);
    return fmt::format("{} taken for rank{} {}{}; --as-rank gives others", subject, ranks.size() == 1 ? "" : "s",
                       ranks.text(),
                       ranks.size() < unranked.size() ? ", one for the successive profiles of each process" : "");
}

// The keys whose values differ from file to file, as far as a trace's attributes have room for all the values.
std::vector<std::string> members_that_differ(std::span<const Claim> claims) {
    struct Member {
        std::uint64_t hash;
        std::uint64_t size = 0;
        bool differs = false;
    };
    std::map<std::string_view, Member> members;
    for (const Claim& claim : claims) {
        for (const MemberClaim& own : claim.members) {
            Member& member = members.try_emplace(own.key, Member{.hash = own.hash}).first->second;
            member.size += own.size;
            member.differs = member.differs || member.hash != own.hash;
        }
    }
    std::set<std::pair<std::uint64_t, std::string_view>> by_size;
    for (const auto& [key, member] : members) {
        if (member.differs) {
            by_size.emplace(member.size, key);
        }
    }
    std::vector<std::string> keys;
    for (std::uint64_t total = 0; const auto& [size, key] : by_size) {
        if (total += size; total <= trace::max_attributes_size / 2) {
            keys.emplace_back(key);
        }
    }
    return keys;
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
    find_leaders(claims);
    std::vector<Claim*> unranked;
    std::vector<Claim*> displaced;
    std::size_t followers = 0;
    for (Claim& claim : claims) {
        if (claim.rank != trace::unknown) {
            continue;
        }
        unranked.push_back(&claim);
        claim.rank = static_cast<Rank>(claim.position - followers);
        if (claim.leader != nullptr) {
            ++followers;
        } else if (!taken.insert(claim.rank).second) {
            displaced.push_back(&claim);
        }
    }
    Rank lowest_free = 0;
    for (Claim* claim : displaced) {
        while (!taken.insert(lowest_free).second) {
            ++lowest_free;
        }
        claim->rank = lowest_free;
    }
    for (Claim* claim : unranked) {
        claim->rank = claim->leader != nullptr ? claim->leader->rank : claim->rank;
    }
    if (!unranked.empty() && claims.back().position > 0) {
        unranked.front()->note = note_on(unranked);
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
    const FlowSummary::Ids& ids = layout.flows.ids.at(name);
    const auto own_rank = static_cast<std::uint64_t>(rank);
    if (ids.start && first_flow_id + layout.flows.id_count <= flows_of_a_rank && own_rank < hashed / flows_of_a_rank) {
        return own_rank * flows_of_a_rank + first_flow_id + *ids.start + (id - ids.least);
    }
    const std::array<std::uint64_t, 4> key{own_rank, ordinal, name, id};
    return hashed | container::checksum({reinterpret_cast<const std::uint8_t*>(key.data()), sizeof key});
}

std::optional<Rank> rank_of_folder(std::string_view path) {
    const std::optional<std::int64_t> rank =
        rank_in_name(std::filesystem::path(path).parent_path().filename().native());
    return rank && *rank <= trace::max_rank ? std::optional(static_cast<Rank>(*rank)) : std::nullopt;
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
    put(claims, wrapping_add(extent.last, profile.base.value_or(0)));
    put_varint(claims, layout.flows.id_count);
    put_string(claims, worker_of(profile));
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
    Bytes members;
    std::size_t count = 0;
    for (trace::AttributeReader reader(is_pytorch(profile) ? profile.attributes.bytes() : ByteView()); reader.next();
         ++count) {
        const trace::Attributes member = trace::Attributes().add(reader.key(), reader.value());
        put_string(members, reader.key());
        put(members, container::checksum(member));
        put_varint(members, member.bytes().size());
    }
    put_varint(claims, count);
    claims.append(members);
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
    const std::vector<std::string> own_members = members_that_differ(all);
    std::map<std::size_t, Placement> placements;
    Placement next;
    for (const Claim& claim : all) {
        if (claim.rank != next.rank) {
            next = {.rank = claim.rank};
        }
        Placement& placement = placements[claim.position] = next;
        placement.note = claim.note;
        if (!claim.members.empty()) {
            placement.own_members = own_members;
        }
        for (const RowClaim& row : claim.rows) {
            placement.locations.push_back({row.location.rank, threads[row.location.rank].of(row)});
        }
        next.first_flow_id += claim.flow_id_count;
        ++next.ordinal;
    }
    return placements;
}

}  // namespace muster::formats::chrome
