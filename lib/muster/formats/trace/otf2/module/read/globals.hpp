#pragma once

#include <muster/formats/trace/definition_quota.hpp>
#include <muster/formats/trace/otf2/module/library.hpp>
#include <muster/formats/trace/otf2/module/read/string_table.hpp>
#include <muster/trace/attributes.hpp>

#include <map>
#include <set>
#include <unordered_map>
#include <vector>

namespace muster::formats::otf2 {

/// An archive's global definitions as they stand. They come in any order, so no reference has been followed.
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
        double scale;
    };
    struct MetricInstance {
        OTF2_MetricRef metric_class;
        OTF2_LocationRef recorder;
        OTF2_MetricScope scope_kind;
        std::uint64_t scope;
    };
    /// A region, and the context that it was called from; or a file, and a line.
    using Pair = std::pair<std::uint32_t, std::uint32_t>;

    std::uint64_t event_chunk_size = 0;
    std::uint64_t definition_chunk_size = 0;
    std::uint64_t ticks_per_second = 0;
    std::uint64_t global_offset = 0;
    std::uint64_t date = OTF2_UNDEFINED_TIMESTAMP;
    /// Definitions of kinds that this libotf2 does not know.
    std::uint64_t unknown = 0;

    /// In words, the kinds of definitions that it has and that are passed over.
    std::set<std::string_view> unread;

    /// For the tables below, and what a `Job` makes of them.
    DefinitionShare share;
    std::unique_ptr<StringTable> strings;
    /// Of whatever has a name, by the type of a reference to it.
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
    ById<MetricInstance> metric_instances;
    ById<Pair> contexts;
    ById<Pair> source_lines;

    /// Both are empty for what is not defined.
    [[nodiscard]] std::string text(OTF2_StringRef string) const { return strings->find(string); }
    [[nodiscard]] std::string name(OTF2_Type type, std::uint64_t id) const;
    /// What a reference stands for, in words; its number if there are none.
    [[nodiscard]] std::string describe(OTF2_Type type, std::uint64_t id) const;
};

/// Null if there is none.
template <class Map>
const typename Map::mapped_type* find_in(const Map& map, const typename Map::key_type& key) {
    const auto found = map.find(key);
    return found == map.end() ? nullptr : &found->second;
}

[[nodiscard]] Globals read_globals(const Context& context, const std::shared_ptr<DefinitionQuota>& quota,
                                   const std::string& stem);

}  // namespace muster::formats::otf2
