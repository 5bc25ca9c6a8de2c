#pragma once

// Libraries that trust their input parse it in helper programs, where a crash or an endless loop harms nobody. This is
// how messages cross the socket to a helper. Both sides are of one build, and a helper need not link libmuster, so all
// of it is in this header.

#include <muster/base/error.hpp>

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <span>
#include <tuple>

namespace muster::helper {

/// Comes before each question and each answer.
struct Header {
    /// The message is a `Failure`, after which the helper ends.
    bool is_failure = false;
    std::uint64_t size = 0;
};

/// Why a question has no answer.
struct Failure {
    Fault fault = Fault::damaged;
    std::string cause;
    std::string hint;
    auto members() { return std::tie(fault, cause, hint); }
};

/// A helper program starts as a launcher, which sees no input and forks the processes that do. So its libraries are
/// loaded once. A question to it is the id of such a process, and the answer is its wait status once it has ended.
/// Or else the question is this, with a socket and a file for output enclosed, and the answer is a new process's id.
constexpr pid_t new_process = 0;

/// A struct ties its members in a function `members`: its own, or one in its namespace.
template <class T>
    requires requires(T value) { value.members(); }
auto members(T& value) {
    return value.members();
}

/// Takes plain values, structs with `members`, and strings and vectors of those.
template <class T>
void encode(std::string& out, T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
        out.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (requires { members(value); }) {
        std::apply([&](auto&... member) { (encode(out, member), ...); }, members(value));
    } else {
        std::size_t count = value.size();
        encode(out, count);
        if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
            out.append(reinterpret_cast<const char*>(value.data()), std::span(value).size_bytes());
        } else {
            for (auto& item : value) {
                encode(out, item);
            }
        }
    }
}

/// Takes `value` from the start of `in`. Throws `std::length_error` if that is too short.
template <class T>
void decode(std::string_view& in, T& value) {
    const auto need = [&](std::size_t size) {
        if (size > in.size()) {
            throw std::length_error("a message to or from a helper process is cut short");
        }
    };
    const auto take = [&](void* into, std::size_t size) {
        need(size);
        in.remove_prefix(in.copy(static_cast<char*>(into), size));
    };
    if constexpr (std::is_trivially_copyable_v<T>) {
        take(&value, sizeof value);
    } else if constexpr (requires { members(value); }) {
        std::apply([&](auto&... member) { (decode(in, member), ...); }, members(value));
    } else {
        std::size_t count = 0;
        decode(in, count);
        need(count);
        value.resize(count);
        if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
            take(value.data(), std::span(value).size_bytes());
        } else {
            for (auto& item : value) {
                decode(in, item);
            }
        }
    }
}

template <class T>
[[nodiscard]] std::string encoded(T value) {
    std::string out;
    encode(out, value);
    return out;
}

template <class T>
[[nodiscard]] T decoded(std::string_view in) {
    T value;
    decode(in, value);
    return value;
}

/// Room for the descriptors that go with a message, which are at most two.
struct alignas(cmsghdr) Enclosure {
    std::array<char, CMSG_SPACE(2 * sizeof(int))> bytes{};
};

inline ssize_t send_some(int socket, std::string_view bytes, std::span<const int> descriptors) {
    iovec data{.iov_base = const_cast<char*>(bytes.data()), .iov_len = bytes.size()};
    msghdr message{.msg_iov = &data, .msg_iovlen = 1};
    Enclosure enclosure;
    if (!descriptors.empty()) {
        message.msg_control = &enclosure;
        message.msg_controllen = CMSG_SPACE(descriptors.size_bytes());
        cmsghdr* const header = CMSG_FIRSTHDR(&message);
        *header = {.cmsg_len = CMSG_LEN(descriptors.size_bytes()), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        std::memcpy(CMSG_DATA(header), descriptors.data(), descriptors.size_bytes());
    }
    return ::sendmsg(socket, &message, MSG_NOSIGNAL);
}

/// These are false if the other side has gone. It gets copies of the `descriptors` with the header.
inline bool send(int socket, std::string_view message, std::span<const int> descriptors = {}, bool is_failure = false) {
    // A short message goes with its header, so that the other side is woken once.
    const std::string_view start = message.substr(0, std::size_t{1} << 16U);
    const std::string first = encoded(Header{is_failure, message.size()}).append(start);
    for (std::string_view rest : {std::string_view(first), message.substr(start.size())}) {
        while (!rest.empty()) {
            if (const ssize_t count = send_some(socket, rest, descriptors); count >= 0) {
                rest.remove_prefix(count);
                descriptors = {};
            } else if (errno != EINTR) {
                return false;
            }
        }
    }
    return true;
}

/// Those of the `descriptors` for which none comes stay as they are.
inline bool receive(int socket, void* into, std::size_t size, std::span<int> descriptors = {}) {
    for (std::span rest(static_cast<char*>(into), size); !rest.empty();) {
        iovec data{.iov_base = rest.data(), .iov_len = rest.size()};
        Enclosure enclosure;
        msghdr message{.msg_iov = &data,
                       .msg_iovlen = 1,
                       .msg_control = &enclosure,
                       .msg_controllen = descriptors.empty() ? 0 : CMSG_LEN(descriptors.size_bytes())};
        const ssize_t count = ::recvmsg(socket, &message, MSG_WAITALL);
        if (count == 0 || (count < 0 && errno != EINTR)) {
            return false;
        }
        if (const cmsghdr* header = CMSG_FIRSTHDR(&message); count > 0 && header != nullptr && !descriptors.empty()) {
            std::memcpy(descriptors.data(), CMSG_DATA(header), header->cmsg_len - CMSG_LEN(0));
        }
        rest = rest.subspan(count < 0 ? 0 : count);
    }
    return true;
}

}  // namespace muster::helper
