#include <muster/formats/trace/otf2/module/read/job.hpp>

#include <muster/base/wide.hpp>
#include <muster/formats/trace/otf2/module/conventions.hpp>
#include <muster/formats/trace/otf2/module/hex.hpp>
#include <muster/trace/native/catalogue.hpp>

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

bool regions_agree(const Globals& all, const trace::Definitions& definitions, const Originals& originals) {
    std::uint64_t count = 0;
    if (const auto* regions = find_in(all.names, OTF2_TYPE_REGION)) {
        for (const auto& [id, name] : *regions) {
            const Originals::Entry* entry = originals.entry(Space::region, id);
            const std::string text = all.text(name);
            if (id != count++ || (originals.empty() && name != id) ||
                (entry != nullptr && entry->original().name(entry->place) != text) ||
                (name < definitions.names.size() ? !definitions.names[name].text.starts_with(text)
                                                 : entry == nullptr)) {
                return false;
            }
        }
    }
    return originals.empty() ? count == definitions.names.size() : count >= originals.end_of(Space::region);
}

bool ids_agree(const Globals& all, const trace::Definitions& definitions, const Originals& originals) {
    for (OTF2_AttributeRef id = 0; id < mark_names.size(); ++id) {
        if (all.name(OTF2_TYPE_ATTRIBUTE, id) != mark_names[id]) {
            return false;
        }
    }
    // A copy leaves out the communicator "none" unless it needs it.
    const std::size_t comms = originals.empty() ? definitions.communicators.size() : originals.comm_of(0).id;
    return regions_agree(all, definitions, originals) &&
           (all.comms.size() == comms || (!originals.empty() && all.comms.size() == comms + 1)) &&
           (all.comms.empty() || all.comms.rbegin()->first == all.comms.size() - 1) &&
           all.clock.ticks_per_second == trace::nanoseconds_per_second;
}

trace::RankList known_ranks(const std::vector<Rank>& ranks) {
    return std::ranges::count(ranks, trace::unknown) == 0 ? trace::RankList(ranks) : trace::RankList();
}

}  // namespace

Job::Job(const Context& context, const std::shared_ptr<DefinitionQuota>& quota, const std::string& stem)
    : context_(&context), quota_(quota), globals_(read_globals(context, quota, stem)) {
    is_own_ = adopt_own_definitions();
    if (is_own_) {
        place_own_locations();
    } else {
        place_locations();
        name_regions();
        describe_trace();
        find_world();
        read_original(stem);
    }
    std::ranges::sort(places_, {}, &Place::location);
    for (const auto& [id, attribute] : globals_.attributes) {
        attribute_keys_[id] = known(Space::attribute, id) ? label(Space::attribute, id) : globals_.text(attribute.name);
    }
    for (const auto& [id, name] : globals_.names[OTF2_TYPE_REGION]) {
        if (const std::optional<Known> region = known(Space::region, id);
            region && region->original.is_rival(region->place)) {
            rivals_.insert(static_cast<OTF2_RegionRef>(id));
        }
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
        } else if (type == OTF2_TYPE_UINT64 && globals_.text(name) == count_property) {
            written_count_ = value.uint64;
        }
    }
    if (catalogue.empty()) {
        return false;
    }
    trace::Definitions own = trace::native::decode_catalogue(catalogue).definitions;
    if (!ids_agree(globals_, own, originals_.emplace(own, quota_))) {
        originals_.reset();
        return false;
    }
    definitions_ = std::move(own);
    own_names_ = definitions_.names.size();
    for (const auto& [id, name] : globals_.names[OTF2_TYPE_REGION]) {
        // No event can be of a region whose name the trace lacks.
        dense_regions_.push_back(name < definitions_.names.size() ? name : 0);
    }
    return true;
}

void Job::read_original(const std::string& stem) {
    ReadContents read = read_contents(stem, globals_);
    for (std::size_t at = 0; at < places_.size(); ++at) {
        read.contents.seats[read.places[Space::location].at(places_[at].id)] = {places_[at].location,
                                                                                definitions_.locations[at].host};
    }
    read.contents.world = world_ ? *world_ : undefined;
    original_.emplace(std::move(read.contents));
    original_places_ = std::move(read.places);
    faulty_definitions_ = read.faults;
}

