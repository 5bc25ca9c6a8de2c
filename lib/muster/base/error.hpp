#pragma once

#include <muster/base.hpp>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace muster {

/// Damage found by a decoder that does not know where its bytes came from. `decode_at` adds that.
class MUSTER_INTERNAL Malformed : public Error {
public:
    explicit Malformed(const std::string& cause) : Error(Fault::damaged, cause) {}
};

/// Throws "FILE: cannot ACTION: reason" for the errno value `code`.
[[noreturn]] MUSTER_INTERNAL void throw_system_error(std::string_view file, std::string_view action, int code);
/// Throws "FILE: damaged at byte OFFSET: cause", with the hint on recovery.
[[noreturn]] MUSTER_INTERNAL void throw_damaged(std::string_view file, std::uint64_t offset, std::string_view cause);
/// Throws "FILE: truncated at byte OFFSET: cause", with the hint on recovery.
[[noreturn]] MUSTER_INTERNAL void throw_truncated(std::string_view file, std::uint64_t offset, std::string_view cause);

/// Runs `decode`, and reports a `Malformed` from it as damage at `offset` of `file`.
template <class Decode>
decltype(auto) decode_at(std::string_view file, std::uint64_t offset, const Decode& decode) {
    try {
        return decode();
    } catch (const Malformed& cause) {
        throw_damaged(file, offset, cause.what());
    }
}

}  // namespace muster
