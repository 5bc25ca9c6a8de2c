#pragma once

#include <muster/formats/trace/mpe/clog2/survey.hpp>

namespace muster::formats::clog2 {

/// What MPE's own wrappers mean by an event id. They define their states last, so some logs lack them.
[[nodiscard]] std::optional<EventType> built_in_type(std::int32_t event);

}  // namespace muster::formats::clog2
