#pragma once

#include <muster/trace/time.hpp>

#include <array>
#include <compare>
#include <optional>
#include <string_view>

namespace muster::trace {

/// A world rank, from 0.
using Rank = std::int32_t;
/// A place in `Definitions::names`; 0 is the empty name.
using NameId = std::uint32_t;
/// A place in `Definitions::communicators`; 0 is none.
using CommunicatorId = std::uint32_t;

/// For a peer, root, tag or size.
constexpr std::int32_t unknown = -1;
/// In place of `Detail::number`, from a source that cannot count its messages and collectives as it reads them.
constexpr std::uint64_t unnumbered = std::numeric_limits<std::uint64_t>::max();
constexpr Rank max_rank = std::numeric_limits<Rank>::max() - 1;

struct Location {
    Rank rank = 0;
    std::uint32_t thread = 0;

    auto operator<=>(const Location&) const = default;
    /// Ordered as locations are.
    [[nodiscard]] std::uint64_t key() const { return static_cast<std::uint64_t>(rank) << 32U | thread; }
};

struct LocationHash {
    std::size_t operator()(const Location& location) const { return location.key(); }
};

enum class Kind : std::uint8_t { enter, leave, instant, send, recv, collective, counter, flow };
constexpr std::array<std::string_view, 8> kind_names{"enter", "leave",      "instant", "send",
                                                     "recv",  "collective", "counter", "flow"};

/// One of `kind_names` in any letter case, or a usual word for it, such as "exit" or "receive".
[[nodiscard]] MUSTER_API std::optional<Kind> kind_named(std::string_view name);

constexpr bool is_message(Kind kind) { return kind == Kind::send || kind == Kind::recv; }
/// Whether a peer, a size and a communicator apply.
constexpr bool is_communication(Kind kind) { return is_message(kind) || kind == Kind::collective; }

/// What a collective does, which decides who has to wait for whom. "v" and "w" variants count as their base.
enum class Operation : std::uint8_t {
    other,
    barrier,
    broadcast,
    gather,
    scatter,
    allgather,
    alltoall,
    reduce,
    allreduce,
    reduce_scatter,
    scan,
    exscan
};
constexpr std::array<std::string_view, 12> operation_names{"other",     "barrier",        "broadcast", "gather",
                                                           "scatter",   "allgather",      "alltoall",  "reduce",
                                                           "allreduce", "reduce_scatter", "scan",      "exscan"};

/// By the name of an MPI call, such as "MPI_Iallgatherv", or by one of `operation_names`.
[[nodiscard]] MUSTER_API Operation operation_of(std::string_view name);

enum class CounterType : std::uint8_t { int64, uint64, float64 };

enum class FlowPhase : std::uint8_t { start, step, end };
constexpr std::array<std::string_view, 3> flow_phase_names{"start", "step", "end"};

/// What only some events have. Members that do not apply to an event's kind keep their defaults.
struct Detail {
    /// A message's sequence number within (sender, receiver, communicator, tag), a collective's instance on its
    /// communicator, the bits of a counter's value, or a flow's id.
    std::uint64_t number = 0;
    std::int64_t bytes = unknown;
    /// How long before the event's time a collective began.
    std::uint64_t lead = 0;
    /// A message's other end, or a collective's root.
    Rank peer = unknown;
    std::int32_t tag = unknown;
    CommunicatorId communicator = 0;
    /// Set by the slice that holds the attributes.
    std::uint32_t attributes_offset = 0;
    std::uint32_t attributes_size = 0;
    /// An `Operation`, a `CounterType` or a `FlowPhase`.
    std::uint8_t variant = 0;
};

/// What every event has. Its location and its detail are found through its slice.
struct Event {
    static constexpr unsigned kind_bits = 3;

    Time time;
    NameId name;
    /// The kind, under the detail's place in its slice plus one, or 0.
    std::uint32_t packed;

    [[nodiscard]] Kind kind() const { return static_cast<Kind>(packed & ((1U << kind_bits) - 1)); }
    [[nodiscard]] std::uint32_t detail_number() const { return packed >> kind_bits; }
    static constexpr std::uint32_t pack(Kind kind, std::size_t detail_number = 0) {
        return static_cast<std::uint32_t>(detail_number << kind_bits) | static_cast<std::uint32_t>(kind);
    }
};

}  // namespace muster::trace
