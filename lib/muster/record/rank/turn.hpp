#pragma once

#include <muster/record/rank/session.hpp>

namespace muster::record {

struct ThreadLocals {
    /// Calls that are made meanwhile are the recorder's own, or a signal handler's, and go straight to MPI.
    bool is_in_recorder = false;
    /// It has started MPI.
    bool is_first = false;
    Thread* thread = nullptr;
};
inline thread_local ThreadLocals this_thread;

/// While one lives, this thread's calls pass unlogged.
class Unrecorded {
public:
    Unrecorded() : was_(std::exchange(this_thread.is_in_recorder, true)) {}
    Unrecorded(const Unrecorded&) = delete;
    Unrecorded& operator=(const Unrecorded&) = delete;
    ~Unrecorded() { this_thread.is_in_recorder = was_; }

private:
    bool was_;
};

/// A thread's turn with the session, whose lock it holds.
class Turn {
public:
    /// Null if this thread is to log nothing now.
    [[nodiscard]] static Session* possible() {
        Session* const session = Session::current.load(std::memory_order_acquire);
        return session != nullptr && !this_thread.is_in_recorder ? session : nullptr;
    }

    explicit Turn(Session& own_session) : Turn(own_session, this_thread) {}
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() { unlock(); }

    /// Read once, when it is first asked for.
    [[nodiscard]] Time time() { return time_ != 0 ? time_ : fresh_time(); }
    Time fresh_time() { return time_ = session.clock.now(); }

    /// Every call of MPI goes through this. Another thread may hold a lock of MPI's while its callback waits for ours.
    template <class Question>
    auto ask(const Question& question) {
        if (!session.is_threaded) {
            return question();
        }
        session.lock.unlock(is_biased_);
        auto answer = question();
        is_biased_ = session.lock.lock(locals_.is_first);
        time_ = 0;
        return answer;
    }
    /// Whether no other thread is in MPI, or can enter it during this turn.
    [[nodiscard]] bool is_alone() const { return session.open_calls == thread.depth; }
    /// Null for a handle that MPI will refuse. It may `ask`.
    [[nodiscard]] CommunicatorPointer communicator(MPI_Comm handle) {
        if (!session.communicators.find(handle)) [[unlikely]] {
            meet_stray(handle);
        }
        return session.communicators.find(handle);
    }
    [[nodiscard]] NameId name(std::string_view text, Category category = Category::mpi) {
        return session.journal.name(text, category);
    }

    /// The head of this thread's next event. Any event ends a run of polls.
    [[nodiscard]] journal::Head head(Type type, NameId own_name, Time at) {
        if (thread.polls.name != 0 || thread.number == Thread::unnumbered) [[unlikely]] {
            prepare_thread();
        }
        return {.type = type, .thread = thread.number, .name = own_name, .time = at};
    }
    /// Unless logging is paused.
    template <class Body>
    [[gnu::always_inline]] void log(Type type, NameId own_name, const Body& body) {
        if (!session.is_paused) {
            session.journal.add(head(type, own_name, time()), body);
        }
    }
    void end_polls(Thread& polling);
    void leave_own_state();

    Session& session;
    Thread& thread;

protected:
    void lock() {
        locals_.is_in_recorder = true;
        is_biased_ = session.lock.lock(locals_.is_first);
        time_ = 0;
    }
    void unlock() {
        session.lock.unlock(is_biased_);
        locals_.is_in_recorder = false;
    }

private:
    Turn(Session& own_session, ThreadLocals& locals)
        : session(own_session),
          thread(locals.thread != nullptr ? *locals.thread : add_thread(own_session)),
          locals_(locals) {
        lock();
    }
    static Thread& add_thread(Session& own_session);
    void prepare_thread();
    void meet_stray(MPI_Comm handle);

    ThreadLocals& locals_;
    Time time_ = 0;
    bool is_biased_ = false;
};

}  // namespace muster::record
