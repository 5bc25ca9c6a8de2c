#pragma once

#include <muster/trace/trace.hpp>

namespace muster::trace {

/// What a recorded event says of a call. It points into the event's attributes.
struct CallAttributes {
    [[nodiscard]] static CallAttributes of(ByteView attributes);

    std::string_view site;
    std::string_view function;
    std::string_view comm;
    /// What the reader of CLOG2 gives every call outside the world.
    std::string_view communicator;
    Rank peer = unknown;
    std::int32_t tag = unknown;
    std::int64_t bytes = unknown;
    std::optional<std::uint64_t> request;
    /// Lists, for `ids_in`.
    ByteView requests;
    ByteView completed;
    /// How many requests it waits for, if they are too many to list.
    std::uint64_t unlisted = 0;
    std::string_view signal;
    std::optional<std::int64_t> status;
    /// It is a leave that stands for a lost one.
    bool is_recovered = false;
};

/// Of a message or a collective, or of a transfer that ends with this event; or `unknown`.
[[nodiscard]] inline std::int64_t bytes_moved(const Slice& slice, const Event& event) {
    return is_communication(event.kind()) ? slice.detail(event).bytes
                                          : CallAttributes::of(slice.attributes(event)).bytes;
}

[[nodiscard]] std::vector<std::uint64_t> ids_in(ByteView list);

}  // namespace muster::trace
