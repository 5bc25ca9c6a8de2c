#pragma once

// What the source and the sink agree on. muster-otf2(7) describes it.

#include <muster/trace/attributes.hpp>
#include <muster/trace/event.hpp>

#include <algorithm>
#include <array>

namespace muster::formats::otf2 {

/// Of instants that stand for records, and for parameters.
constexpr std::string_view record_category = "OTF2";
constexpr std::string_view parameter_category = "OTF2 parameter";

constexpr std::string_view request_key = "request";
constexpr std::string_view sent_key = "sent";
constexpr std::string_view received_key = "received";
constexpr std::string_view scope_key = "scope";
constexpr std::string_view metric_key = "metric";
constexpr std::string_view duration_key = "duration_ns";
/// Of the trace.
constexpr std::string_view metrics_key = "metrics";

/// Whether the fields of such an event may become an attribute with this key. Those of instants vary.
constexpr bool is_field_key(trace::Kind kind, std::string_view key) {
    switch (kind) {
        case trace::Kind::enter:
        case trace::Kind::leave:
            return key == "region" || key == "stack" || key == "unwindDistance";
        case trace::Kind::send:
        case trace::Kind::recv:
            return key == request_key;
        case trace::Kind::collective:
            return key == request_key || key == sent_key || key == received_key;
        case trace::Kind::counter:
            return key == scope_key || key == metric_key;
        default:
            return false;
    }
}

/// Properties of the system tree's root in our own archives.
constexpr std::string_view origin_property = "muster:origin";
constexpr std::string_view catalogue_property = "muster:definitions";
/// How many definitions were written, apart from strings.
constexpr std::string_view count_property = "muster:count";

/// The first attributes of our own archives say what a record's fields cannot.
enum class Mark : std::uint8_t { kind, name, number, peer, tag, bytes, communicator, lead, variant, added, attributes };
constexpr std::array<std::string_view, 11> mark_names{
    "muster:kind", "muster:name", "muster:number",  "muster:peer",  "muster:tag",       "muster:bytes",
    "muster:comm", "muster:lead", "muster:variant", "muster:added", "muster:attributes"};
/// The description of a string attribute that holds a value of a type that OTF2 lacks.
constexpr std::string_view json_description = "JSON";
/// The parameter whose records stand for events that OTF2 has no record for.
constexpr std::uint32_t stand_in_parameter = 0;

constexpr std::uint64_t location_id(trace::Location location) {
    return std::uint64_t{location.thread} << 32U | static_cast<std::uint32_t>(location.rank);
}

constexpr trace::Location location_of(std::uint64_t id) {
    return {.rank = static_cast<trace::Rank>(id), .thread = static_cast<std::uint32_t>(id >> 32U)};
}

/// By `OTF2_CollectiveOp`.
constexpr std::array<std::string_view, 23> collective_names{"MPI_Barrier",
                                                            "MPI_Bcast",
                                                            "MPI_Gather",
                                                            "MPI_Gatherv",
                                                            "MPI_Scatter",
                                                            "MPI_Scatterv",
                                                            "MPI_Allgather",
                                                            "MPI_Allgatherv",
                                                            "MPI_Alltoall",
                                                            "MPI_Alltoallv",
                                                            "MPI_Alltoallw",
                                                            "MPI_Allreduce",
                                                            "MPI_Reduce",
                                                            "MPI_Reduce_scatter",
                                                            "MPI_Scan",
                                                            "MPI_Exscan",
                                                            "MPI_Reduce_scatter_block",
                                                            "create handle",
                                                            "destroy handle",
                                                            "allocate",
                                                            "deallocate",
                                                            "create handle and allocate",
                                                            "destroy handle and deallocate"};

inline trace::Operation operation_of_code(std::size_t code) {
    static const auto operations = [] {
        std::array<trace::Operation, collective_names.size()> all{};
        std::ranges::transform(collective_names, all.begin(), trace::operation_of);
        return all;
    }();
    return code < operations.size() ? operations[code] : trace::Operation::other;
}

/// By `OTF2_MetricMode`: its low half, and its high half.
constexpr std::array<std::string_view, 3> metric_modes{"accumulated", "absolute", "relative"};
constexpr std::array<std::string_view, 4> metric_timings{"start", "point", "last", "next"};

/// Whether one of `attributes` has this key.
inline bool has_key(ByteView attributes, std::string_view key) {
    for (trace::AttributeReader reader(attributes); reader.next();) {
        if (reader.key() == key) {
            return true;
        }
    }
    return false;
}

/// The attribute `key`, if it has this type.
template <class Value>
std::optional<Value> attribute_of(ByteView attributes, std::string_view key) {
    for (trace::AttributeReader reader(attributes); reader.next();) {
        if (const Value* value = std::get_if<Value>(&reader.value()); value != nullptr && reader.key() == key) {
            return *value;
        }
    }
    return std::nullopt;
}

}  // namespace muster::formats::otf2
