#include <muster/formats/trace/otf2/module/original/originals.hpp>

#include <muster/base/memory/store.hpp>
#include <muster/container/checksum.hpp>
#include <muster/formats/trace/otf2/module/conventions.hpp>

namespace muster::formats::otf2 {
namespace {

using trace::Rank;

// Our own attributes and parameter come first.
std::uint32_t first_id(Space space) {
    return space == Space::attribute ? mark_names.size() : space == Space::parameter ? stand_in_parameter + 1 : 0;
}

std::optional<Rank> moved(Rank rank, const std::vector<Move>& moves) {
    for (const Move& move : moves) {
        if (std::exchange(rank, move.to) != move.from) {
            return std::nullopt;
        }
    }
    return rank;
}

bool may_be(std::string_view of_trace, std::string_view of_archive) {
    return of_trace.empty() || of_archive.empty() || of_trace == of_archive;
}

}  // namespace

Originals::Originals(const trace::Definitions& definitions, std::shared_ptr<DefinitionQuota> quota)
    : share_(std::move(quota)) {
    for (trace::AttributeReader reader(definitions.attributes); reader.next();) {
        if (std::optional<Carried> carried = carried_by(reader.key(), reader.value(), share_)) {
            archives_.push_back({.original = Original(std::move(carried->contents)), .moves = carried->moves});
        }
    }
    if (!empty()) {
        Infos infos;
        for (const trace::LocationInfo& info : definitions.locations) {
            infos[info.location] = &info;
        }
        std::map<trace::Location, View> views;
        for (Archive& archive : archives_) {
            add(archive, infos, views);
        }
        for (auto& [location, view] : views) {
            views_[location] = &*distinct_views_.insert(std::move(view)).first;
        }
    }
    bind_comms(definitions);
}

void Originals::add(Archive& archive, const Infos& infos, std::map<trace::Location, View>& views) {
    const Original& original = archive.original;
    Seats seats;
    // By their places. Unknown if none of its locations is left.
    std::map<std::uint64_t, Rank> group_ranks;
    for (const auto& [place, seat] : original.contents().seats) {
        Rank& group_rank =
            group_ranks.emplace(original[place].values[slot::location_group], trace::unknown).first->second;
        const std::optional<Rank> rank = moved(seat.location.rank, archive.moves);
        const trace::Location location{.rank = rank.value_or(0), .thread = seat.location.thread};
        const auto info = infos.find(location);
        if (rank && (info == infos.end() ||
                     (may_be(info->second->name, original.name(place)) && may_be(info->second->host, seat.host)))) {
            seats[place] = location;
            group_rank = *rank;
            views[location].push_back(&archive);
        }
    }
    archive.ids.assign(original.contents().definitions.size(), undefined);
    for (std::uint32_t place = 0; place < archive.ids.size(); ++place) {
        const Entry entry{&archive, place};
        const Definition& definition = entry.definition();
        const auto group = group_ranks.find(place);
        const Rank rank = group == group_ranks.end() ? 0 : group->second;
        if (definition.is_world()) {
            add_world(archive, place, seats);
        } else if (rank == trace::unknown || lacks_part(entry) ||
                   (definition.kind == Defined::location && !seats.contains(place))) {
            has_conflicts_ = true;
        } else if (definition.kind == Defined::location) {
            archive.ids[place] = location_id(seats[place]);
            const auto [known, is_new] = locations_.emplace(archive.ids[place], entries_.size());
            if (is_new) {
                entries_.push_back(entry);
            }
            has_conflicts_ = has_conflicts_ || identity(entries_[known->second], 0) != identity(entry, 0);
        } else if (archives_.size() == 1) {
            archive.ids[place] = keep(entry);
        } else {
            const auto [known, is_new] = identities_.try_emplace(identity(entry, rank));
            archive.ids[place] = known->second = is_new ? keep(entry) : known->second;
        }
    }
}

// A paradigm can have only one world. That of MPI is in the order of the trace's ranks.
void Originals::add_world(Archive& archive, std::uint32_t place, const Seats& seats) {
    const Definition& definition = archive.original[place];
    const std::uint64_t paradigm = definition.values[slot::group_paradigm];
    World& world = worlds_[paradigm];
    archive.ids[place] = world.id = world.id == undefined ? keep({&archive, place}) : world.id;
    std::vector<std::uint64_t>& positions = archive.positions[paradigm];
    const std::size_t earlier = world.locations.size();
    for (const std::uint64_t member : definition.items()) {
        const std::optional<Rank> rank = moved(static_cast<Rank>(positions.size()), archive.moves);
        const std::uint64_t id = seats.contains(member) ? location_id(seats.at(member)) : undefined;
        if ((member != undefined && id == undefined) || (paradigm == OTF2_PARADIGM_MPI && !rank)) {
            positions.push_back(undefined);
        } else if (paradigm == OTF2_PARADIGM_MPI) {
            positions.push_back(static_cast<std::uint64_t>(rank.value_or(0)));
            mpi_size_ = std::max(mpi_size_.value_or(0), positions.back() + 1);
        } else if (const std::uint64_t known = world.positions.emplace(id, world.locations.size()).first->second;
                   known < earlier) {
            positions.push_back(known);
        } else {
            positions.push_back(world.locations.size());
            world.locations.push_back(id);
        }
    }
    mpi_size_ = paradigm == OTF2_PARADIGM_MPI ? mpi_size_.value_or(0) : mpi_size_;
}

bool Originals::lacks_part(const Entry& entry) const {
    const Definition& given = entry.definition();
    const Definition ours = renumbered(entry);
    for (std::size_t at = 1; at < given.values.size(); ++at) {
        if (ours.values[at] == undefined && given.values[at] != undefined) {
            return true;
        }
    }
    return given.own_space() == Space::plain && ours.values[0] == undefined && given.values[0] != undefined;
}

std::uint64_t Originals::identity(const Entry& entry, Rank rank) const {
    const Original& original = entry.original();
    Definition ours = renumbered(entry);
    for (std::size_t at = 0; at < ours.values.size(); ++at) {
        if (ours.space_of(at) == Space::string && ours.values[at] != undefined) {
            ours.values[at] = container::checksum(as_bytes(original.text(ours.values[at])));
        }
    }
    if (ours.kind == Defined::paradigm) {
        ours.values.resize(1);
    } else if (ours.kind == Defined::location) {
        ours.values[slot::location_events] = 0;
    } else if (ours.own_space() != Space::plain) {
        // The reader gives events this label again.
        ours.values[slot::id] = container::checksum(as_bytes(original.label(entry.place)));
    }
    ours.values.insert(ours.values.end(), {static_cast<std::uint64_t>(ours.kind), static_cast<std::uint64_t>(rank),
                                           original.is_rival(entry.place) ? 1U : 0U});
    return container::checksum(bytes_in(ours.values));
}

std::uint64_t Originals::keep(const Entry& entry) {
    const Space space = entry.definition().own_space();
    const std::uint32_t id = end_of(space);
    if (space == Space::io_paradigm && id == OTF2_UNDEFINED_IO_PARADIGM) {
        has_conflicts_ = true;
        return undefined;
    }
    by_id_[space].push_back(static_cast<std::uint32_t>(entries_.size()));
    entries_.push_back(entry);
    return id;
}

const Contents* Originals::only() const { return archives_.size() == 1 ? &archives_[0].original.contents() : nullptr; }

const Originals::Entry* Originals::entry(Space space, std::uint64_t id) const {
    if (space == Space::location) {
        const auto found = locations_.find(id);
        return found == locations_.end() ? nullptr : &entries_[found->second];
    }
    return id >= first_id(space) && id < end_of(space) ? &entries_[by_id_.at(space)[id - first_id(space)]] : nullptr;
}

std::uint32_t Originals::end_of(Space space) const {
    const auto found = by_id_.find(space);
    return first_id(space) + static_cast<std::uint32_t>(found == by_id_.end() ? 0 : found->second.size());
}

Definition Originals::renumbered(const Entry& entry) const {
    Definition ours = entry.definition();
    for (std::size_t at = 0; std::uint64_t& value : ours.values) {
        if (const Space space = ours.space_of(at++);
            space != Space::plain && space != Space::string && value != undefined) {
            value = entry.archive->ids[value];
        }
    }
    if (ours.own_space() != Space::plain) {
        ours.values[slot::id] = entry.id();
    }
    if (ours.is_world()) {
        const std::vector<std::uint64_t>& locations = worlds_.at(ours.values[slot::group_paradigm]).locations;
        ours.values.resize(slot::group_size);
        ours.values.push_back(locations.size());
        ours.values.insert(ours.values.end(), locations.begin(), locations.end());
    } else if (ours.is_group_of(OTF2_GROUP_TYPE_COMM_GROUP) &&
               entry.archive->positions.contains(ours.values[slot::group_paradigm])) {
        const std::vector<std::uint64_t>& positions = entry.archive->positions.at(ours.values[slot::group_paradigm]);
        for (std::uint64_t& member : std::span(ours.values).subspan(slot::group_size + 1)) {
            member = member < positions.size() ? positions[member] : undefined;
        }
    }
    return ours;
}

template <class Find>
std::optional<Originals::Entry> Originals::agree(const View& view, const Find& place_in) {
    std::optional<Entry> agreed;
    for (const Archive* archive : view) {
        if (const std::optional<std::uint32_t> place = place_in(*archive)) {
            const Entry found{archive, *place};
            if (found.id() == undefined || (agreed && agreed->id() != found.id())) {
                has_conflicts_ = true;
                return std::nullopt;
            }
            agreed = found;
        }
    }
    return agreed;
}

std::optional<Originals::Entry> Originals::find(const View& view, Original::Key key) {
    return agree(view, [key](const Archive& archive) { return archive.original.find(key); });
}

std::optional<Originals::Entry> Originals::find_metric(const View& view, trace::Location recorder,
                                                       std::string_view member, std::string_view scope) {
    return agree(view, [&](const Archive& archive) {
        const trace::Location before{.rank = archive.moves.empty() ? recorder.rank : archive.moves[0].from,
                                     .thread = recorder.thread};
        const auto instance = archive.original.find(Original::key_of_metric(member, scope, before));
        return instance ? instance : archive.original.find(Original::key_of_metric(member, scope, std::nullopt));
    });
}

// Nothing unless messages can be addressed in it by rank.
std::optional<trace::RankList> Originals::ranks_in(const Archive& archive, std::uint64_t group) const {
    if (group == undefined || !archive.original[group].is_group_of(OTF2_GROUP_TYPE_COMM_GROUP)) {
        return std::nullopt;
    }
    const Definition ours = renumbered({&archive, static_cast<std::uint32_t>(group)});
    const std::uint64_t paradigm = ours.values[slot::group_paradigm];
    const bool is_global = (ours.values[slot::group_flags] & OTF2_GROUP_FLAG_GLOBAL_MEMBERS) != 0;
    if (!archive.positions.contains(paradigm) || (is_global && paradigm != OTF2_PARADIGM_MPI)) {
        return std::nullopt;
    }
    std::vector<Rank> ranks;
    for (const std::uint64_t member :
         is_global&& ours.items().empty() ? archive.positions.at(paradigm) : ours.items()) {
        ranks.push_back(
            static_cast<Rank>(paradigm == OTF2_PARADIGM_MPI ? member : worlds_.at(paradigm).locations[member]));
    }
    return std::ranges::count(ranks, trace::unknown) == 0 ? std::optional(trace::RankList(ranks)) : std::nullopt;
}

void Originals::bind_comm(const Entry& entry, const trace::Definitions& definitions,
                          const std::map<std::string_view, trace::CommunicatorId>& by_key) {
    const Original& original = entry.original();
    const Definition& comm = entry.definition();
    const std::uint64_t group = comm.values[slot::comm_group];
    const auto bind = [&](trace::CommunicatorId communicator, Rank rank, bool is_global) {
        has_conflicts_ = has_conflicts_ || comms_[communicator].is_original;
        if (!comms_[communicator].is_original) {
            comms_[communicator] = {static_cast<OTF2_CommRef>(entry.id()), true, is_global};
            communicators_[{comms_[communicator].id, rank}] = communicator;
        }
    };
    if (comm.kind == Defined::comm && group != undefined && original[group].is_group_of(OTF2_GROUP_TYPE_COMM_SELF)) {
        const std::string prefix =
            (original.name(entry.place) == "MPI_COMM_SELF" ? "self" : original.label(entry.place)) + '@';
        for (auto at = by_key.lower_bound(prefix); at != by_key.end() && at->first.starts_with(prefix); ++at) {
            const trace::Communicator& self = definitions.communicators[at->second];
            if (self.members.size() == 1 && self.remote.empty() &&
                self.key == prefix + std::to_string(self.members.lowest())) {
                bind(at->second, self.members.lowest(), false);
            }
        }
    } else if (const auto found = by_key.find(original.label(entry.place)); found != by_key.end()) {
        const trace::Communicator& communicator = definitions.communicators[found->second];
        const auto is_global = [&](std::uint64_t side) {
            return (original[side].values[slot::group_flags] & OTF2_GROUP_FLAG_GLOBAL_MEMBERS) != 0;
        };
        const std::uint64_t other = comm.kind == Defined::comm ? group : comm.values[slot::comm_other_group];
        const auto members = ranks_in(*entry.archive, group);
        const auto remote = comm.kind == Defined::comm ? trace::RankList() : ranks_in(*entry.archive, other);
        if (((members == communicator.members && remote == communicator.remote) ||
             (members == communicator.remote && remote == communicator.members)) &&
            !communicator.members.empty() && is_global(group) == is_global(other)) {
            bind(found->second, trace::unknown, is_global(group));
        }
    }
}

// The others follow. That for "none" is last, since a copy has no use for it.
void Originals::bind_comms(const trace::Definitions& definitions) {
    comms_.resize(definitions.communicators.size());
    std::map<std::string_view, trace::CommunicatorId> by_key;
    for (trace::CommunicatorId id = 1; id < comms_.size() && !empty(); ++id) {
        by_key[definitions.communicators[id].key] = id;
    }
    OTF2_CommRef next = 0;
    for (; next < end_of(Space::comm); ++next) {
        bind_comm(*entry(Space::comm, next), definitions, by_key);
    }
    for (std::size_t turn = 0; turn < comms_.size(); ++turn) {
        const auto communicator = static_cast<trace::CommunicatorId>(empty() ? turn : (turn + 1) % comms_.size());
        if (!comms_[communicator].is_original) {
            comms_[communicator].id = next++;
            if (!empty()) {
                communicators_[{comms_[communicator].id, trace::unknown}] = communicator;
            }
        }
    }
}

trace::CommunicatorId Originals::communicator_of(OTF2_CommRef id, Rank rank) const {
    if (empty()) {
        return id < comms_.size() ? id : 0;
    }
    auto found = communicators_.find({id, rank});
    found = found != communicators_.end() ? found : communicators_.find({id, trace::unknown});
    return found == communicators_.end() ? 0 : found->second;
}

}  // namespace muster::formats::otf2