void Job::place_own_locations() {
    for (const auto& [id, defined] : globals_.locations) {
        const trace::Location location = location_of(id);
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
    for (const auto& [id, name] : globals_.names[OTF2_TYPE_REGION]) {
        if (id == dense_regions_.size()) {
            dense_regions_.push_back(static_cast<trace::NameId>(definitions_.names.size()));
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
    if (globals_.clock.date != OTF2_UNDEFINED_TIMESTAMP) {
        all.add("date_ns", globals_.clock.date);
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
    const auto ticks = static_cast<std::int64_t>(tick - globals_.clock.global_offset);
    if (globals_.clock.ticks_per_second == trace::nanoseconds_per_second) {
        return ticks;
    }
    const Wide rate = globals_.clock.ticks_per_second;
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

trace::NameId Job::own_name(OTF2_StringRef id) const {
    if (id >= own_names_) {
        malformed("string {} is no name", id);
    }
    return id;
}

trace::CommunicatorId Job::own_communicator(std::uint64_t id) const {
    if (id >= definitions_.communicators.size()) {
        malformed("communicator {} is not defined", id);
    }
    return static_cast<trace::CommunicatorId>(id);
}

std::optional<Job::Known> Job::known(Space space, std::uint64_t id) const {
    if (originals_) {
        const Originals::Entry* entry = originals_->entry(space, id);
        return entry == nullptr ? std::nullopt : std::optional(Known{entry->original(), entry->place});
    }
    const auto* of_space = find_in(original_places_, space);
    const std::uint32_t* place = of_space == nullptr ? nullptr : find_in(*of_space, id);
    return place == nullptr || !original_ ? std::nullopt : std::optional(Known{*original_, *place});
}

std::string Job::label(Space space, std::uint64_t id) const {
    if (space == Space::string) {
        return globals_.text(static_cast<OTF2_StringRef>(id));
    }
    const std::optional<Known> found = known(space, id);
    return found                  ? found->original.label(found->place)
           : space == Space::comm ? communicator_key(static_cast<OTF2_CommRef>(id))
                                  : std::to_string(id);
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
    if (originals_) {
        return originals_->communicator_of(id, only_member.value_or(trace::unknown));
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
            const std::vector<Rank>& members = members_of(comm->group);
            has_thread_peers_ = has_thread_peers_ || std::set(members.begin(), members.end()).size() < members.size();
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

// Of our own archive, which the catalogue describes in full unless another program has added to it.
bool Job::has_additions() const {
    const Contents* original = originals_ ? originals_->only() : nullptr;
    const Anchor written = original == nullptr ? Anchor() : original->anchor;
    const Anchor& found = globals_.anchor;
    return globals_.count != written_count_.value_or(globals_.common) || !found.creator.starts_with("muster ") ||
           found.machine != written.machine || found.description != written.description ||
           found.properties.size() > written.properties.size();
}

trace::Definitions Job::take_definitions(const trace::Extent& extent, Account& account) {
    if (original_) {
        original_->set_extent(extent);
        const Bytes attribute = attribute_for(original_->contents());
        if (attribute.empty() || attribute.size() + definitions_.attributes.size() > trace::max_attributes_size) {
            account.omit("its definitions are too large to be kept, but for names, hosts, units and communicators");
        } else {
            definitions_.attributes.append(attribute);
        }
    } else if (has_additions()) {
        account.omit("the definitions and properties that another program has added are not read");
    }
    if (faulty_definitions_ > 0) {
        account.omit("references to what is not defined, and definitions whose id comes again, are left out");
    }
    if (has_thread_peers_) {
        account.omit("of a peer or a root that is a thread, only the rank is kept");
    }
    for (const trace::NameId id : unused_names_) {
        definitions_.names[id] = {};
    }
    return std::move(definitions_);
}

}  // namespace muster::formats::otf2
