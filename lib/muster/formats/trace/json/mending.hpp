#pragma once

// Rewrites strings that the parser refuses. The text must start outside a string.

#include <string>
#include <string_view>

namespace muster::formats::json {

/// Doubles the backslash of each escape that is half a surrogate pair, and so has no UTF-8.
[[nodiscard]] std::string with_lone_surrogates_as_text(std::string_view json);

/// Doubles all backslashes, but those before quotes, in each string that has one which starts no escape.
/// Its writer escaped nothing, so "\t" there is no tab.
[[nodiscard]] std::string with_bare_backslashes_escaped(std::string_view json);

}  // namespace muster::formats::json
