#pragma once

// Between a metric's values and those of a counter, which has no scale.

#include <muster/formats/trace/otf2/module/library.hpp>
#include <muster/trace/event.hpp>

#include <optional>

namespace muster::formats::otf2 {

struct MetricValue {
    OTF2_Type type;
    /// Of an `OTF2_MetricValue`.
    std::uint64_t bits;
    bool operator==(const MetricValue&) const = default;
};

[[nodiscard]] constexpr OTF2_Type type_of_counter(const trace::Detail& detail) {
    constexpr std::array<OTF2_Type, 3> types{OTF2_TYPE_INT64, OTF2_TYPE_UINT64, OTF2_TYPE_DOUBLE};
    return types.at(detail.variant);
}

/// What a member's values are multiplied by.
[[nodiscard]] double scale_of(OTF2_Base base, std::int64_t exponent);
/// Throws `Malformed` for a type that no metric can have.
[[nodiscard]] trace::Detail counter_of(MetricValue value, double scale);
/// The value of a member of this type and scale that reads as `counter`, if one is found.
[[nodiscard]] std::optional<MetricValue> metric_value_of(const trace::Detail& counter, OTF2_Type type, double scale);

}  // namespace muster::formats::otf2
