#pragma once

// From the program's threads to the file. A thread puts raw entries in a ring of its own, without a lock. They are
// written when the ring is full, and several times a second by a thread that keeps running while the program hangs.

#include <muster/record/clock.hpp>
#include <muster/record/message_order.hpp>
#include <muster/trace/log_writer.hpp>

#include <pthread.h>

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace muster::record {

using trace::NameId;

/// Prints one line on the program's standard error.
void say(const std::string& message);

struct Entry {
    enum class Type : std::uint8_t {
        enter,
        leave,
        leave_with_bytes,
        leave_with_request,
        instant,
        send,
        recv,
        recv_in_doubt,
        collective,
        counter
    };

    Ticks ticks = 0;
    NameId name = 0;
    Type type = Type::enter;
    trace::Operation operation = trace::Operation::other;
    std::uint64_t number = 0;
    std::int64_t bytes = trace::unknown;
    Ticks begin = 0;
    trace::Rank peer = trace::unknown;
    std::int32_t tag = trace::unknown;
    trace::CommunicatorId communicator = 0;
    /// Of a collective.
    std::int64_t sent = trace::unknown;
    std::int64_t received = trace::unknown;
    /// Ties a non-blocking collective to the call that started it; 0 for none.
    std::uint64_t request = 0;
};

class Journal;

/// One thread's entries. Only that thread uses the public members.
class Lane {
public:
    Lane(Journal& journal, const Clock& clock, trace::ThreadLog& log) : journal_(&journal), clock_(clock), log_(&log) {}

    [[nodiscard]] Journal& journal() const { return *journal_; }
    [[nodiscard]] Ticks ticks() const { return clock_.ticks(); }

    void add(Entry::Type type, Ticks ticks, NameId name) {
        Entry& entry = vacancy();
        entry.ticks = ticks;
        entry.name = name;
        entry.type = type;
        publish();
    }
    void add(const Entry& entry) {
        vacancy() = entry;
        publish();
    }
    /// For a receive that has no number yet.
    void add_in_doubt(Entry entry, ReceivePointer receive);
    void leave_own_state();
    /// Whether to log a poll that found nothing: one in each of the journal's beats.
    [[nodiscard]] bool wants_idle_poll() {
        return !has_polled_.load(std::memory_order_relaxed) && !has_polled_.exchange(true);
    }

    std::map<std::string, NameId, std::less<>> own_names;
    std::vector<NameId> own_states;
    std::uint64_t idle_polls = 0;

private:
    friend class Journal;
    static constexpr std::size_t capacity = 4096;

    Entry& vacancy() {
        const std::uint64_t head = head_.load(std::memory_order_relaxed);
        if (head - tail_.load(std::memory_order_acquire) == capacity) [[unlikely]] {
            make_room();
        }
        return ring_[head % capacity];
    }
    void publish() { head_.store(head_.load(std::memory_order_relaxed) + 1, std::memory_order_release); }
    void make_room();

    Journal* journal_;
    const Clock clock_;
    std::atomic<std::uint64_t> head_ = 0;
    std::atomic<std::uint64_t> tail_ = 0;
    std::atomic<bool> has_polled_ = false;
    std::array<Entry, capacity> ring_;

    // Under the journal's lock.
    struct Late {
        Entry entry;
        Time completed;
        ReceivePointer receive;
    };
    trace::ThreadLog* log_;
    Time last_time_ = trace::earliest_time;
    std::deque<ReceivePointer> in_doubt_;
    std::vector<Late> late_;
};

/// Never destroyed, since the program's threads may log until the process ends. After the first failure it says so,
/// and drops everything.
class Journal {
public:
    /// `epoch` is added to `raw_time`. Throws if the file cannot be made.
    Journal(const std::string& path, const trace::LogOptions& options, const Clock& clock, Time epoch);

    [[nodiscard]] Lane& lane() { return own_lane != nullptr ? *own_lane : add_lane(); }
    [[nodiscard]] NameId name(const std::string& text, const std::string& category = "MPI") {
        return writer_.name(text, {}, category);
    }
    [[nodiscard]] trace::LogWriter& writer() { return writer_; }

    void measure_clock(Time time, Time offset);
    /// Writes all that there is, and leaves the file unfinished. For a process that is about to end.
    void rescue();
    /// False if the log is incomplete.
    [[nodiscard]] bool close();

private:
    friend class Lane;
    /// What becomes of a receive without a number: it holds up its lane for a moment, or is logged when it has one.
    enum class Waiting : bool { none, some };

    Lane& add_lane();
    static void retire(void* lane);
    void beat();
    void attempt(const std::function<void()>& work);
    void write_all(Waiting waiting);
    void drain(Lane& lane, Waiting waiting);
    void write(Lane& lane, const Entry& entry);
    [[nodiscard]] bool write_in_doubt(Lane& lane, const Entry& entry, Waiting waiting);
    void write_late(Lane& lane);
    [[nodiscard]] Time time_of(Ticks ticks) const { return clock_.time_of(ticks) + epoch_; }

    static inline thread_local Lane* own_lane = nullptr;

    trace::LogWriter writer_;
    const trace::Rank rank_;
    const Time epoch_;
    const pid_t process_;
    pthread_key_t thread_end_{};

    std::timed_mutex mutex_;
    Clock clock_;
    std::vector<std::unique_ptr<Lane>> lanes_;
    std::uint32_t thread_count_ = 0;
    bool has_stopped_ = false;
    std::condition_variable_any stopped_;
    std::thread flusher_;
};

/// While it lives, a file size limit fails this thread's writes, and does not end the program. It also keeps `errno`.
class QuietWrites {
public:
    QuietWrites();
    QuietWrites(const QuietWrites&) = delete;
    QuietWrites& operator=(const QuietWrites&) = delete;
    ~QuietWrites();

private:
    int errno_;
    sigset_t limit_{};
    sigset_t before_{};
};

}  // namespace muster::record
