#include <muster/formats/trace/otf2/module/read/globals.hpp>

#include <muster/formats/trace/otf2/module/metric_values.hpp>
#include <muster/formats/trace/otf2/module/read/framing.hpp>
#include <muster/trace/event.hpp>

#include <cstdlib>

namespace muster::formats::otf2 {
namespace {

using GlobalCallbacks = OTF2_GlobalDefReaderCallbacks;

// A handler that counts each definition toward the limit first.
template <class Handler>
constexpr auto counted(Handler /*handler*/) {
    return [](Globals& all, auto... fields) {
        constexpr std::uint64_t definition_bytes = 192;
        all.share.add(definition_bytes);
        ++all.common;
        Handler()(all, fields...);
    };
}

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define HEAR(Kind, ...) \
    on_definition<Globals>(callbacks, OTF2_GlobalDefReaderCallbacks_Set##Kind##Callback, __VA_ARGS__)
#define ON(Kind, ...) HEAR(Kind, counted(__VA_ARGS__))

template <OTF2_Type type>
constexpr auto keep_name = [](Globals& all, auto id, OTF2_StringRef name, auto...) { all.names[type][id] = name; };

void listen_for_names(GlobalCallbacks* callbacks) {
    HEAR(String, [](Globals& all, auto id, const char* text) { all.strings->add(id, text); });
    ON(Region, keep_name<OTF2_TYPE_REGION>);
    ON(Parameter, keep_name<OTF2_TYPE_PARAMETER>);
    ON(Attribute, [](Globals& all, auto id, auto name, auto description, auto) {
        all.names[OTF2_TYPE_ATTRIBUTE][id] = name;
        all.attributes[id] = {name, description};
    });
    HEAR(CallingContext, [](Globals& all, auto id, auto region, auto...) {
        constexpr std::uint64_t context_bytes = 48;
        all.share.add(context_bytes);
        all.contexts[id] = region;
    });
    HEAR(Paradigm, [](Globals& all, auto...) { ++all.common; });
    HEAR(MetricClassRecorder, [](Globals& all, auto...) { ++all.common; });
    HEAR(Unknown, [](Globals& all) { ++all.unknown; });
}

void listen_for_places(GlobalCallbacks* callbacks) {
    ON(SystemTreeNode,
       [](Globals& all, auto id, auto name, auto kind, auto parent) { all.nodes[id] = {name, kind, parent}; });
    ON(SystemTreeNodeDomain, [](Globals& all, auto id, auto domain) {
        if (domain == OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY) {
            all.shared_memory_nodes.insert(id);
        }
    });
    ON(SystemTreeNodeProperty, [](Globals& all, auto, auto name, auto type, auto value) {
        all.node_properties.push_back({name, type, value});
    });
    ON(LocationGroup, [](Globals& all, auto id, auto, auto type, auto node, auto creator) {
        all.location_groups[id] = {node, creator, type == OTF2_LOCATION_GROUP_TYPE_PROCESS};
    });
    ON(Location, [](Globals& all, auto id, auto name, auto, auto events, auto group) {
        all.names[OTF2_TYPE_LOCATION][id] = name;
        all.locations[id] = {group, events};
    });
}

void listen_for_communicators(GlobalCallbacks* callbacks) {
    ON(Group, [](Globals& all, auto id, auto, auto type, auto paradigm, auto flags, auto count, auto members) {
        if (type == OTF2_GROUP_TYPE_COMM_LOCATIONS) {
            all.share.add(count * (sizeof(OTF2_LocationRef) + sizeof(trace::Rank)));
            all.worlds[paradigm].assign(members, members + count);
        } else if (type == OTF2_GROUP_TYPE_COMM_GROUP || type == OTF2_GROUP_TYPE_COMM_SELF) {
            all.share.add(count * (sizeof(std::uint32_t) + sizeof(trace::Rank)));
            Globals::Group& group = all.groups[id] = {
                paradigm, type == OTF2_GROUP_TYPE_COMM_SELF, (flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS) != 0, {}};
            group.members.reserve(count);
            for (const std::uint64_t member : std::span(members, count)) {
                // No world is as large as that.
                group.members.push_back(static_cast<std::uint32_t>(std::min<std::uint64_t>(member, UINT32_MAX)));
            }
        }
    });
    ON(Comm, [](Globals& all, auto id, auto name, auto group, auto parent, auto) {
        all.names[OTF2_TYPE_COMM][id] = name;
        all.comms[id] = {.group = group, .has_parent = parent != OTF2_UNDEFINED_COMM};
    });
    ON(InterComm, [](Globals& all, auto id, auto name, auto group, auto other_group, auto...) {
        all.names[OTF2_TYPE_COMM][id] = name;
        all.comms[id] = {.group = group, .other_group = other_group};
    });
}

void listen_for_measures(GlobalCallbacks* callbacks) {
    ON(ClockProperties, [](Globals& all, auto... fields) { all.clock = {fields...}; });
    ON(MetricMember, [](Globals& all, auto id, auto name, auto, auto, auto mode, auto type, auto base, auto exponent,
                        auto unit) { all.metric_members[id] = {name, unit, mode, type, scale_of(base, exponent)}; });
    ON(MetricClass, [](Globals& all, auto id, auto count, auto members, auto...) {
        all.share.add(count * sizeof(OTF2_MetricMemberRef));
        all.metric_classes[id].assign(members, members + count);
    });
    ON(MetricInstance,
       [](Globals& all, auto id, auto metric_class, auto...) { all.metric_instances[id] = metric_class; });
}

#undef ON
#undef HEAR

void read_anchor(OTF2_Reader* reader, const std::string& path, Globals& all) {
    // The library allocates these with malloc.
    const auto text_from = [&](auto get, auto... name) {
        char* text = nullptr;
        check(get(reader, name..., &text), path);
        const Owned<char, std::free> owned(text);
        return std::string(text == nullptr ? "" : text);
    };
    const auto count_from = [&](OTF2_ErrorCode (*get)(OTF2_Reader*, std::uint32_t*)) {
        std::uint32_t count = 0;
        check(get(reader, &count), path);
        return count;
    };
    std::uint32_t properties = 0;
    char** names = nullptr;
    check(OTF2_Reader_GetPropertyNames(reader, &properties, &names), path);
    const Owned<void, std::free> owned(static_cast<void*>(names));
    all.anchor = {.creator = text_from(OTF2_Reader_GetCreator),
                  .machine = text_from(OTF2_Reader_GetMachineName),
                  .description = text_from(OTF2_Reader_GetDescription)};
    for (const char* name : std::span(names, properties)) {
        all.anchor.properties[name] = text_from(OTF2_Reader_GetProperty, name);
    }
    all.has_snapshots =
        count_from(OTF2_Reader_GetNumberOfSnapshots) > 0 || count_from(OTF2_Reader_GetNumberOfThumbnails) > 0;
}

}  // namespace

std::string Globals::name(OTF2_Type type, std::uint64_t id) const {
    const auto* of_type = find_in(names, type);
    const OTF2_StringRef* found = of_type == nullptr ? nullptr : find_in(*of_type, id);
    return found == nullptr ? "" : text(*found);
}

std::uint64_t read_definitions(OTF2_Reader* reader, const std::string& path,
                               const OTF2_GlobalDefReaderCallbacks* callbacks, void* data) {
    OTF2_GlobalDefReader* definitions = check(OTF2_Reader_GetGlobalDefReader(reader), path);
    check(OTF2_Reader_RegisterGlobalDefCallbacks(reader, definitions, callbacks, data), path);
    std::uint64_t count = 0;
    check(OTF2_Reader_ReadAllGlobalDefinitions(reader, definitions, &count), path);
    return count;
}

Globals read_globals(const Context& context, const std::shared_ptr<DefinitionQuota>& quota, const std::string& stem) {
    const std::string path = stem + ".def";
    check_anchor(stem + ".otf2");
    const Reader reader = open_reader(stem);
    Globals all{.share = DefinitionShare(quota), .strings = std::make_unique<StringTable>(context, quota)};
    check(OTF2_Reader_GetChunkSize(reader.get(), &all.event_chunk_size, &all.definition_chunk_size), path);
    for (const std::uint64_t size : {all.event_chunk_size, all.definition_chunk_size}) {
        if (size < OTF2_CHUNK_SIZE_MIN || size > OTF2_CHUNK_SIZE_MAX) {
            fail(Fault::damaged, "{}.otf2: damaged: no chunk can have {} bytes", stem, size);
        }
    }
    read_anchor(reader.get(), stem + ".otf2", all);
    check_definition_file(path, all.definition_chunk_size);

    const Owned<GlobalCallbacks, OTF2_GlobalDefReaderCallbacks_Delete> callbacks(OTF2_GlobalDefReaderCallbacks_New());
    listen_for_names(callbacks.get());
    listen_for_places(callbacks.get());
    listen_for_communicators(callbacks.get());
    listen_for_measures(callbacks.get());
    const std::uint64_t total = read_definitions(reader.get(), path, callbacks.get(), &all);
    all.count = total - all.strings->size();
    if (all.clock.ticks_per_second == 0) {
        fail(Fault::damaged, "{}: damaged: it does not say how fast its clock ticks", path);
    }
    return all;
}

}  // namespace muster::formats::otf2
