#pragma once

#include <muster/base/export.hpp>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace muster {

/// Why an operation failed, for callers that treat causes differently.
enum class Fault : std::uint8_t {
    usage,         ///< An argument or option makes no sense, or does not fit the data.
    io,            ///< The operating system refused.
    closed_pipe,   ///< Whoever read our output has gone.
    wrong_format,  ///< Not a file of the expected format.
    too_new,       ///< Written by a later release.
    truncated,     ///< Cut short, or never finished.
    damaged,       ///< Fails a checksum or breaks its format's rules.
    conflict,      ///< The inputs contradict each other, or some are missing.
    limit,         ///< Past a stated limit, or more than the output format can hold.
};

/// The one exception that the library throws. `what()` names the file, the place and the cause.
class MUSTER_API Error : public std::runtime_error {
public:
    Error(Fault fault, const std::string& message, std::string hint = {});

    [[nodiscard]] Fault fault() const noexcept { return fault_; }
    /// A next step for the user; may be empty.
    [[nodiscard]] const std::string& hint() const noexcept { return hint_; }
    /// Whether salvaging can get past this error by giving up part of the input.
    [[nodiscard]] bool is_loss() const noexcept { return fault_ == Fault::truncated || fault_ == Fault::damaged; }

private:
    Fault fault_;
    std::string hint_;
};

/// Damage found by a decoder that does not know where its bytes came from. `decode_at` adds that.
class MUSTER_API Malformed : public Error {
public:
    explicit Malformed(const std::string& cause) : Error(Fault::damaged, cause) {}
};

/// Throws "FILE: cannot ACTION: reason" for the errno value `code`.
[[noreturn]] MUSTER_API void throw_system_error(std::string_view file, std::string_view action, int code);
/// Throws "FILE: damaged at byte OFFSET: cause", with the hint on recovery.
[[noreturn]] MUSTER_API void throw_damaged(std::string_view file, std::uint64_t offset, std::string_view cause);
/// Throws "FILE: truncated at byte OFFSET: cause", with the hint on recovery.
[[noreturn]] MUSTER_API void throw_truncated(std::string_view file, std::uint64_t offset, std::string_view cause);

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
