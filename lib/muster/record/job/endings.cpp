#include <muster/record/job/endings.hpp>

#include <muster/record/orders.hpp>
#include <muster/trace/recorded.hpp>

#include <unistd.h>

#include <csignal>
#include <cstdlib>

namespace muster::record {
namespace {

using trace::journal::Ending;

std::array<struct sigaction, NSIG> earlier_actions;
std::atomic<Ending*> watched_ending = nullptr;
trace::Time watched_epoch = 0;

void note_ending(Ending::Cause cause, int number) {
    // The handler of a signal may call exit.
    if (Ending* const ending = watched_ending;
        ending != nullptr && ending->cause != Ending::Cause::stalled_helper &&
        (cause == Ending::Cause::signal || ending->cause == Ending::Cause::unknown)) {
        *ending = {.cause = cause, .number = number, .time = raw_time() + watched_epoch};
    }
}

void on_fatal_signal(int number, siginfo_t* info, void* context);

bool is_handled_here(int number) {
    struct sigaction now{};
    return ::sigaction(number, nullptr, &now) == 0 && now.sa_sigaction == on_fatal_signal;
}

void on_fatal_signal(int number, siginfo_t* info, void* context) {
    const bool is_fault = info->si_code > 0;
    // One from another process only kills a rank, whatever that was doing.
    if (is_fault || info->si_pid == ::getpid()) {
        note_ending(Ending::Cause::signal, number);
    }
    const struct sigaction& earlier = earlier_actions.at(number);
    if (earlier.sa_handler == SIG_DFL) {
        // A fault comes again by itself, so that the core file has it as it was.
        static_cast<void>(std::signal(number, SIG_DFL));
        static_cast<void>(is_fault || std::raise(number) == 0);
        return;
    }
    (earlier.sa_flags & SA_SIGINFO) != 0 ? earlier.sa_sigaction(number, info, context) : earlier.sa_handler(number);
    // Runtimes such as Java's use faults for ends of their own, and go on.
    if (Ending* const ending = watched_ending;
        ending != nullptr && ending->cause == Ending::Cause::signal && number != SIGABRT && is_handled_here(number)) {
        *ending = {};
    }
}

}  // namespace

void watch_endings(Ending& ending, trace::Time epoch) {
    watched_epoch = epoch;
    watched_ending = &ending;
    ::on_exit([](int status, void*) { note_ending(Ending::Cause::exit, status); }, nullptr);
    for (const auto& [number, name] : trace::recorded::fatal_signals) {
        struct sigaction& earlier = earlier_actions.at(number);
        if (::sigaction(number, nullptr, &earlier) == 0 && earlier.sa_handler != SIG_IGN) {
            struct sigaction own = earlier;
            own.sa_flags |= SA_SIGINFO;
            own.sa_sigaction = on_fatal_signal;
            ::sigaction(number, &own, nullptr);
        }
    }
}

void stop_watching_endings() {
    watched_ending = nullptr;
    for (const auto& [number, name] : trace::recorded::fatal_signals) {
        if (is_handled_here(number)) {
            ::sigaction(number, &earlier_actions.at(number), nullptr);
        }
    }
}

}  // namespace muster::record
