#pragma once

#include <muster/base/error.hpp>

#if MUSTER_CATCH_VERSION >= 3
#include <catch2/catch_all.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <optional>

namespace muster::test {

/// The error that `action` throws, if any.
template <class Action>
std::optional<Error> error_of(const Action& action) {
    try {
        action();
        return std::nullopt;
    } catch (const Error& error) {
        return error;
    }
}

/// The message of that error; empty if there is none.
template <class Action>
std::string message_of(const Action& action) {
    const std::optional<Error> error = error_of(action);
    return error ? error->what() : "";
}

#if MUSTER_CATCH_VERSION >= 3
inline auto Contains(const std::string& part) { return Catch::Matchers::ContainsSubstring(part); }
#else
using Catch::Contains;
#endif

}  // namespace muster::test
