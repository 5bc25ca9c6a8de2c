#pragma once

// Values as people type them. `what` names the option or cell in the error, which also quotes the text.

#include <muster/base.hpp>

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace muster {

[[nodiscard]] MUSTER_INTERNAL std::string_view trim(std::string_view text);
/// The parts between any of the `separators`, empty ones included.
[[nodiscard]] MUSTER_INTERNAL std::vector<std::string_view> split(std::string_view text, std::string_view separators);
[[nodiscard]] MUSTER_INTERNAL std::string lower_case(std::string_view text);
[[nodiscard]] MUSTER_INTERNAL std::string_view without_byte_order_mark(std::string_view text);

/// A decimal integer with an optional sign and spaces around it; nothing if `text` is anything else.
[[nodiscard]] MUSTER_INTERNAL std::optional<std::int64_t> to_integer(std::string_view text);
[[nodiscard]] MUSTER_INTERNAL std::int64_t parse_integer(std::string_view text, std::string_view what,
                                                         std::int64_t least = std::numeric_limits<std::int64_t>::min(),
                                                         std::int64_t most = std::numeric_limits<std::int64_t>::max());
/// The place of `text` among the lower-case `choices`, in any letter case.
[[nodiscard]] MUSTER_INTERNAL std::size_t parse_choice(std::string_view text, std::string_view what,
                                                       std::initializer_list<std::string_view> choices);

/// Bytes, from "4096", "64k", "1.5G" or "512 MiB". Every unit is a power of 1024.
[[nodiscard]] MUSTER_INTERNAL std::uint64_t parse_size(std::string_view text, std::string_view what);

}  // namespace muster
