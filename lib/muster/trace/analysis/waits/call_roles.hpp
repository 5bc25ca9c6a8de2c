#pragma once

#include <muster/trace/event.hpp>

namespace muster::trace::waits {

/// What a name means to the search for waits. MPI's calls come last.
enum class Role : std::uint8_t {
    none,
    /// Instants of OTF2.
    posts_request,
    completes_request,
    cancels_request,
    start_up,
    shut_down,
    /// It begins a send or a receive, and returns at once.
    immediate,
    test,
    polling_probe,
    probe,
    wait,
    receive,
    /// One whose name is that of an `Operation`, and that blocks.
    collective,
    other_call,
};

[[nodiscard]] Role role_of(const Name& name);

constexpr bool is_call(Role role) { return role >= Role::start_up; }
constexpr bool is_poll(Role role) { return role == Role::test || role == Role::polling_probe; }

}  // namespace muster::trace::waits
