#pragma once

// The journal is a mapped file beside a recorded rank's log. The rank puts raw entries into its ring, and a helper
// process makes the log of them. If both are killed, a reader finds the rest of the log here.

#include <muster/trace/event.hpp>

#include <atomic>

namespace muster::trace::journal {

/// Hidden, so that it is no input of its own.
inline std::string path_beside(const std::string& log) {
    const std::size_t name = log.rfind('/') + 1;
    return log.substr(0, name) + "." + log.substr(name) + ".journal";
}

constexpr std::array<char, 8> magic{'\x89', 'M', 'J', 'O', 'U', 'R', '1', '\n'};

/// For a member of `Header` that another process reads or writes meanwhile.
template <class T>
T acquire(T& shared) {
    return std::atomic_ref(shared).load(std::memory_order_acquire);
}
template <class T>
void release(T& shared, std::type_identity_t<T> value) {
    std::atomic_ref(shared).store(value, std::memory_order_release);
}

/// Counts the bytes of all entries since the start. An entry lies at its position modulo the ring's capacity.
using Position = std::uint64_t;
constexpr Position nowhere = std::numeric_limits<Position>::max();

/// How far the log has got.
struct Mark {
    /// The entries before it are in the log.
    Position tail = 0;
    std::uint64_t log_size = 0;
    /// How many of each have been defined by then.
    std::uint32_t names = 0;
    std::uint32_t communicators = 0;
    std::uint32_t sites = 0;
    std::uint32_t threads = 0;
};

/// The run of empty polls that a thread is in. They make no entries, so only this tells whether they go on.
struct Polling {
    std::uint32_t thread = 0;
    /// 0 if there is no run.
    NameId name = 0;
    std::uint64_t count = 0;
    Time first = 0;
    /// When the last one returned; `latest_time` during one.
    Time last = 0;
};

/// Why a rank is about to end, or why it logs no more.
struct Ending {
    enum class Cause : std::uint32_t { unknown, signal, exit, stalled_helper };

    Cause cause = Cause::unknown;
    /// The signal, or the exit status.
    std::int32_t number = 0;
    Time time = 0;
};

struct Header {
    /// The ring follows, and after that the attributes of each site as a blob.
    static constexpr std::size_t size = 4096;

    std::array<char, 8> magic{};
    /// That of the log.
    std::uint64_t file_id = 0;
    /// Of the ring; a power of 2.
    std::uint64_t capacity = 0;

    // The helper writes these.
    /// The latest is `marks[mark_count % 2]`, so that a kill never leaves half of one.
    std::uint64_t mark_count = 0;
    std::array<Mark, 2> marks;
    /// That of the latest mark: up to where the rank may use the ring again.
    Position tail = 0;
    /// When the rank was last seen alive.
    Time alive = 0;

    // The rank writes these.
    alignas(64) Position head = 0;
    /// The first entry that the rank may still change, and that the helper leaves alone.
    Position held = nowhere;
    Ending ending;
    /// By a thread's number, modulo their count.
    std::array<Polling, 64> pollings;

    [[nodiscard]] const Mark& mark() const { return marks[mark_count % 2]; }
};
static_assert(sizeof(Header) <= Header::size);

/// The comment of each says what follows its `Head`.
enum class Type : std::uint8_t {
    name,          ///< Its text. The variant is a `Category`.
    communicator,  ///< `Groups`, the ranks, its key and its name.
    site,          ///< `Site`, and the module's path.
    clock,         ///< The offset from the job's clock.
    enter,         ///< `Asked`, and the requests waited for.
    leave,         ///< Nothing; or `Outcome`, and the requests that have ended without an event of their own.
    posting,       ///< An instant, as `enter`.
    completion,    ///< An instant, as `leave`.
    send,          ///< `Message`
    recv,          ///< `Message`
    collective,    ///< `Collective`. The variant is its `Operation`.
    counter,       ///< A double.
    withdrawal,    ///< `Withdrawal`. The name is for the instant that takes the send's place.
    late_number,   ///< `LateNumber`
};

enum class Category : std::uint8_t { none, mpi, muster };

/// Names and communicators get the ids that they have in the log, and sites count from 1, in the order of their
/// entries.
struct Head {
    /// Of the whole entry, without its padding.
    std::uint32_t size = 0;
    Type type = Type::name;
    std::uint8_t variant = 0;
    /// By which an entry is told from what an earlier lap has left.
    std::uint16_t lap = 0;
    std::uint32_t thread = 0;
    NameId name = 0;
    Time time = 0;
};

constexpr std::uint64_t padded(std::uint64_t size) { return (size + alignof(Head) - 1) & ~(alignof(Head) - 1); }

inline std::uint16_t lap_of(Position position, std::uint64_t capacity) {
    return static_cast<std::uint16_t>((position >> __builtin_ctzll(capacity)) + 1);
}

struct Groups {
    /// If not 0, it has the groups of this one, and no ranks follow.
    CommunicatorId like = 0;
    std::uint32_t members = 0;
    std::uint32_t remote = 0;
    std::uint32_t key_size = 0;
};

struct Site {
    /// The call's return address, as the module's file has it.
    std::uint64_t offset = 0;
    /// By which a file that has been built again is noticed.
    std::uint64_t file_size = 0;
    std::int64_t modified = 0;
};

/// The requests that are open on a rank have different ids, from 1. Ids are used again, so that they compress.
using RequestId = std::uint32_t;

struct Asked {
    std::uint32_t site = 0;
    CommunicatorId communicator = 0;
    Rank peer = unknown;
    std::int32_t tag = unknown;
    RequestId request = 0;
    /// How many requests it waits for, if they are too many to list.
    std::uint32_t unlisted = 0;
};

struct Outcome {
    std::int64_t bytes = unknown;
    std::uint64_t polls = 0;
    RequestId request = 0;
    std::int32_t error = 0;
};

struct Message {
    std::uint64_t number = 0;
    std::int64_t bytes = unknown;
    Rank peer = unknown;
    std::int32_t tag = unknown;
    CommunicatorId communicator = 0;
    RequestId request = 0;
};

struct Collective {
    /// Its peer is the root.
    Message own;
    Time begin = 0;
    std::int64_t sent = unknown;
    std::int64_t received = unknown;
};

/// A send that has failed or has been cancelled. Those on its channel since then have a number too many.
struct Withdrawal {
    /// No two sends of a rank have the same time.
    Time sent = 0;
    Rank peer = unknown;
    std::int32_t tag = unknown;
    std::uint64_t communicator = 0;
};

/// A receive whose number is not known yet has this plus its position, which matches no send.
constexpr std::uint64_t first_stand_in = std::uint64_t{1} << 62U;

struct LateNumber {
    std::uint64_t stand_in = 0;
    std::uint64_t number = 0;
};

}  // namespace muster::trace::journal
