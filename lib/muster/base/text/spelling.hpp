#pragma once

#include <muster/base.hpp>

#include <span>
#include <string>
#include <string_view>

namespace muster {

/// "did you mean 'X'?" for the word that `typed` is most likely a slip for, or else `otherwise`.
[[nodiscard]] MUSTER_INTERNAL std::string suggest(std::string_view typed, std::span<const std::string> words,
                                                  std::string otherwise);

}  // namespace muster
