#pragma once

// Definitions of all kinds in one shape, so that one piece of code reads, stores, renumbers and writes them.

#include <muster/formats/trace/otf2/module/space.hpp>

#include <functional>
#include <span>
#include <vector>

namespace muster::formats::otf2 {

/// Each refers mostly to kinds before it. Traces store these numbers.
enum class Defined : std::uint8_t {
    paradigm,
    node,
    location_group,
    location,
    io_paradigm,
    attribute,
    parameter,
    region,
    callsite,
    callpath,
    source_line,
    context,
    generator,
    metric_member,
    metric_class,
    group,
    metric_instance,
    comm,
    inter_comm,
    window,
    dimension,
    topology,
    regular_file,
    directory,
    handle,
    paradigm_property,
    node_domain,
    node_property,
    location_group_property,
    location_property,
    metric_recorder,
    coordinate,
    context_property,
    callpath_parameter,
    file_property,
    handle_state
};
constexpr std::size_t defined_kinds = static_cast<std::size_t>(Defined::handle_state) + 1;

/// Places in `Definition::values`. An id comes first, in the kinds that have one.
namespace slot {
constexpr std::size_t id = 0;
constexpr std::size_t name = 1;
constexpr std::size_t location_events = 3;
constexpr std::size_t location_group = 4;
constexpr std::size_t attribute_type = 3;
constexpr std::size_t parameter_type = 2;
constexpr std::size_t source_line = 2;
constexpr std::size_t context_region = 1;
constexpr std::size_t context_parent = 3;
constexpr std::size_t member_type = 5;
constexpr std::size_t member_base = 6;
constexpr std::size_t member_exponent = 7;
constexpr std::size_t class_recorder_kind = 3;
constexpr std::size_t instance_class = 1;
constexpr std::size_t instance_recorder = 2;
constexpr std::size_t instance_scope_kind = 3;
constexpr std::size_t instance_scope = 4;
constexpr std::size_t group_type = 2;
constexpr std::size_t group_paradigm = 3;
constexpr std::size_t group_flags = 4;
constexpr std::size_t group_size = 5;
constexpr std::size_t comm_group = 2;
constexpr std::size_t comm_other_group = 3;
}  // namespace slot

/// Any global definition but a string and the clock's properties.
struct Definition {
    Defined kind{};
    /// The arguments of libotf2's call for it: first the single ones, then the items of each array.
    std::vector<std::uint64_t> values;

    /// That of its id; `plain` if it has none.
    [[nodiscard]] Space own_space() const;
    /// That of one of its values. Its own id counts as `plain`.
    [[nodiscard]] Space space_of(std::size_t value) const;
    /// The items of its arrays, such as a group's members.
    [[nodiscard]] std::span<const std::uint64_t> items() const;
    /// Whether it has as many values as its kind demands. All else relies on that.
    [[nodiscard]] bool is_whole() const;
    [[nodiscard]] bool is_group_of(OTF2_GroupType type) const {
        return kind == Defined::group && values[slot::group_type] == type;
    }
    /// The locations that the groups of a paradigm's communicators count in.
    [[nodiscard]] bool is_world() const { return is_group_of(OTF2_GROUP_TYPE_COMM_LOCATIONS); }

    [[nodiscard]] OTF2_ErrorCode write(OTF2_GlobalDefWriter* writer) const;
};

using TakeDefinition = std::function<void(Definition)>;

/// Registers callbacks for all kinds. Their user data is a `TakeDefinition`.
void listen_for_definitions(OTF2_GlobalDefReaderCallbacks* callbacks);

}  // namespace muster::formats::otf2
