#pragma once

#include <muster/trace/attributes.hpp>

#include <string>
#include <vector>

namespace muster::formats::clog2 {

/// Empty if there is no such attribute, or if it is no string.
[[nodiscard]] std::string_view text_attribute(ByteView attributes, std::string_view key);

/// The values in a record's 32 bytes of cargo, as a definition's format string describes them.
class CargoLayout {
public:
    /// The label before each token, as in "step=%d", becomes its key; one without a label is "value1", "value2"...
    explicit CargoLayout(std::string_view format);

    /// Without a format, or if it does not fit, a C string becomes "text", and any other bytes "cargo", in hex.
    void decode(ByteView cargo, trace::Attributes& attributes) const;

    struct Encoded {
        std::size_t kept;
        std::size_t left_out;
    };
    /// The reverse, which counts the attributes. `cargo` has its 32 bytes if any was kept.
    [[nodiscard]] Encoded encode(ByteView attributes, Bytes& cargo) const;

private:
    struct Field {
        std::string key;
        char token;
    };
    void decode_fields(ByteView cargo, trace::Attributes& attributes) const;
    bool encode_fields(ByteView attributes, Bytes& cargo) const;
    bool encode_unformatted(ByteView attributes, Bytes& cargo) const;

    std::vector<Field> fields_;
};

}  // namespace muster::formats::clog2
