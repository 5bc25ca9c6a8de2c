#pragma once

#include <muster/record/rank/biased_lock.hpp>
#include <muster/record/rank/requests.hpp>
#include <muster/record/rank/sites.hpp>

#include <pthread.h>

#include <deque>

namespace muster::record {

/// A call that has not returned. It is kept apart from the stack, since an error handler may jump or throw out of it.
struct OpenCall {
    const char* frame = nullptr;
    std::uint64_t serial = 0;
    /// Of the state that is to be left; 0 for none.
    NameId state = 0;
    bool runs_callbacks = false;
    /// In the order of the call's handles. Null for those that we do not know.
    std::vector<Request*> claims;
    /// Those of the last call at this depth that had several. A loop gives the same handles again and again.
    std::vector<Request*> earlier_claims;
    Outgoing send;
};

/// A communicator, a peer and a tag.
using Probe = std::tuple<trace::CommunicatorId, trace::Rank, std::int32_t>;
/// What a poll asks for: its probe, the number of its requests, and the first of them.
using Question = std::tuple<Probe, std::size_t, const Request*>;

/// A run of polls that lasts, and whose polls differ, so that the enter of its state does not tell all.
struct MixedRun {
    Time start = 0;
    std::set<Probe> logged;
};

struct Thread {
    static constexpr std::uint32_t unnumbered = std::numeric_limits<std::uint32_t>::max();

    std::uint32_t number = unnumbered;
    /// The first `depth` are open, and the others keep their memory.
    std::vector<OpenCall> calls;
    std::size_t depth = 0;
    /// The run of empty polls whose state is open, between two of them.
    journal::Polling polls;
    Question first_question;
    MixedRun mixed_run;
    /// The CPU time that it had used at a moment in its latest poll, or shortly before.
    Time cpu_time = 0;
    Time cpu_time_read = 0;
    /// For the next enter.
    std::vector<journal::RequestId> listed;
    /// For the next leave.
    std::vector<journal::RequestId> completed;
    /// 0 for one that was not logged.
    std::vector<NameId> own_states;
};

/// What a rank knows between MPI_Init and MPI_Finalize. Only a `Turn` touches it. It is never destroyed, since the
/// program's threads may be in it until the process ends.
struct Session {
    Session(journal::Header& header, Helper& helper, const Clock& own_clock, trace::Rank own_rank, bool has_threads)
        : journal(header, helper),
          clock(own_clock),
          sites(journal),
          communicators(journal),
          rank(own_rank),
          is_threaded(has_threads) {}

    /// Null if nothing is being recorded.
    static inline std::atomic<Session*> current = nullptr;

    BiasedLock lock;
    Journal journal;
    Clock clock;
    Sites sites;
    Communicators communicators;
    /// The communicators on which files and windows were made.
    std::unordered_map<MPI_File, trace::CommunicatorId> files;
    std::unordered_map<MPI_Win, trace::CommunicatorId> windows;
    Requests requests;
    const trace::Rank rank;
    /// Several threads may be in MPI at once.
    const bool is_threaded;
    /// By MPI_Pcontrol. Messages are still counted, so that later ones pair.
    bool is_paused = false;
    /// The user is told once of each, since the log lacks them.
    bool has_spawned = false;
    bool has_partitioned = false;

    std::deque<Thread> threads;
    std::vector<Thread*> ended_threads;
    std::uint32_t numbered_threads = 0;
    /// Its destructor is told of each thread's end.
    pthread_key_t thread_key{};
    /// Over all threads.
    std::size_t open_calls = 0;
    std::uint64_t calls_made = 0;
};

}  // namespace muster::record
