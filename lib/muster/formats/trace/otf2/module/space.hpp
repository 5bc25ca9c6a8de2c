#pragma once

#include <muster/formats/trace/otf2/module/library.hpp>

namespace muster::formats::otf2 {

/// What a number stands for: the kind of definition that it is the id of, or nothing but itself.
enum class Space : std::uint8_t {
    plain = OTF2_TYPE_NONE,
    string = OTF2_TYPE_STRING,
    attribute = OTF2_TYPE_ATTRIBUTE,
    location = OTF2_TYPE_LOCATION,
    region = OTF2_TYPE_REGION,
    group = OTF2_TYPE_GROUP,
    metric = OTF2_TYPE_METRIC,
    comm = OTF2_TYPE_COMM,
    parameter = OTF2_TYPE_PARAMETER,
    window = OTF2_TYPE_RMA_WIN,
    source_line = OTF2_TYPE_SOURCE_CODE_LOCATION,
    context = OTF2_TYPE_CALLING_CONTEXT,
    generator = OTF2_TYPE_INTERRUPT_GENERATOR,
    file = OTF2_TYPE_IO_FILE,
    handle = OTF2_TYPE_IO_HANDLE,
    location_group = OTF2_TYPE_LOCATION_GROUP,
    // No attribute can refer to the rest.
    node,
    metric_member,
    callsite,
    callpath,
    dimension,
    topology,
    io_paradigm,
    /// Only in tables of fields: the `OTF2_Type` before the field decides.
    typed,
    /// Only in tables of fields: the type of the group, or the scope of the metric, decides.
    dependent
};

/// A reference to nothing. Cut to any width, it is OTF2's constant for that.
constexpr std::uint64_t undefined = OTF2_UNDEFINED_UINT64;

constexpr Space space_of_type(std::uint64_t type) {
    return type >= OTF2_TYPE_STRING && type <= OTF2_TYPE_LOCATION_GROUP ? static_cast<Space>(type) : Space::plain;
}

/// Ones in those bits of an `OTF2_AttributeValue` that a value of this type sets.
constexpr std::uint64_t mask_of_type(std::uint64_t type) {
    switch (type) {
        case OTF2_TYPE_UINT8:
        case OTF2_TYPE_INT8:
            return UINT8_MAX;
        case OTF2_TYPE_UINT16:
        case OTF2_TYPE_INT16:
            return UINT16_MAX;
        case OTF2_TYPE_UINT64:
        case OTF2_TYPE_INT64:
        case OTF2_TYPE_DOUBLE:
        case OTF2_TYPE_LOCATION:
            return UINT64_MAX;
        default:
            return UINT32_MAX;
    }
}

}  // namespace muster::formats::otf2
