#include <muster/formats/trace/mpe/clog2/job.hpp>

#include <muster/container/checksum.hpp>
#include <muster/formats/trace/mpe/clog2/built_in.hpp>

#include <fmt/core.h>

namespace muster::formats::clog2 {
namespace {

using trace::Kind;

std::string short_hash(const std::string& text) {
    return fmt::format("{:012x}", container::checksum(as_bytes(text)) >> 16U);
}

std::string key_of(const CommRecord& record) {
    if (record.action == CommAction::world) {
        return "world";
    }
    if (record.action == CommAction::self) {
        return fmt::format("self@{}", record.world_rank);
    }
    if (record.gid->holds_key()) {
        return record.gid->host;
    }
    return "comm-" + short_hash(fmt::format("{}/{}/{}", record.gid->random, record.gid->clock_bits, record.gid->host));
}

// Each side of an intercommunicator has a GID of its own, and a merged file's messages name only the two groups.
// So the pair of groups is its identity.
std::string inter_key(const Gid& gid, const std::string& local, const std::string& remote) {
    return gid.holds_key() ? gid.host : "inter-" + short_hash(std::min(local, remote) + std::max(local, remote));
}

// Empty if a rank's file is plainly missing.
trace::RankList list_of(const Members& members) {
    trace::RankList list;
    if (!members.empty() && members.rbegin()->first == std::ssize(members) - 1) {
        for (const auto& [rank, world_rank] : members) {
            list.push_back(world_rank);
        }
    }
    return list;
}

void account_for_communicators(const FileSurvey& survey, const Dictionary& dictionary, Account& account) {
    for (const auto& [comm, peer_comm, peer] : survey.addresses) {
        const auto found = dictionary.communicators.find({comm, peer_comm});
        if (found == dictionary.communicators.end() ||
            (peer >= 0 && found->second.peers && !found->second.peers->contains(peer))) {
            account.omit("peers and roots that no input places in their communicator become unknown");
        }
    }
    std::map<std::pair<trace::Rank, std::int32_t>, const Gid*> local_groups;
    std::set<std::tuple<trace::Rank, Gid, Gid>> joined;
    for (const CommRecord& record : survey.comms) {
        const Gid*& local = local_groups[{record.world_rank, record.thread}];
        local = record.action == CommAction::local_group ? record.gid : local;
        if (record.action == CommAction::remote_group && local != nullptr &&
            !joined.emplace(record.world_rank, *local, *record.gid).second) {
            account.omit("intercommunicators between the same two groups become one");
        }
    }
}

}  // namespace

void Job::learn(const FileSurvey& survey) {
    finished_ = finished_ && survey.finished;
    for (const auto& [rank, types] : survey.types) {
        types.for_each([&, definer = rank](std::int32_t event, DefinitionPool::Handle type) {
            learn_type(event, definer, pool_->type_of(type));
        });
    }
    for (const auto& [rank, uses] : survey.uses) {
        uses.for_each([&](std::int32_t event, std::uint64_t) { used_.insert(event); });
    }
    for (const CommRecord& record : survey.comms) {
        Group& group = groups_[*record.gid];
        if (group.key.empty() || record.action == CommAction::world || record.action == CommAction::self) {
            group.key = key_of(record);
        }
        if (record.rank >= 0) {
            (*group.members)[record.rank] = record.world_rank;
        }
    }
}

void Job::learn_type(std::int32_t event, trace::Rank rank, const EventType& type) {
    auto& known = types_.try_emplace(event, rank, type).first->second;
    if (rank < known.first) {
        known = {rank, type};
    }
}

Bytes Job::knowledge() const {
    Bytes out;
    put(out, finished_);
    put_varint(out, types_.size());
    for (const auto& [event, known] : types_) {
        const auto& [rank, type] = known;
        put(out, event);
        put(out, rank);
        put(out, type.kind);
        for (const std::string* text :
             {&type.name->text, &type.name->colour, &type.name->category, &type.name->layout}) {
            put_string(out, *text);
        }
    }
    put_varint(out, used_.size());
    for (const std::int32_t event : used_) {
        put(out, event);
    }
    for (const auto& [gid, group] : groups_) {
        put(out, gid.random);
        put(out, gid.clock_bits);
        put_string(out, gid.host);
        put_string(out, group.key);
        put_varint(out, group.members->size());
        for (const auto& [rank, world_rank] : *group.members) {
            put(out, rank);
            put(out, world_rank);
        }
    }
    return out;
}

void Job::learn(ByteView knowledge) {
    ByteReader reader(knowledge);
    const auto text = [&] { return std::string(reader.string()); };
    finished_ = reader.get<bool>() && finished_;
    for (std::size_t left = reader.count(); left > 0; --left) {
        const auto [event, rank] = reader.get<std::array<std::int32_t, 2>>();
        const auto kind = reader.get<Kind>();
        learn_type(event, rank, EventType::of(kind, {text(), text(), text(), text()}));
    }
    for (std::size_t left = reader.count(); left > 0; --left) {
        used_.insert(reader.get<std::int32_t>());
    }
    while (!reader.at_end()) {
        Group& group = groups_[{reader.get<std::int32_t>(), reader.get<std::uint64_t>(), text()}];
        if (const std::string key = text(); group.key.empty() || key == "world" || key.starts_with("self@")) {
            group.key = key;
        }
        for (std::size_t left = reader.count(); left > 0; --left) {
            const auto [rank, world_rank] = reader.get<std::array<std::int32_t, 2>>();
            (*group.members)[rank] = world_rank;
        }
    }
}

std::optional<EventType> Job::own_type(const FileSurvey& survey, RankAndEvent use) const {
    const auto types = survey.types.find(use.first);
    const DefinitionPool::Handle type = types == survey.types.end() ? 0 : types->second.find(use.second);
    return type == 0 ? std::nullopt : std::optional(pool_->type_of(type));
}

// A rank's own definition counts first, since ranks that allocate ids in different orders define them differently.
EventType Job::type_of(const FileSurvey& survey, RankAndEvent use, std::uint64_t count) const {
    const std::int32_t event = use.second;
    if (const std::optional<EventType> own = own_type(survey, use)) {
        return *own;
    }
    if (const auto shared = types_.find(event); shared != types_.end()) {
        return shared->second.second;
    }
    // In a finished job an MPI call that starts also ends. If none does, the program has chosen that id by itself.
    const std::optional<EventType> built_in = built_in_type(event);
    if (built_in && (built_in->kind == Kind::instant || !finished_ || used_.contains(event ^ 1) || count == 0)) {
        return *built_in;
    }
    return EventType::of(Kind::instant, {.text = fmt::format("event {}", event)});
}

void Job::resolve_events(const FileSurvey& survey, trace::Part& part, Dictionary& dictionary) {
    std::vector<trace::Name>& names = part.definitions.names;
    std::unordered_multimap<std::size_t, trace::NameId> ids_by_hash;
    DefinitionShare names_share(quota_);
    const auto id_of = [&](const trace::Name& name) {
        const std::size_t hash = std::hash<std::string>()(name.text + name.colour + name.layout);
        for (auto [known, end] = ids_by_hash.equal_range(hash); known != end; ++known) {
            if (names[known->second] == name) {
                return known->second;
            }
        }
        names_share.add(sizeof name + 48);
        names.push_back(name);
        return ids_by_hash.emplace(hash, static_cast<trace::NameId>(names.size() - 1))->second;
    };
    for (const auto& [rank, types] : survey.types) {
        types.for_each([&](std::int32_t, DefinitionPool::Handle type) { id_of(*pool_->type_of(type).name); });
    }
    const auto event_of = [&](RankAndEvent use, std::uint64_t count) -> Dictionary::Event {
        const EventType type = type_of(survey, use, count);
        std::shared_ptr<const CargoLayout>& layout = layouts_[type.name->layout];
        if (!layout) {
            layout = std::make_shared<CargoLayout>(type.name->layout);
        }
        return {use, type.kind, trace::operation_of(type.name->text), id_of(*type.name), layout};
    };
    const auto enter = [&](RankAndEvent use, std::uint64_t count) -> const Dictionary::Event& {
        const auto shared = types_.find(use.second);
        const std::optional<EventType> own = own_type(survey, use);
        // For a file of one rank, the list is the smaller table.
        if (survey.uses.size() == 1 || shared == types_.end() || (own && *own != shared->second.second)) {
            dictionary.share.add(sizeof(Dictionary::Event));
            return dictionary.events.emplace_back(event_of(use, count));
        }
        const auto [common, is_new] = dictionary.common_events.try_emplace(use.second);
        return is_new ? common->second = event_of(use, count) : common->second;
    };
    for (const auto& [rank, uses] : survey.uses) {
        uses.for_each([&, user = rank](std::int32_t event, std::uint64_t count) {
            part.summary->kinds[static_cast<std::size_t>(enter({user, event}, count).kind)] += count;
        });
    }
    if (survey.source_locations > 0) {
        dictionary.source_location = id_of({.text = std::string(source_location_name)});
    }
}

trace::CommunicatorId Job::define(trace::Definitions& definitions, std::string key, const Group& group,
                                  const Group* other) {
    trace::Communicator communicator{.key = std::move(key)};
    // Once is enough, and once in each file would grow with the square of the ranks.
    if (described_.insert(communicator.key).second) {
        communicator.members = list_of(*group.members);
        communicator.remote = other == nullptr ? trace::RankList() : list_of(*other->members);
        if (!communicator.remote.empty() && communicator.remote.lowest() < communicator.members.lowest()) {
            std::swap(communicator.members, communicator.remote);
        }
    }
    definitions.communicators.push_back(std::move(communicator));
    return static_cast<trace::CommunicatorId>(definitions.communicators.size() - 1);
}

void Job::resolve_communicators(const FileSurvey& survey, trace::Definitions& definitions, Dictionary& dictionary) {
    auto& known = dictionary.communicators;
    definitions.communicators.push_back(
        {.key = "world", .members = trace::RankList::world(survey.preamble.world_size)});
    known[{world_id, world_id}] = {.id = 1};

    // An intercommunicator takes three records, between which other threads' records may lie.
    struct Opening {
        const CommRecord* inter = nullptr;
        const CommRecord* local = nullptr;
    };
    std::map<std::pair<trace::Rank, std::int32_t>, Opening> openings;
    for (const CommRecord& record : survey.comms) {
        const Group& group = groups_.at(*record.gid);
        Opening& opening = openings[{record.world_rank, record.thread}];
        dictionary.communicator_keys.try_emplace(record.id, group.key);
        if (record.action == CommAction::inter) {
            opening = {.inter = &record};
        } else if (record.action == CommAction::local_group) {
            opening.local = &record;
        } else if (record.action == CommAction::remote_group) {
            if (opening.inter != nullptr && opening.local != nullptr &&
                !known.contains({opening.inter->id, opening.inter->id})) {
                const Group& local = groups_.at(*opening.local->gid);
                dictionary.communicator_keys[opening.inter->id] = local.key;
                const Dictionary::Communicator inter{
                    .id = define(definitions, inter_key(*opening.inter->gid, local.key, group.key), local, &group),
                    .peers = group.members};
                known[{opening.inter->id, opening.inter->id}] = known[{opening.local->id, record.id}] = inter;
            }
        } else if (!known.contains({record.id, record.id})) {
            known[{record.id, record.id}] = {.id = define(definitions, group.key, group, nullptr),
                                             .peers = group.members};
        }
        if (record.action == CommAction::self || record.action == CommAction::world) {
            // The world's GID bears the host of rank 0.
            definitions.locations.push_back({.location = {.rank = record.world_rank},
                                             .host = record.action == CommAction::self ? record.gid->host : ""});
        }
    }
}

Dictionary Job::resolve(const FileSurvey& survey, trace::Part& part) {
    // An entry in each of its two maps.
    constexpr std::uint64_t communicator_bytes = 192;
    Dictionary dictionary{.share = DefinitionShare(quota_)};
    part.summary = survey.summary;
    part.definitions.job_size = survey.preamble.world_size;
    part.definitions.corrections = survey.corrections;
    resolve_events(survey, part, dictionary);
    resolve_communicators(survey, part.definitions, dictionary);
    dictionary.events.shrink_to_fit();
    dictionary.share.add(dictionary.communicators.size() * communicator_bytes);
    survey.constants.add_to(part.definitions);
    part.account = survey.account;
    account_for_communicators(survey, dictionary, part.account);
    part.account.close();
    return dictionary;
}

}  // namespace muster::formats::clog2
