#pragma once

#include <muster/base/bytes.hpp>
#include <muster/base/text/json_writer.hpp>
#include <muster/trace/event.hpp>

#include <string>
#include <variant>

namespace muster::trace {

constexpr std::size_t max_attributes_size = std::size_t{1} << 24U;
constexpr unsigned max_attribute_depth = 64;

/// Throws `Malformed` unless `bytes` are attributes within the limits.
MUSTER_INTERNAL void check_attributes(ByteView bytes);

/// As one object.
MUSTER_INTERNAL void write_attributes(JsonWriter& json, ByteView bytes);
}  // namespace muster::trace
