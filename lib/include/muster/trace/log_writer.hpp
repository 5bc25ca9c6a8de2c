#pragma once

#include <muster/trace/event.hpp>

namespace muster::trace {

struct Message {
    /// A world rank.
    Rank peer = unknown;
    std::int32_t tag = unknown;
    std::int64_t bytes = unknown;
    CommunicatorId communicator = 0;
    /// Counted from 0 for each peer, communicator and tag. Unset: the next. Set it for a receive that is logged
    /// out of the order of posting.
    std::optional<std::uint64_t> sequence;
};

struct Collective {
    Operation operation = Operation::other;
    /// When the call began. The event's own time is its end.
    Time begin = latest_time;
    Rank root = unknown;
    std::int64_t bytes = unknown;
    CommunicatorId communicator = 0;
};

class LogWriter;

/// The events of one thread. Use each from one thread at a time. Times are on the rank's own clock; one that lies
/// before its predecessor is held at that time, and counted. `attributes` come from `Attributes`.
class MUSTER_API ThreadLog {
public:
    ThreadLog(const ThreadLog&) = delete;
    ThreadLog& operator=(const ThreadLog&) = delete;
    ~ThreadLog();

    void enter(Time time, NameId name, ByteView attributes = {}) { add(time, Kind::enter, name, {}, attributes); }
    void leave(Time time, NameId name, ByteView attributes = {}) { add(time, Kind::leave, name, {}, attributes); }
    void instant(Time time, NameId name, ByteView attributes = {}) { add(time, Kind::instant, name, {}, attributes); }
    void send(Time time, const Message& message, ByteView attributes = {});
    void recv(Time time, const Message& message, ByteView attributes = {});
    void collective(Time time, NameId name, const Collective& collective, ByteView attributes = {});
    /// A message or collective for a caller that numbers all of them itself. It takes no lock.
    void numbered(Time time, Kind kind, NameId name, const Detail& detail, ByteView attributes = {});
    void counter(Time time, NameId name, std::int64_t value);
    void counter(Time time, NameId name, std::uint64_t value);
    void counter(Time time, NameId name, double value);
    void counter(Time time, NameId name, int value) { counter(time, name, std::int64_t{value}); }
    /// An arrow that is no message. `id` ties its phases together, and is unique in the job.
    void flow(Time time, NameId name, FlowPhase phase, std::uint64_t id, ByteView attributes = {});

    /// Puts the events so far in the file, where they outlive the process. A full block does so by itself.
    void flush();

private:
    friend class LogWriter;
    struct State;

    ThreadLog(LogWriter& writer, Location location);
    void add(Time time, Kind kind, NameId name, const Detail& detail, ByteView attributes);
    void add_message(Time time, Kind kind, const Message& message, ByteView attributes);

    std::unique_ptr<State> state_;
};

struct LogOptions {
    Rank rank = 0;
    /// The number of ranks in the job, by which a lost file is noticed; 0 if unknown.
    Rank job_size = 0;
    /// Empty: this machine's name.
    std::string host;
    Overwrite overwrite = Overwrite::no;
    /// zstd's; 0 stores raw.
    int level = 1;
    /// A merge holds one block of each input, so keep them small.
    std::size_t block_events = 4096;
    /// A log without a path moves from memory to a temporary file in $TMPDIR when it outgrows this.
    std::uint64_t memory = std::uint64_t{1} << 26U;
    /// The same on all ranks of this run and on no other, so that a mixture of runs is noticed. It has no spaces.
    /// Empty: the launcher's id for the job, if there is one.
    std::string run;
};

/// Writes one rank's log, in place. It starts no threads and calls no MPI. Safe on several threads at once.
class MUSTER_API LogWriter {
public:
    /// With an empty `path`, the log lasts only for `read_back` or `mpi::merge_logs`.
    LogWriter(const std::string& path, const LogOptions& options);
    LogWriter(const LogWriter&) = delete;
    LogWriter& operator=(const LogWriter&) = delete;
    /// Closes the file, but cannot report a failure. If an exception is passing, it only flushes, and so leaves the
    /// file marked as unfinished.
    ~LogWriter();

    /// The same text and category give the same id. Other ranks need not agree on ids.
    NameId name(const std::string& text, const std::string& colour = {}, const std::string& category = {});

    /// The communicator of all ranks.
    [[nodiscard]] static constexpr CommunicatorId world() { return 1; }
    /// Every member of `parent` calls this once for each collective call that makes communicators from it, with the
    /// members of its own new one. A rank that got none passes no members, and gets 0.
    CommunicatorId derive_communicator(CommunicatorId parent, const RankList& members, const std::string& name = {});
    /// Every member of both groups calls this, with its own group first.
    CommunicatorId intercommunicator(const RankList& local, const RankList& remote, const std::string& name = {});
    /// For a caller that makes its own keys.
    CommunicatorId add_communicator(Communicator communicator);

    /// The log of a thread, made on first use. It lives as long as the writer.
    ThreadLog& thread(std::uint32_t number = 0, const std::string& name = {});
    /// When this rank's clock read `time`, `offset` had to be added to get the job's reference clock.
    /// Readers interpolate between measurements.
    void measure_clock(Time time, Time offset);
    /// Describes the whole run.
    void add_attributes(ByteView attributes);

    /// Flushes every thread's log, so all must have stopped, and finishes the file.
    void close();
    /// Closes the log, and opens it for reading.
    [[nodiscard]] InputPointer read_back();

private:
    friend class ThreadLog;
    struct Shared;
    CommunicatorId define(Communicator communicator);

    std::unique_ptr<Shared> shared_;
};

}  // namespace muster::trace
