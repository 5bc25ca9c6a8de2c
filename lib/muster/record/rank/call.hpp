#pragma once

#include <muster/record/rank/messages.hpp>

namespace muster::record {

/// What sets a function apart when it is called from within another, or has such calls within it.
enum class Role : std::uint8_t {
    plain,
    /// Calls within it are the program's, though one that ends a callback seems to come from MPI.
    runs_callbacks,
    /// It has to be followed whoever calls it, or we would keep a handle that is gone.
    ends_requests,
    /// Both.
    frees_communicator,
};

/// One of MPI's.
struct Function {
    /// A form with large counts has that of the usual one.
    const char* name;
    Role role;
    void* real = nullptr;
    NameId id = 0;
};

/// One call of the program, and its state in the log. That ends with this object, if it was entered.
class Call : public Turn {
public:
    Call(Session& own_session, Function& function, Caller caller);
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call();

    /// False for a call that MPI makes for itself, which is to go straight to it.
    [[nodiscard]] bool is_followed() const { return serial_ != 0; }

    /// It lists the claimed requests too, if they are few.
    void enter(const journal::Asked& asked = {});
    /// For a call that completes all its requests, and so pays for a long list.
    void enter_with_all_requests();
    /// For a call that may find nothing. It goes on in the state of the empty ones before it.
    void enter_poll(const journal::Asked& asked = {});
    void end_poll(bool has_found);
    /// Makes the real call, outside the turn.
    int run(int (*real)(const void*), const void* arguments);

    /// Logs it, as a part of the call.
    void send(const Outgoing& message);
    /// After the real call. Returns the send's time, or 0 if it has failed.
    Time end_send(bool has_sent);

    /// Looks up the requests of a wait, a test or a start. That comes first, because completion wipes their handles.
    void claim(int count, const MPI_Request* handles);
    /// In the order of the handles.
    [[nodiscard]] std::span<Request*> claims();

    const NameId name;
    Time begin = 0;
    journal::Outcome outcome;

private:
    /// A loop of MPI_Waitany over all its requests would log their square, if it listed more.
    static constexpr std::size_t few_requests = 64;

    /// Null if it has been taken for abandoned.
    [[nodiscard]] OpenCall* open() {
        return place_ < thread.depth && thread.calls[place_].serial == serial_ ? &thread.calls[place_] : nullptr;
    }
    void log_enter(const journal::Asked& asked, std::size_t most_listed = few_requests);
    [[nodiscard]] Question question() const;
    void log_news_of_poll();
    [[nodiscard]] bool has_worked_since_last_poll() const;
    void release_claims();

    std::size_t place_ = 0;
    std::uint64_t serial_ = 0;
    bool is_logged_ = false;
    std::uint32_t site_ = 0;
    const MPI_Request* handles_ = nullptr;
    /// Of a poll.
    journal::Asked asked_;
    journal::Polling polls_;
};

/// The real call, with the arguments as they are by then.
class Run {
public:
    template <class Real>
    Run(Call& call, const Real& real)
        : call_(&call), real_(&real), invoke_([](const void* own) { return (*static_cast<const Real*>(own))(); }) {}

    int operator()() const { return call_->run(invoke_, real_); }

private:
    Call* call_;
    const void* real_;
    int (*invoke_)(const void*);
};

/// Ends the calls of this thread that will never return, all but the first `depth`.
void abandon_calls(Turn& turn, std::size_t depth);
/// The destructor of `Session::thread_key`.
void end_thread(void* thread);

}  // namespace muster::record
