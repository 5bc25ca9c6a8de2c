#pragma once

#include <muster/base/error.hpp>

#include <catch2/catch.hpp>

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

using Catch::Contains;

}  // namespace muster::test
