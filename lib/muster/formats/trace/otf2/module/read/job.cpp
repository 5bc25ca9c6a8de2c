#include <muster/formats/trace/otf2/module/read/job.hpp>

#include <muster/base/wide.hpp>
#include <muster/formats/trace/otf2/module/conventions.hpp>
#include <muster/trace/native/catalogue.hpp>

#include <charconv>

namespace muster::formats::otf2 {
namespace {

using trace::Rank;

// An accelerator's context belongs to the process that made it.
OTF2_LocationGroupRef process_of(const Globals& all, OTF2_LocationGroupRef id) {
    for (std::size_t steps = 0; steps < all.location_groups.size(); ++steps) {
        const Globals::LocationGroup* group = find_in(all.location_groups, id);
        if (group == nullptr || group->is_process || !all.location_groups.contains(group->creator)) {
            break;
        }
        id = group->creator;
    }
    return id;
}

std::string host_of(const Globals& all, OTF2_LocationGroupRef process) {
    const Globals::LocationGroup* group = find_in(all.location_groups, process);
    if (group == nullptr || !all.nodes.contains(group->node)) {
        return "";
    }
    OTF2_SystemTreeNodeRef id = group->node;
    for (std::size_t steps = 0; steps < all.nodes.size() && all.nodes.contains(id); ++steps) {
        const Globals::Node& node = all.nodes.at(id);
        if (all.shared_memory_nodes.contains(id) || all.text(node.kind) == "node") {
            return all.text(node.name);
        }
        id = node.parent;
    }
    return all.text(all.nodes.at(group->node).name);
}

void append_from_hex(Bytes& bytes, std::string_view hex) {
    for (; hex.size() >= 2; hex.remove_prefix(2)) {
        if (std::from_chars(hex.begin(), hex.begin() + 2, *bytes.extend(1), 16).ptr != hex.begin() + 2) {
            malformed("the property {} is not in hex", catalogue_property);
        }
    }
}

bool names_agree(const Globals& all, const trace::Definitions& definitions) {
    const auto agrees = [&](OTF2_Type type, std::size_t id, std::string_view text) {
        return text.starts_with(all.name(type, id)) && all.names.contains(type) && all.names.at(type).contains(id);
    };
    for (std::size_t id = 0; id < definitions.names.size(); ++id) {
        if (!agrees(OTF2_TYPE_REGION, id, definitions.names[id].text)) {
            return false;
        }
    }
    for (std::size_t id = 0; id < mark_names.size(); ++id) {
        if (!agrees(OTF2_TYPE_ATTRIBUTE, id, mark_names[id])) {
            return false;
        }
    }
    return all.names.at(OTF2_TYPE_REGION).size() == definitions.names.size() &&
           all.comms.size() == definitions.communicators.size() && all.comms.rbegin()->first == all.comms.size() - 1 &&
           all.ticks_per_second == trace::nanoseconds_per_second;
}

trace::RankList known_ranks(const std::vector<Rank>& ranks) {
    return std::ranges::count(ranks, trace::unknown) == 0 ? trace::RankList(ranks) : trace::RankList();
}

}  // namespace

Job::Job(const Context& context, Globals globals) : context_(&context), globals_(std::move(globals)) {
    is_own_ = adopt_own_definitions();
    if (is_own_) {
        place_own_locations();
    } else {
        place_locations();
        name_regions();
        describe_trace();
        find_world();
    }
    std::ranges::sort(places_, {}, &Place::location);
    std::set<std::string> keys;
    for (const auto& [id, attribute] : globals_.attributes) {
        const std::string key = globals_.text(attribute.name);
        attribute_keys_[id] = is_own_ || keys.insert(key).second ? key : fmt::format("{}#{}", key, id);
    }
}

// Another program may have rewritten the archive, kept our properties and changed the ids. Then it is theirs.
bool Job::adopt_own_definitions() {
    Bytes catalogue;
    for (const auto& [name, type, value] : globals_.node_properties) {
        if (type == OTF2_TYPE_STRING && globals_.text(name) == catalogue_property) {
            append_from_hex(catalogue, globals_.text(value.stringRef));
        } else if (type == OTF2_TYPE_INT64 && globals_.text(name) == origin_property) {
            origin_ = value.int64;
        }
    }
    if (catalogue.empty()) {
        return false;
    }
    trace::Definitions own = trace::native::decode_catalogue(catalogue).definitions;
    if (!names_agree(globals_, own)) {
        return false;
    }
    definitions_ = std::move(own);
    dense_regions_ = static_cast<std::uint32_t>(definitions_.names.size());
    return true;
}

void Job::place_own_locations() {
    for (const auto& [id, defined] : globals_.locations) {
        const trace::Location location{.rank = static_cast<Rank>(id), .thread = static_cast<std::uint32_t>(id >> 32U)};
        if (location.rank < 0 || location.rank > trace::max_rank) {
            malformed("location {} has no rank", id);
        }
        ranks_[id] = location.rank;
        if (defined.declared_events > 0) {
            places_.push_back({id, location, defined.declared_events});
        }
    }
}

void Job::place_locations() {
    std::map<OTF2_LocationGroupRef, Rank> processes;
    // For each rank. Thread 0 is kept for the location that stands for it in MPI.
    std::vector<std::uint32_t> next_thread;
    if (const auto* world = find_in(globals_.worlds, OTF2_PARADIGM_MPI)) {
        for (const OTF2_LocationRef id : *world) {
            const auto rank = static_cast<Rank>(next_thread.size());
            next_thread.push_back(1);
            if (const auto* location = find_in(globals_.locations, id); location && ranks_.emplace(id, rank).second) {
                processes.emplace(process_of(globals_, location->group), rank);
            }
        }
    }
    std::set<OTF2_LocationGroupRef> others;
    for (const auto& [id, location] : globals_.locations) {
        others.insert(process_of(globals_, location.group));
    }
    for (const OTF2_LocationGroupRef process : others) {
        if (processes.emplace(process, static_cast<Rank>(next_thread.size())).second) {
            next_thread.push_back(0);
        }
    }
    for (const auto& [id, defined] : globals_.locations) {
        const OTF2_LocationGroupRef process = process_of(globals_, defined.group);
        const auto [entry, is_further] = ranks_.emplace(id, processes.at(process));
        const trace::Location location{.rank = entry->second, .thread = is_further ? next_thread[entry->second]++ : 0};
        places_.push_back({id, location, defined.declared_events});
        definitions_.locations.push_back(
            {.location = location, .name = globals_.name(OTF2_TYPE_LOCATION, id), .host = host_of(globals_, process)});
    }
    definitions_.job_size = static_cast<Rank>(next_thread.size());
}

// Regions with one name become one when the trace unifies its parts.
void Job::name_regions() {
    first_region_ = 1;
    for (const auto& [id, name] : globals_.names[OTF2_TYPE_REGION]) {
        if (id == dense_regions_) {
            ++dense_regions_;
        } else {
            sparse_regions_[static_cast<OTF2_RegionRef>(id)] = static_cast<trace::NameId>(definitions_.names.size());
        }
        definitions_.names.push_back({.text = globals_.text(name)});
    }
}

void Job::describe_trace() {
    trace::Attributes metrics;
    std::set<std::string> described;
    for (const auto& [id, member] : globals_.metric_members) {
        const std::size_t mode = member.mode & OTF2_METRIC_VALUE_MASK;
        const std::size_t timing = member.mode >> 4U;
        if (mode < metric_modes.size() && timing < metric_timings.size() &&
            described.insert(globals_.text(member.name)).second) {
            trace::Attributes about;
            about.add("unit", globals_.text(member.unit))
                .add("mode", metric_modes[mode])
                .add("timing", metric_timings[timing]);
            metrics.add(globals_.text(member.name), trace::NestedAttributes{.bytes = about});
        }
    }
    trace::Attributes all;
    if (globals_.date != OTF2_UNDEFINED_TIMESTAMP) {
        all.add("date_ns", globals_.date);
    }
    if (!described.empty()) {
        all.add(metrics_key, trace::NestedAttributes{.bytes = metrics});
    }
    trace::check_attributes(all);
    definitions_.attributes = Bytes(all.bytes());
}

// The one of all ranks that is called so, or else the first of them without a parent.
void Job::find_world() {
    const std::vector<Rank>& everyone = world_of(OTF2_PARADIGM_MPI);
    for (const auto& [id, comm] : globals_.comms) {
        const Globals::Group* group = find_in(globals_.groups, comm.group);
        const bool is_called_so = globals_.name(OTF2_TYPE_COMM, id) == "MPI_COMM_WORLD";
        if ((is_called_so || (!world_ && !comm.has_parent)) && group != nullptr && !group->is_self &&
            group->paradigm == OTF2_PARADIGM_MPI && members_of(comm.group) == everyone) {
            world_ = id;
            if (is_called_so) {
                return;
            }
        }
    }
}

trace::Time Job::scaled(OTF2_TimeStamp tick) const {
    // A clock offset can take a tick below the global offset, and even below 0.
    const auto ticks = static_cast<std::int64_t>(tick - globals_.global_offset);
    if (globals_.ticks_per_second == trace::nanoseconds_per_second) {
        return ticks;
    }
    const Wide rate = globals_.ticks_per_second;
    const Wide time = (Wide{ticks} * trace::nanoseconds_per_second + (ticks < 0 ? -rate : rate) / 2) / rate;
    if (time < trace::earliest_time || time > trace::latest_time) {
        malformed("tick {} is more than 292 years from the start", tick);
    }
    return static_cast<trace::Time>(time);
}

trace::NameId Job::sparse_region(OTF2_RegionRef id) const {
    const trace::NameId* found = find_in(sparse_regions_, id);
    if (found == nullptr) {
        malformed("region {} is not defined", id);
    }
    return *found;
}

std::string_view Job::attribute_key(OTF2_AttributeRef id) const {
    const std::string* found = find_in(attribute_keys_, id);
    if (found == nullptr) {
        malformed("attribute {} is not defined", id);
    }
    return *found;
}

std::string Job::communicator_key(OTF2_CommRef id) const { return id == world_ ? "world" : fmt::format("comm-{}", id); }

trace::NameId Job::name(std::string_view text, std::string_view category, bool is_used) {
    const std::scoped_lock lock(mutex_);
    const auto [entry, is_new] = added_names_.try_emplace({std::string(text), std::string(category)},
                                                          static_cast<trace::NameId>(definitions_.names.size()));
    if (is_new) {
        definitions_.names.push_back({.text = std::string(text), .category = std::string(category)});
        unused_names_.insert(entry->second);
    }
    if (is_used) {
        unused_names_.erase(entry->second);
    }
    return entry->second;
}

const std::vector<Rank>& Job::world_of(OTF2_Paradigm paradigm) {
    const auto [entry, is_new] = worlds_.try_emplace(paradigm);
    if (const auto* locations = find_in(globals_.worlds, paradigm); is_new && locations != nullptr) {
        for (const OTF2_LocationRef id : *locations) {
            const Rank* rank = find_in(ranks_, id);
            const bool is_position = paradigm == OTF2_PARADIGM_MPI && !is_own_;
            entry->second.push_back(is_position       ? static_cast<Rank>(entry->second.size())
                                    : rank != nullptr ? *rank
                                                      : trace::unknown);
        }
    }
    return entry->second;
}

const std::vector<Rank>& Job::members_of(OTF2_GroupRef group) {
    const auto [entry, is_new] = members_.try_emplace(group);
    if (const Globals::Group* defined = find_in(globals_.groups, group); is_new && defined != nullptr) {
        const std::vector<Rank>& world = world_of(defined->paradigm);
        entry->second.reserve(defined->members.size());
        for (const std::uint32_t member : defined->members) {
            entry->second.push_back(member < world.size() ? world[member] : trace::unknown);
        }
        if (defined->has_global_members && defined->members.empty()) {
            entry->second = world;
        }
    }
    return entry->second;
}

trace::CommunicatorId Job::define_communicator(OTF2_CommRef id, std::optional<Rank> only_member) {
    if (is_own_) {
        return id < globals_.comms.size() ? id : 0;
    }
    const std::string name = globals_.name(OTF2_TYPE_COMM, id);
    const std::string key =
        !only_member ? communicator_key(id)
                     : fmt::format("{}@{}", name == "MPI_COMM_SELF" ? "self" : communicator_key(id), *only_member);
    const auto [entry, is_new] =
        communicators_.try_emplace(key, static_cast<trace::CommunicatorId>(definitions_.communicators.size()));
    if (is_new) {
        trace::Communicator made{.key = key, .name = name};
        if (only_member) {
            made.members.push_back(*only_member);
        } else if (const Globals::Comm* comm = find_in(globals_.comms, id)) {
            made.members = known_ranks(members_of(comm->group));
            made.remote = known_ranks(members_of(comm->other_group));
        }
        if (!made.remote.empty() && (made.members.empty() || made.remote.lowest() < made.members.lowest())) {
            std::swap(made.members, made.remote);
        }
        definitions_.communicators.push_back(std::move(made));
    }
    return entry->second;
}

Job::View Job::view(OTF2_CommRef id, Rank rank) {
    const std::scoped_lock lock(mutex_);
    const Globals::Comm* comm = find_in(globals_.comms, id);
    const Globals::Group* group = comm == nullptr ? nullptr : find_in(globals_.groups, comm->group);
    if (group == nullptr) {
        return {.id = id == OTF2_UNDEFINED_COMM ? 0 : define_communicator(id, std::nullopt), .peers = &nobody_};
    }
    OTF2_GroupRef peers = comm->group;
    if (const Globals::Group* other = find_in(globals_.groups, comm->other_group)) {
        const auto holds_rank = [&](OTF2_GroupRef side) { return std::ranges::count(members_of(side), rank) > 0; };
        if (holds_rank(comm->group) || (group->is_self && !holds_rank(comm->other_group))) {
            peers = comm->other_group;
            group = other;
        }
    } else if (group->is_self) {
        return {.id = define_communicator(id, rank)};
    }
    return {.id = define_communicator(id, std::nullopt),
            .peers = group->has_global_members ? &world_of(group->paradigm) : &members_of(peers)};
}

std::string Job::key_of(trace::CommunicatorId id) {
    const std::scoped_lock lock(mutex_);
    return definitions_.communicators[id].key;
}

trace::Definitions Job::take_definitions() {
    for (const trace::NameId id : unused_names_) {
        definitions_.names[id] = {};
    }
    return std::move(definitions_);
}

}  // namespace muster::formats::otf2
