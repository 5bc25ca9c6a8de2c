#include <muster/record/rank/turn.hpp>

namespace muster::record {

Thread& Turn::add_thread(Session& own_session) {
    const Unrecorded unrecorded;
    const bool is_biased = own_session.lock.lock(this_thread.is_first);
    if (own_session.ended_threads.empty()) {
        own_session.ended_threads.push_back(&own_session.threads.emplace_back());
    }
    Thread* const added = this_thread.thread = own_session.ended_threads.back();
    own_session.ended_threads.pop_back();
    own_session.lock.unlock(is_biased);
    ::pthread_setspecific(own_session.thread_key, added);
    return *added;
}

void Turn::prepare_thread() {
    if (thread.number == Thread::unnumbered) {
        thread.number = session.numbered_threads++;
    }
    end_polls(thread);
}

void Turn::end_polls(Thread& polling) {
    if (const journal::Polling run = std::exchange(polling.polls, {}); run.name != 0) {
        session.journal.polling(run.thread).name = 0;
        session.journal.add({.type = Type::leave, .thread = run.thread, .name = run.name, .time = run.last},
                            journal::Outcome{.polls = run.count});
    }
}

void Turn::leave_own_state() {
    if (thread.own_states.empty()) {
        return;
    }
    if (thread.own_states.back() != 0) {
        session.journal.add(head(Type::leave, thread.own_states.back(), time()));
    }
    thread.own_states.pop_back();
}

void Turn::meet_stray(MPI_Comm handle) {
    if (const GroupsPointer groups = ask([&] { return Groups::of(handle); })) {
        session.communicators.assign(handle, session.communicators.stray(handle, groups));
    }
}

}  // namespace muster::record
