#include <muster/base/error.hpp>

#include <fmt/core.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace muster {
namespace {

constexpr const char* recovery_hint = "--salvage uses what is whole; 'muster recover FILE -o OUT' saves it";

// A NUL in a name would end what() before the cause.
std::string without_nuls(std::string message) {
    for (std::size_t at = 0; (at = message.find('\0', at)) != std::string::npos;) {
        message.replace(at, 1, "\\x00");
    }
    return message;
}

}  // namespace

Error::Error(Fault fault, const std::string& message, std::string hint)
    : std::runtime_error(without_nuls(message)), fault_(fault), hint_(std::move(hint)) {}

void throw_system_error(std::string_view file, std::string_view action, int code) {
    throw Error(code == EPIPE ? Fault::closed_pipe : Fault::io,
                fmt::format("{}: cannot {}: {}", file, action, std::generic_category().message(code)));
}

void throw_damaged(std::string_view file, std::uint64_t offset, std::string_view cause) {
    throw Error(Fault::damaged, fmt::format("{}: damaged at byte {}: {}", file, offset, cause), recovery_hint);
}

void throw_truncated(std::string_view file, std::uint64_t offset, std::string_view cause) {
    throw Error(Fault::truncated, fmt::format("{}: truncated at byte {}: {}", file, offset, cause), recovery_hint);
}

}  // namespace muster
