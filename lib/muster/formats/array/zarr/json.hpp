#pragma once

// JSON as Python writes it, which is more than simdjson reads: NaN and the infinities without quotes, integers of any
// size, and half surrogate pairs. Such a token is held as a string of a NUL and the token's own text.

#include <simdjson.h>

#include <optional>

namespace muster::formats::zarr {

using Json = simdjson::dom::element;

class JsonDocument {
public:
    /// Throws `simdjson_error` if `text` is no JSON.
    explicit JsonDocument(std::string_view text);

    /// Valid while the document lives.
    [[nodiscard]] Json root() const { return document_.root(); }

private:
    simdjson::dom::document document_;
};

/// The token that a string or a key stands for; nothing if it is what it seems.
[[nodiscard]] std::optional<std::string_view> held_token(std::string_view text);
[[nodiscard]] std::optional<std::string_view> held_token(Json json);

/// Compact, and with the tokens back in their places. Values that Python takes for equal have equal texts.
[[nodiscard]] std::string json_text(Json json);
/// As in `"key":value`.
[[nodiscard]] std::string member_text(simdjson::dom::key_value_pair member);
/// With its quotes.
[[nodiscard]] std::string json_string(std::string_view text);

/// A list's items, or else the value itself.
[[nodiscard]] std::vector<Json> items_of(Json json);

[[nodiscard]] bool is_utf8(std::string_view text);

}  // namespace muster::formats::zarr
