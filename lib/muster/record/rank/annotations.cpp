#include <muster/record/rank/annotations.hpp>

#include <muster/record/rank/turn.hpp>
#include <muster/trace/recorded.hpp>

namespace muster::record {

void enter_own_state(const char* name) {
    if (Session* const session = Turn::possible(); session != nullptr && name != nullptr) {
        Turn turn(*session);
        const NameId state =
            turn.thread.own_states.emplace_back(session->is_paused ? 0 : turn.name(name, Category::none));
        turn.log(Type::enter, state, journal::Asked{});
    }
}

void leave_own_state() {
    if (Session* const session = Turn::possible()) {
        Turn(*session).leave_own_state();
    }
}

void log_counter(const char* name, double value) {
    if (Session* const session = Turn::possible(); session != nullptr && name != nullptr) {
        Turn turn(*session);
        turn.log(Type::counter, turn.name(name, Category::none), value);
    }
}

void set_level(int level) {
    Session* const session = Turn::possible();
    if (session == nullptr || (level != 0 && level != 1)) {
        return;
    }
    Turn turn(*session);
    if (const bool pauses = level == 0; std::exchange(session->is_paused, pauses) != pauses) {
        const NameId name =
            turn.name(pauses ? trace::recorded::paused_name : trace::recorded::resumed_name, Category::muster);
        session->journal.add(turn.head(Type::completion, name, turn.time()));
    }
}

}  // namespace muster::record
