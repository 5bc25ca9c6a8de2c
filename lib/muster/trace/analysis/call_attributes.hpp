#pragma once

#include <muster/trace/event.hpp>

namespace muster::trace {

/// What a recorded event says of a call. It points into the event's attributes.
struct CallAttributes {
    [[nodiscard]] static CallAttributes of(ByteView attributes);

    std::string_view site;
    std::string_view function;
    std::string_view comm;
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

[[nodiscard]] std::vector<std::uint64_t> ids_in(ByteView list);

}  // namespace muster::trace
