#pragma once

#include <muster/base.hpp>

#include <optional>

namespace muster {

[[nodiscard]] std::string to_base64(ByteView bytes);
/// Nothing if it has other characters before its padding.
[[nodiscard]] std::optional<Bytes> from_base64(std::string_view text);

}  // namespace muster
