#pragma once

#include <muster/formats/trace/definition_quota.hpp>
#include <muster/formats/trace/otf2/module/original/contents.hpp>
#include <muster/formats/trace/otf2/module/read/string_table.hpp>
#include <muster/trace/attributes.hpp>

#include <map>
#include <set>
#include <unordered_map>
#include <vector>

namespace muster::formats::otf2 {

/// What it takes of an archive's global definitions to read its events. They come in any order, so no reference has
/// been followed.
struct Globals {
    template <class Definition>
    using ById = std::unordered_map<std::uint64_t, Definition>;

    struct Attribute {
        OTF2_StringRef name;
        OTF2_StringRef description;
    };
    struct Node {
        OTF2_StringRef name;
        OTF2_StringRef kind;
        OTF2_SystemTreeNodeRef parent;
    };
    struct NodeProperty {
        OTF2_StringRef name;
        OTF2_Type type;
        OTF2_AttributeValue value;
    };
    struct LocationGroup {
        OTF2_SystemTreeNodeRef node;
        OTF2_LocationGroupRef creator;
        bool is_process;
    };
    struct Location {
        OTF2_LocationGroupRef group;
        std::uint64_t declared_events;
    };
    struct Group {
        OTF2_Paradigm paradigm;
        bool is_self;
        bool has_global_members;
        /// Places in the world of its paradigm.
        std::vector<std::uint32_t> members;
    };
    struct Comm {
        OTF2_GroupRef group;
        OTF2_GroupRef other_group = OTF2_UNDEFINED_GROUP;
        bool has_parent = true;
    };
    struct MetricMember {
        OTF2_StringRef name;
        OTF2_StringRef unit;
        OTF2_MetricMode mode;
        OTF2_Type type;
        double scale;
    };

    std::uint64_t event_chunk_size = 0;
    std::uint64_t definition_chunk_size = 0;
    Anchor anchor;
    bool has_snapshots = false;
    ClockProperties clock;
    /// Of the definitions but for strings: how many there are, how many are of the kinds that the sink makes of its
    /// own, and how many of kinds that this libotf2 does not know.
    std::uint64_t count = 0;
    std::uint64_t common = 0;
    std::uint64_t unknown = 0;

    /// For the tables below, and what a `Job` makes of them.
    DefinitionShare share;
    std::unique_ptr<StringTable> strings;
    /// By the type of a reference to it.
    std::map<OTF2_Type, std::map<std::uint64_t, OTF2_StringRef>> names;
    std::map<OTF2_AttributeRef, Attribute> attributes;
    ById<Node> nodes;
    std::set<OTF2_SystemTreeNodeRef> shared_memory_nodes;
    std::vector<NodeProperty> node_properties;
    std::map<OTF2_LocationGroupRef, LocationGroup> location_groups;
    std::map<OTF2_LocationRef, Location> locations;
    /// The COMM_LOCATIONS groups, apart from the others, with which EZTrace lets them share ids.
    std::map<OTF2_Paradigm, std::vector<OTF2_LocationRef>> worlds;
    ById<Group> groups;
    std::map<OTF2_CommRef, Comm> comms;
    std::map<OTF2_MetricMemberRef, MetricMember> metric_members;
    ById<std::vector<OTF2_MetricMemberRef>> metric_classes;
    /// The class of each instance, and the region of each context.
    ById<OTF2_MetricRef> metric_instances;
    ById<OTF2_RegionRef> contexts;

    /// Both are empty for what is not defined.
    [[nodiscard]] std::string text(OTF2_StringRef string) const { return strings->find(string); }
    [[nodiscard]] std::string name(OTF2_Type type, std::uint64_t id) const;
};

/// Null if there is none.
template <class Map>
const typename Map::mapped_type* find_in(const Map& map, const typename Map::key_type& key) {
    const auto found = map.find(key);
    return found == map.end() ? nullptr : &found->second;
}

/// Passes all global definitions of an open archive to `callbacks`, and returns how many there were.
std::uint64_t read_definitions(OTF2_Reader* reader, const std::string& path,
                               const OTF2_GlobalDefReaderCallbacks* callbacks, void* data);

[[nodiscard]] Globals read_globals(const Context& context, const std::shared_ptr<DefinitionQuota>& quota,
                                   const std::string& stem);

}  // namespace muster::formats::otf2
