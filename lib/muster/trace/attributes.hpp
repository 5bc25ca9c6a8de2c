#pragma once

#include <muster/base/bytes.hpp>
#include <muster/base/text/json_writer.hpp>

#include <string>
#include <variant>

namespace muster::trace {

constexpr std::size_t max_attributes_size = std::size_t{1} << 24U;
constexpr unsigned max_attribute_depth = 64;

/// Attributes within an attribute. A list's keys are empty.
struct NestedAttributes {
    bool is_list = false;
    ByteView bytes;
};

using AttributeValue =
    std::variant<std::monostate, bool, std::int64_t, std::uint64_t, float, double, std::string_view, NestedAttributes>;

/// Builds named, typed values. They are stored with their keys, so that they need no definitions.
class MUSTER_API Attributes {
public:
    /// Give each key once.
    Attributes& add(std::string_view key, const AttributeValue& value);

    [[nodiscard]] ByteView bytes() const { return bytes_; }
    operator ByteView() const { return bytes_; }
    void clear() { bytes_.clear(); }

private:
    Bytes bytes_;
};

/// Goes through stored attributes in their order. Keys and values point into the bytes.
class MUSTER_API AttributeReader {
public:
    explicit AttributeReader(ByteView bytes) : reader_(bytes) {}

    /// False at the end. Throws `Malformed` if the bytes are no attributes.
    [[nodiscard]] bool next();
    [[nodiscard]] std::string_view key() const { return key_; }
    [[nodiscard]] const AttributeValue& value() const { return value_; }

private:
    ByteReader reader_;
    std::string_view key_;
    AttributeValue value_;
};

/// Throws `Malformed` unless `bytes` are attributes within the limits.
MUSTER_API void check_attributes(ByteView bytes);

/// As one object.
MUSTER_API void write_attributes(JsonWriter& json, ByteView bytes);
[[nodiscard]] MUSTER_API std::string attributes_text(ByteView bytes);

}  // namespace muster::trace
