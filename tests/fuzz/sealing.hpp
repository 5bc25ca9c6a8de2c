#pragma once

#include <muster/base.hpp>

#include <string_view>

namespace muster::fuzz {

/// Lets mutations past the checksums. A native file gets the ids, sizes and checksums that its content calls for, and
/// a file whose name ends in .gz is compressed. Others stay as they are.
[[nodiscard]] Bytes sealed(std::string_view name, ByteView content);

}  // namespace muster::fuzz
