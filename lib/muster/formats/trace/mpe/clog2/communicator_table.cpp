#include <muster/formats/trace/mpe/clog2/communicator_table.hpp>

#include <muster/formats/trace/mpe/writing.hpp>

namespace muster::formats::clog2 {
namespace {

constexpr std::int32_t inter_row = 0;
constexpr std::int32_t intra_row = 1;
constexpr std::int32_t local_row = 2;
constexpr std::int32_t remote_row = 3;

// The row's number keeps it apart from all others.
Gid plain_gid(std::size_t row, std::string_view host) {
    return {.random = static_cast<std::int32_t>(row),
            .clock_bits = std::bit_cast<std::uint64_t>(1.0),
            .host = std::string(mpe::fitted(host, host_size + 1))};
}

void store_gid(std::uint8_t* at, const Gid& gid) {
    store(at, byte_swapped(gid.random));
    store(at + 4, byte_swapped(gid.clock_bits));
    std::ranges::copy(gid.host, at + 12);
}

}  // namespace

CommunicatorTable::CommunicatorTable(const Context& context, const trace::Definitions& definitions, BlockWriter& blocks,
                                     Omissions& omissions)
    : definitions_(&definitions),
      blocks_(&blocks),
      omissions_(&omissions),
      world_size_(definitions.job_size),
      present_(ranks_of(definitions)),
      known_(definitions.communicators.size()),
      places_(context) {
    add_row(plain_gid(0, definitions.locations.empty() ? "" : definitions.locations[0].host), intra_row);
    for (const trace::Communicator& communicator : definitions.communicators) {
        ids_.emplace(communicator.key,
                     static_cast<trace::CommunicatorId>(&communicator - definitions.communicators.data()));
    }
}

std::int32_t CommunicatorTable::add_row(Gid gid, std::int32_t kind) {
    rows_.push_back({.gid = std::move(gid), .id = static_cast<std::int32_t>(rows_.size()), .kind = kind});
    return rows_.back().id;
}

void CommunicatorTable::write_record(double seconds, CommAction action, Address subject, trace::Rank world_rank) {
    NewRecord record = blocks_->add(Type::comm, seconds, world_id, world_rank, 0);
    record.numbers({static_cast<std::int32_t>(action), subject.comm, subject.rank, world_rank});
    store_gid(record.at(40), rows_[subject.comm].gid);
    world_size_ = std::max(world_size_, world_rank + 1);
}

// Each takes a record, so a vast communicator of a trace with few ranks keeps only those.
std::vector<trace::Rank> CommunicatorTable::ranks_in(const trace::RankList& list) {
    std::vector<trace::Rank> ranks = list.among(present_);
    const std::uint64_t absent = list.size() - ranks.size();
    if (absent > absent_members_left_) {
        omissions_->drop("members of communicators that are not in the trace", absent);
        return ranks;
    }
    absent_members_left_ -= absent;
    ranks.clear();
    for (const trace::RankList::Range& range : list.ranges()) {
        for (std::int32_t step = 0; step < range.count; ++step) {
            ranks.push_back(range.first + step * range.stride);
        }
    }
    return ranks;
}

void CommunicatorTable::start(double seconds) {
    for (const trace::LocationInfo& info : definitions_->locations) {
        join_world(info.location.rank, seconds);
    }
}

void CommunicatorTable::join_world(trace::Rank rank, double seconds) {
    if (selves_.contains(rank)) {
        return;
    }
    const auto& locations = definitions_->locations;
    const auto info =
        std::ranges::lower_bound(locations, trace::Location{.rank = rank}, {}, &trace::LocationInfo::location);
    const std::string host = info != locations.end() && info->location.rank == rank ? info->host : "";
    const std::int32_t self = selves_[rank] = add_row(plain_gid(rows_.size(), host), intra_row);
    omissions_->drop("the ends of long host names", rows_[self].gid.host == host ? 0 : 1);
    write_record(seconds, CommAction::world, {world_id, rank}, rank);
    write_record(seconds, CommAction::self, {self, 0}, rank);
}

std::pair<std::int32_t, bool> CommunicatorTable::place_in(Group& group, trace::Rank rank) {
    const std::int32_t place = places_.at({group.id, rank}, group.size);
    const bool is_new = place == group.size;
    group.size += is_new ? 1 : 0;
    return {place, is_new};
}

bool CommunicatorTable::holds(const Group& group, trace::Rank rank) {
    return group.size > 0 && places_.contains({group.id, rank});
}

// A rank that the definitions do not list among the members becomes the next one.
Address CommunicatorTable::address_in(Group& group, trace::Rank rank, double seconds) {
    if (group.id == world_id || rank == trace::unknown) {
        world_size_ = std::max(world_size_, rank + 1);
        return {group.id, rank};
    }
    const auto [place, is_new] = place_in(group, rank);
    if (is_new) {
        write_record(seconds, CommAction::intra, {group.id, place}, rank);
    }
    return {group.id, place};
}

CommunicatorTable::Groups CommunicatorTable::introduce_inter(const trace::Communicator& communicator, Gid gid,
                                                             double seconds) {
    Groups groups;
    groups[0].id = add_row(plain_gid(rows_.size(), ""), intra_row);
    const std::int32_t inter = add_row(std::move(gid), inter_row);
    rows_.push_back({.gid = rows_[groups[0].id].gid, .id = groups[0].id, .kind = local_row});
    groups[1].id = add_row(plain_gid(rows_.size(), ""), remote_row);
    // Each side has a GID of its own for the intercommunicator, and the table describes only the first side's.
    Gid other = rows_[inter].gid.holds_key() ? rows_[inter].gid : plain_gid(rows_.size(), "");
    other.clock_bits = std::bit_cast<std::uint64_t>(1.0);
    const std::array inter_ids{inter, add_row(std::move(other), trace::unknown)};
    for (const std::size_t side : {0U, 1U}) {
        for (const trace::Rank rank : ranks_in(side == 0 ? communicator.members : communicator.remote)) {
            Group& own = groups[side];
            const std::int32_t place = place_in(own, rank).first;
            write_record(seconds, CommAction::inter, {inter_ids[side], place}, rank);
            write_record(seconds, CommAction::local_group, {own.id, place}, rank);
            write_record(seconds, CommAction::remote_group, {groups[1 - side].id, trace::unknown}, rank);
        }
    }
    return groups;
}

CommunicatorTable::Groups CommunicatorTable::introduce(const trace::Communicator& communicator, trace::Rank user,
                                                       double seconds) {
    const std::string& key = communicator.key;
    if (key.empty() || key == "world") {
        return {};
    }
    if (key == fmt::format("self@{}", user)) {
        Group self{.id = selves_.at(user)};
        place_in(self, user);
        return {self};
    }
    const bool key_fits = mpe::fitted(key, host_size + 1) == key;
    omissions_->drop("communicator keys of more than 20 bytes", key_fits ? 0 : 1);
    Gid gid = key_fits ? Gid{.random = Gid::key_mark, .host = key} : plain_gid(rows_.size(), "");
    if (!communicator.members.empty() && !communicator.remote.empty()) {
        return introduce_inter(communicator, std::move(gid), seconds);
    }
    Groups groups{Group{.id = add_row(std::move(gid), intra_row)}};
    for (const trace::Rank rank : ranks_in(communicator.members)) {
        address_in(groups[0], rank, seconds);
    }
    return groups;
}

CommunicatorTable::Groups& CommunicatorTable::groups_of(trace::CommunicatorId id, trace::Rank user, double seconds) {
    std::optional<Groups>& groups = known_[id];
    if (!groups) {
        groups = introduce(definitions_->communicators[id], user, seconds);
    }
    return *groups;
}

std::optional<Address> CommunicatorTable::address(std::string_view key, trace::Rank rank, double seconds) {
    const auto id = key.empty() || key == "world" ? ids_.end() : ids_.find(key);
    if (id == ids_.end() || !definitions_->communicators[id->second].remote.empty()) {
        return std::nullopt;
    }
    return address_in(groups_of(id->second, rank, seconds)[0], rank, seconds);
}

std::pair<Address, Address> CommunicatorTable::address(const Occurrence& event, double seconds) {
    const trace::Rank rank = event.location.rank;
    Groups& groups = groups_of(event.detail.communicator, rank, seconds);
    const std::size_t side = holds(groups[1], rank) ? 1 : 0;
    // A collective's record has one communicator for both the process and the root.
    const bool crosses = is_message(event.kind) && groups[1].size > 0;
    trace::Rank peer = event.detail.peer;
    if (!crosses && groups[1].size > 0 && peer != trace::unknown && !holds(groups[side], peer)) {
        alter(*omissions_, {.what = "roots across an intercommunicator", .remedy = "written as unknown"}, event);
        peer = trace::unknown;
    }
    return {address_in(groups[side], rank, seconds), address_in(groups[crosses ? 1 - side : side], peer, seconds)};
}

void CommunicatorTable::finish(double seconds) {
    for (trace::CommunicatorId id = 1; id < known_.size(); ++id) {
        const trace::Communicator& communicator = definitions_->communicators[id];
        if (known_[id] || communicator.key == "world") {
            continue;
        }
        if (communicator.members.empty()) {
            omissions_->drop("communicators with no events and no known members");
            continue;
        }
        const trace::Rank lowest = communicator.members.lowest();
        if (selves_.contains(lowest) || !communicator.key.starts_with("self@")) {
            groups_of(id, lowest, seconds);
        }
    }
}

Bytes CommunicatorTable::table() const {
    Bytes bytes;
    put(bytes, byte_swapped(static_cast<std::int32_t>(rows_.size())));
    for (const Row& row : rows_) {
        std::array<std::uint8_t, table_row_size - 8> gid{};
        store_gid(gid.data(), row.gid);
        bytes.append(gid);
        put(bytes, byte_swapped(row.id));
        put(bytes, byte_swapped(row.kind));
    }
    return bytes;
}

}  // namespace muster::formats::clog2
