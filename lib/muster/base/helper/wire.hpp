#pragma once

// Libraries that trust their input parse it in helper programs, where a crash or an endless loop harms nobody. This is
// how messages cross the socket to a helper. Both sides are of one build, and a helper need not link libmuster, so all
// of it is in this header.

#include <muster/base/error.hpp>

#include <sys/socket.h>

#include <cerrno>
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

/// These are false if the other side has gone.
inline bool send(int socket, std::string_view message, bool is_failure = false) {
    // A short message goes with its header, so that the other side is woken once.
    const std::string_view start = message.substr(0, std::size_t{1} << 16U);
    const std::string first = encoded(Header{is_failure, message.size()}).append(start);
    for (std::string_view rest : {std::string_view(first), message.substr(start.size())}) {
        while (!rest.empty()) {
            const ssize_t count = ::send(socket, rest.data(), rest.size(), MSG_NOSIGNAL);
            if (count < 0 && errno != EINTR) {
                return false;
            }
            rest.remove_prefix(count < 0 ? 0 : count);
        }
    }
    return true;
}

inline bool receive(int socket, void* into, std::size_t size) {
    for (std::span rest(static_cast<char*>(into), size); !rest.empty();) {
        const ssize_t count = ::recv(socket, rest.data(), rest.size(), MSG_WAITALL);
        if (count == 0 || (count < 0 && errno != EINTR)) {
            return false;
        }
        rest = rest.subspan(count < 0 ? 0 : count);
    }
    return true;
}

}  // namespace muster::helper
