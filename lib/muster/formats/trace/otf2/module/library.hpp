#pragma once

// libotf2's errors as exceptions, and ours through its callbacks.

#include <muster/base/fail.hpp>

#include <otf2/otf2.h>

#include <exception>
#include <memory>

namespace muster::formats::otf2 {

/// Stops the library from printing. Call it before anything else.
void capture_errors();

/// Throws what a callback threw, or else the first error that the library met on this thread: it does not return all.
void check(OTF2_ErrorCode code, std::string_view file, bool is_writing = false);

template <class Handle>
Handle* check(Handle* handle, std::string_view file, bool is_writing = false) {
    check(handle == nullptr ? OTF2_ERROR_INVALID : OTF2_SUCCESS, file, is_writing);
    return handle;
}

void keep_for_check(std::exception_ptr error);

/// The body of a callback.
template <class Body>
OTF2_CallbackCode guarded(const Body& body) noexcept {
    try {
        body();
        return OTF2_CALLBACK_SUCCESS;
    } catch (...) {
        keep_for_check(std::current_exception());
        return OTF2_CALLBACK_INTERRUPT;
    }
}

/// Registers a lambda without captures for a kind of definition. It gets the user data as a `State`, then the fields.
template <class State, class Callbacks, class Handler, class... Fields>
void on_definition(Callbacks* callbacks, OTF2_ErrorCode (*set)(Callbacks*, OTF2_CallbackCode (*)(void*, Fields...)),
                   Handler /*handler*/) {
    set(callbacks, [](void* state, Fields... fields) {
        return guarded([&] { Handler()(*static_cast<State*>(state), fields...); });
    });
}

template <class Handle, auto release>
using Owned = std::unique_ptr<Handle, decltype([](Handle* handle) { release(handle); })>;

struct CloseReader {
    void operator()(OTF2_Reader* reader) const;
};
using Reader = std::unique_ptr<OTF2_Reader, CloseReader>;

/// Readers share nothing, so each thread may have its own.
[[nodiscard]] Reader open_reader(const std::string& stem);

}  // namespace muster::formats::otf2
