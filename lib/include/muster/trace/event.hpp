#pragma once

// The trace model: times, events, attributes, and the definitions that events refer to.

#include <muster/base.hpp>

#include <array>
#include <compare>
#include <optional>
#include <variant>

namespace muster::trace {

/// Nanoseconds on the trace's clock.
using Time = std::int64_t;

constexpr Time earliest_time = std::numeric_limits<Time>::min();
constexpr Time latest_time = std::numeric_limits<Time>::max();
constexpr Time nanoseconds_per_second = 1'000'000'000;

/// The wall clock, since 1970.
[[nodiscard]] MUSTER_API Time now();

/// With nine decimals.
[[nodiscard]] MUSTER_API std::string seconds_text(Time time);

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

/// What the two ends of a message have in common.
struct MessageKey {
    Rank sender = unknown;
    Rank receiver = unknown;
    std::int32_t tag = unknown;
    CommunicatorId communicator = 0;
    std::uint64_t sequence = 0;

    /// Of a send or a receive that `own` logged.
    [[nodiscard]] static MessageKey of(Rank own, Kind kind, const Detail& detail) {
        const bool sends = kind == Kind::send;
        return {.sender = sends ? own : detail.peer,
                .receiver = sends ? detail.peer : own,
                .tag = detail.tag,
                .communicator = detail.communicator,
                .sequence = detail.number};
    }
    /// What it shares with all the messages that are numbered together with it.
    [[nodiscard]] MessageKey channel() const { return {sender, receiver, tag, communicator}; }
    /// An end whose peer is unknown matches nothing.
    [[nodiscard]] bool can_match() const { return sender != unknown && receiver != unknown; }
    bool operator==(const MessageKey&) const = default;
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

/// World ranks in a given order, such as a communicator's members. Regular lists take no room.
class MUSTER_API RankList {
public:
    struct Range {
        Rank first;
        std::int32_t stride;
        std::int32_t count;
        auto operator<=>(const Range&) const = default;
    };

    RankList() = default;
    explicit RankList(std::span<const Rank> ranks);
    /// 0 to `count` - 1.
    [[nodiscard]] static RankList world(Rank count);

    void push_back(Rank rank);
    /// Throws if the range holds anything but ranks.
    void append(Range range);

    [[nodiscard]] const std::vector<Range>& ranges() const { return ranges_; }
    [[nodiscard]] bool empty() const { return ranges_.empty(); }
    [[nodiscard]] std::uint64_t size() const;
    /// Of a list that is not empty.
    [[nodiscard]] Rank lowest() const;
    /// Those of its members that are among `ranks`, which ascend. It takes no longer for a vast list.
    [[nodiscard]] std::vector<Rank> among(std::span<const Rank> ranks) const;
    /// As in "0-3,8,15-9:-2".
    [[nodiscard]] std::string text() const;

    auto operator<=>(const RankList&) const = default;

private:
    std::vector<Range> ranges_;
};

/// Two names are the same if their texts and categories are.
struct Name {
    static constexpr std::size_t max_size = std::size_t{1} << 20U;

    std::string text;
    /// An X11 colour name, "#rrggbb", or whatever else the source had.
    std::string colour;
    std::string category;
    /// How the source laid out the attributes of such events, such as CLOG2's "step=%d". For writing them back.
    std::string layout;
    bool operator==(const Name&) const = default;
};

struct Communicator {
    /// The same on every member, and different for every communicator of the job. Rows show it.
    std::string key;
    std::string name;
    /// In the communicator's own order. Empty if unknown.
    RankList members;
    /// An intercommunicator's other group: the one without the lowest rank.
    RankList remote;
    bool operator==(const Communicator&) const = default;
};

struct LocationInfo {
    Location location;
    std::string name;
    std::string host;
    bool operator==(const LocationInfo&) const = default;
};

/// Something that has been done to the times, for the record.
struct Correction {
    enum class Method : std::uint8_t {
        measured,  ///< `count` clock measurements were applied.
        held,      ///< `count` events were held at their predecessor's time.
        shifted,   ///< Offsets were added on request.
    };
    static constexpr std::array<std::string_view, 3> method_names{"measured", "held", "shifted"};
    static constexpr Rank all_ranks = -1;

    Method method = Method::shifted;
    Rank rank = all_ranks;
    /// The least and the most that was added.
    Time least = 0;
    Time most = 0;
    std::uint64_t count = 0;
    auto operator<=>(const Correction&) const = default;
};

/// All that a trace has besides its events.
struct Definitions {
    std::vector<Name> names{1};
    std::vector<Communicator> communicators{1};
    /// Those without events too.
    std::vector<LocationInfo> locations;
    std::vector<Correction> corrections;
    /// How many ranks the job had; 0 if unknown.
    Rank job_size = 0;
    /// Of the whole trace, as `Attributes` makes them.
    Bytes attributes;
};

/// The ranks that have a location, in ascending order.
[[nodiscard]] MUSTER_API std::vector<Rank> ranks_of(const Definitions& definitions);

/// Attributes within an attribute. A list's keys are empty.
struct NestedAttributes {
    bool is_list = false;
    ByteView bytes;
};

using AttributeValue =
    std::variant<std::monostate, bool, std::int64_t, std::uint64_t, float, double, std::string_view, NestedAttributes>;

/// Builds named, typed values. They are stored with their keys, so that they need no definitions.
class MUSTER_API Attributes {
public:
    /// Give each key once.
    Attributes& add(std::string_view key, const AttributeValue& value);

    [[nodiscard]] ByteView bytes() const { return bytes_; }
    operator ByteView() const { return bytes_; }
    void clear() { bytes_.clear(); }

private:
    Bytes bytes_;
};

/// Goes through stored attributes in their order. Keys and values point into the bytes.
class MUSTER_API AttributeReader {
public:
    explicit AttributeReader(ByteView bytes) : rest_(bytes) {}

    /// False at the end. Throws if the bytes are no attributes.
    [[nodiscard]] bool next();
    [[nodiscard]] std::string_view key() const { return key_; }
    [[nodiscard]] const AttributeValue& value() const { return value_; }

private:
    ByteView rest_;
    std::string_view key_;
    AttributeValue value_;
};

/// As one JSON object.
[[nodiscard]] MUSTER_API std::string attributes_text(ByteView bytes);

}  // namespace muster::trace
