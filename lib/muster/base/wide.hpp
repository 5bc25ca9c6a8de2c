#pragma once

namespace muster {

/// For sums and products of 64-bit numbers that must not overflow.
__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

}  // namespace muster
