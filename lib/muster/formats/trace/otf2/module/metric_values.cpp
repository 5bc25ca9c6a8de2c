#include <muster/formats/trace/otf2/module/metric_values.hpp>

#include <bit>
#include <cmath>

namespace muster::formats::otf2 {

double scale_of(OTF2_Base base, std::int64_t exponent) {
    return std::pow(base == OTF2_BASE_BINARY ? 2.0 : 10.0, static_cast<double>(exponent));
}

trace::Detail counter_of(MetricValue value, double scale) {
    using trace::CounterType;
    const auto [type, bits] = value;
    if (type != OTF2_TYPE_INT64 && type != OTF2_TYPE_UINT64 && type != OTF2_TYPE_DOUBLE) {
        malformed("a metric's value has the type {}", type);
    }
    if (type != OTF2_TYPE_DOUBLE && scale == 1) {
        return {
            .number = bits,
            .variant = static_cast<std::uint8_t>(type == OTF2_TYPE_INT64 ? CounterType::int64 : CounterType::uint64)};
    }
    const double real = type == OTF2_TYPE_DOUBLE  ? std::bit_cast<double>(bits)
                        : type == OTF2_TYPE_INT64 ? static_cast<double>(static_cast<std::int64_t>(bits))
                                                  : static_cast<double>(bits);
    // 1000 is exact where 0.001 is not.
    const double scaled = scale == 1 ? real : scale > 1 ? real * scale : real / std::round(1 / scale);
    return {.number = std::bit_cast<std::uint64_t>(scaled), .variant = static_cast<std::uint8_t>(CounterType::float64)};
}

std::optional<MetricValue> metric_value_of(const trace::Detail& counter, OTF2_Type type, double scale) {
    if (scale == 1) {
        return MetricValue{type_of_counter(counter), counter.number};
    }
    const auto scaled = std::bit_cast<double>(counter.number);
    const double real = scale > 1 ? scaled / scale : scaled * std::round(1 / scale);
    const double whole = std::round(real);
    MetricValue value{type, std::bit_cast<std::uint64_t>(real)};
    if (type == OTF2_TYPE_INT64 && std::abs(whole) < 0x1p63) {
        value.bits = static_cast<std::uint64_t>(static_cast<std::int64_t>(whole));
    } else if (type == OTF2_TYPE_UINT64 && whole >= 0 && whole < 0x1p64) {
        value.bits = static_cast<std::uint64_t>(whole);
    } else if (type != OTF2_TYPE_DOUBLE) {
        return std::nullopt;
    }
    const bool reads_back =
        type_of_counter(counter) == OTF2_TYPE_DOUBLE && counter_of(value, scale).number == counter.number;
    return reads_back ? std::optional(value) : std::nullopt;
}

}  // namespace muster::formats::otf2
