#include <muster/record/rank/call.hpp>

namespace muster::record {
namespace {

// Between two polls, more than this is work and no waiting.
constexpr Time least_work = 1'000'000;
// A run of polls that is shorter is no hang, so its first poll may stand for all.
constexpr Time least_long_run = 20'000'000;
// The ids in one entry. They take far less than half of the ring.
constexpr std::size_t most_requests = 16384;
// After so many, a new thread gets the number of one that has ended.
constexpr std::uint32_t most_thread_numbers = 1024;

Time cpu_time() {
    timespec used{};
    ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * trace::nanoseconds_per_second + used.tv_nsec;
}

NameId id_of(Journal& journal, Function& function) {
    return function.id != 0 ? function.id : function.id = journal.name(function.name, Category::mpi);
}

[[gnu::always_inline]] inline void log_leave(Turn& turn, NameId state, const journal::Outcome& outcome) {
    constexpr std::size_t most_listed = 1024 * sizeof(journal::RequestId);
    Journal& journal = turn.session.journal;
    std::string_view completed = bytes_of_all(turn.thread.completed);
    for (; completed.size() > most_listed; completed.remove_prefix(most_listed)) {
        journal.add(turn.head(Type::completion, state, turn.time()), journal::Outcome{},
                    completed.substr(0, most_listed));
    }
    if (completed.empty() && outcome.bytes < 0 && outcome.polls == 0 && outcome.request == 0 && outcome.error == 0) {
        journal.add(turn.head(Type::leave, state, turn.time()));
    } else {
        journal.add(turn.head(Type::leave, state, turn.time()), outcome, completed);
    }
}

void close_innermost(Turn& turn, const journal::Outcome& outcome) {
    OpenCall& call = turn.thread.calls[--turn.thread.depth];
    --turn.session.open_calls;
    if (call.state != 0) {
        log_leave(turn, call.state, outcome);
    }
    call.claims.clear();
    turn.thread.completed.clear();
}

}  // namespace

void abandon_calls(Turn& turn, std::size_t depth) {
    while (turn.thread.depth > depth) {
        OpenCall& call = turn.thread.calls[turn.thread.depth - 1];
        // Only an error leads out of a call.
        withdraw_send(turn, call.send, "failed send");
        for (Request* const request : call.claims) {
            if (request != nullptr) {
                log_completion(turn, *request, request->id, nullptr);
                turn.session.requests.erase(*request);
            }
        }
        close_innermost(turn, {});
    }
}

void end_thread(void* /*thread*/) {
    if (Session* const session = Turn::possible()) {
        Turn turn(*session);
        abandon_calls(turn, 0);
        turn.end_polls(turn.thread);
        const std::uint32_t number = turn.thread.number;
        turn.thread = {};
        turn.thread.number = session->numbered_threads < most_thread_numbers ? Thread::unnumbered : number;
        session->ended_threads.push_back(std::exchange(this_thread.thread, nullptr));
    }
}

Call::Call(Session& own_session, Function& function, Caller caller)
    : Turn(own_session), name(id_of(own_session.journal, function)) {
    // The stack grows down, so a call within another lies below it.
    while (thread.depth > 0 && thread.calls[thread.depth - 1].frame <= caller.frame) [[unlikely]] {
        abandon_calls(*this, thread.depth - 1);
    }
    site_ = session.sites.of(caller);
    const bool runs_callbacks = function.role == Role::runs_callbacks || function.role == Role::frees_communicator;
    const bool is_programs = site_ != 0 || thread.depth == 0 || thread.calls[thread.depth - 1].runs_callbacks ||
                             function.name == std::string_view("MPI_Abort");
    if (!is_programs && function.role != Role::ends_requests && function.role != Role::frees_communicator) {
        return;
    }
    is_logged_ = is_programs && !session.is_paused;
    if (thread.depth == thread.calls.size()) [[unlikely]] {
        thread.calls.emplace_back();
    }
    place_ = thread.depth++;
    ++session.open_calls;
    OpenCall& own = thread.calls[place_];
    own.frame = caller.frame;
    own.serial = serial_ = ++session.calls_made;
    own.state = 0;
    own.runs_callbacks = runs_callbacks && is_programs;
}

Call::~Call() {
    if (is_followed() && open() != nullptr) {
        if (handles_ != nullptr) {
            release_claims();
        }
        close_innermost(*this, outcome);
    }
}

int Call::run(int (*real)(const void*), const void* arguments) {
    unlock();
    const int code = real(arguments);
    lock();
    if (thread.depth > place_ + 1 && open() != nullptr) [[unlikely]] {
        abandon_calls(*this, place_ + 1);
    }
    outcome.error = code;
    return code;
}

void Call::log_enter(const journal::Asked& asked, std::size_t most_listed) {
    std::vector<journal::RequestId>& ids = thread.listed;
    ids.clear();
    std::uint32_t count = 0;
    for (const Request* const request : thread.calls[place_].claims) {
        if (request != nullptr && request->is_active && count++ < most_listed) {
            ids.push_back(request->id);
        }
    }
    const std::uint32_t unlisted = count > most_listed ? count : 0;
    session.journal.add(head(Type::enter, name, begin),
                        journal::Asked{site_, asked.communicator, asked.peer, asked.tag, asked.request, unlisted},
                        unlisted == 0 ? bytes_of_all(ids) : std::string_view());
    thread.calls[place_].state = name;
}

void Call::enter_with_all_requests() {
    begin = fresh_time();
    if (is_logged_) {
        log_enter({}, most_requests);
    }
}

void Call::enter(const journal::Asked& asked) {
    begin = fresh_time();
    if (is_logged_) {
        log_enter(asked);
    }
}

// Time in which the thread slept, or had no core, is waiting too.
bool Call::has_worked_since_last_poll() const {
    return begin - thread.polls.last > least_work &&
           cpu_time() - thread.cpu_time - (thread.polls.last - thread.cpu_time_read) > least_work;
}

Question Call::question() const {
    const std::vector<Request*>& all = thread.calls[place_].claims;
    return {{asked_.communicator, asked_.peer, asked_.tag}, all.size(), all.empty() ? nullptr : all.front()};
}

void Call::enter_poll(const journal::Asked& asked) {
    begin = fresh_time();
    if (!is_logged_) {
        return;
    }
    asked_ = asked;
    if (thread.polls.name != 0 && !has_worked_since_last_poll()) {
        polls_ = std::exchange(thread.polls, {});
        thread.calls[place_].state = polls_.name;
    } else {
        log_enter(asked_);
        polls_ = {.thread = thread.number, .name = name, .first = begin};
        thread.first_question = question();
    }
    session.journal.polling(thread.number).last = trace::latest_time;
}

// A loop may test several requests, or probe for several messages, in turn. An instant names each of them once.
void Call::log_news_of_poll() {
    const std::span<Request*> all = claims();
    MixedRun& run = thread.mixed_run;
    if (run.start != polls_.first) {
        if (question() == thread.first_question && all.size() <= few_requests) {
            return;
        }
        run = {.start = polls_.first};
    }
    thread.listed.clear();
    for (Request* const request : all) {
        if (request != nullptr && request->is_active && thread.listed.size() < most_requests &&
            std::exchange(request->polled_since, run.start) != run.start) {
            thread.listed.push_back(request->id);
        }
    }
    if (!thread.listed.empty() || (asked_.communicator != 0 && run.logged.size() < most_requests &&
                                   run.logged.insert(std::get<Probe>(question())).second)) {
        session.journal.add(head(Type::posting, name, time()), asked_, bytes_of_all(thread.listed));
    }
}

void Call::end_poll(bool has_found) {
    if (polls_.name == 0 || open() == nullptr) {
        return;
    }
    end_polls(thread);  // Those of a callback.
    if (!has_found) {
        ++polls_.count;
        polls_.last = time();
        if (polls_.last - polls_.first > least_long_run) {
            log_news_of_poll();
        }
        session.journal.polling(thread.number) = thread.polls = polls_;
        open()->state = 0;
        if (polls_.last - thread.cpu_time_read > least_work / 2) {
            thread.cpu_time = cpu_time();
            thread.cpu_time_read = polls_.last;
        }
    } else if (polls_.name == name) {
        session.journal.polling(thread.number).name = 0;
        outcome.polls = polls_.count;
    } else {
        thread.polls = polls_;
        log_enter(asked_);
    }
}

void Call::send(const Outgoing& message) {
    Outgoing& own = thread.calls[place_].send;
    own.communicator = message.communicator;
    own.destination = message.destination;
    own.tag = message.tag;
    own.bytes = message.bytes;
    log_send(*this, own);
}

Time Call::end_send(bool has_sent) {
    OpenCall* const own = open();
    if (own != nullptr && !has_sent) {
        withdraw_send(*this, own->send, "failed send");
    }
    return own != nullptr ? std::exchange(own->send.time, 0) : 0;
}

void Call::claim(int count, const MPI_Request* handles) {
    handles_ = handles;
    OpenCall& own = thread.calls[place_];
    if (handles == nullptr || count < 1) {
        return;
    }
    if (count == 1) {
        return own.claims.push_back(*handles != MPI_REQUEST_NULL ? session.requests.claim(*handles) : nullptr);
    }
    own.earlier_claims.resize(count);
    for (int at = 0; at < count; ++at) {
        Request*& claim = own.earlier_claims[at];
        claim = handles[at] != MPI_REQUEST_NULL ? session.requests.claim(handles[at], claim) : nullptr;
    }
    own.claims = own.earlier_claims;
}

std::span<Request*> Call::claims() { return open() != nullptr ? std::span(open()->claims) : std::span<Request*>(); }

// Last first, so that the next requests get the same ids in the same order.
void Call::release_claims() {
    const std::span<Request*> all = claims();
    for (std::size_t at = all.size(); at-- > 0;) {
        if (all[at] != nullptr && handles_[at] != MPI_REQUEST_NULL) {
            session.requests.release(*all[at], handles_[at]);
        } else if (all[at] != nullptr) {
            log_completion(*this, *all[at], all[at]->id, nullptr);
            session.requests.erase(*all[at]);
        }
    }
}

}  // namespace muster::record
