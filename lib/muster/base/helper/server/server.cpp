#include <muster/base/helper/server/server.hpp>

#include <muster/base/helper/inherited.hpp>

#include <poll.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>

namespace muster::helper {
namespace {

// Time is counted in the ticks of a timer that runs only while the process computes.
constexpr long ticks_per_second = 10;
std::atomic<long> ticks_without_progress = 0;
std::atomic<long> most_ticks = ticks_per_second;

void count_tick(int number, siginfo_t* info, void* /*context*/) {
    if (info->si_code == SI_USER || ++ticks_without_progress > most_ticks) {
        static_cast<void>(std::signal(number, SIG_DFL));
        static_cast<void>(std::raise(number));
    }
}

void start_ticking() {
    struct sigaction action{};
    action.sa_sigaction = count_tick;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    ::sigaction(SIGVTALRM, &action, nullptr);
    const timeval tick{.tv_usec = 1000000 / ticks_per_second};
    const itimerval timer{.it_interval = tick, .it_value = tick};
    ::setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

void* end_at_hang_up(void* /*argument*/) {
    pollfd hang_up{.fd = channel, .events = POLLRDHUP};
    while (::poll(&hang_up, 1, -1) < 0) {
    }
    ::_exit(0);
}

// PR_SET_PDEATHSIG would fire as soon as the thread that started us ends.
void end_with_parent() {
    // By default it would be as large as `ulimit -s`, which jobs set high, and it counts towards our limit on memory.
    constexpr std::size_t stack_size = std::size_t{1} << 21U;
    pthread_attr_t attributes;
    ::pthread_attr_init(&attributes);
    ::pthread_attr_setstacksize(&attributes, stack_size);
    pthread_t thread{};
    if (::pthread_create(&thread, &attributes, end_at_hang_up, nullptr) != 0) {
        give_up({.fault = Fault::io, .cause = "the helper process cannot start a thread"});
    }
    ::pthread_attr_destroy(&attributes);
}

void lower_limit(int resource, rlim_t most) {
    rlimit limit{};
    ::getrlimit(resource, &limit);
    limit.rlim_cur = std::min(limit.rlim_cur, most);
    ::setrlimit(resource, &limit);
}

// Ends the process if muster has hung up.
std::string next_question(std::span<int> descriptors) {
    Header header;
    if (!receive(channel, &header, sizeof header, descriptors)) {
        ::_exit(0);
    }
    std::string question(header.size, '\0');
    if (!receive(channel, question.data(), question.size())) {
        ::_exit(0);
    }
    return question;
}

// Returns only in the new processes.
void act_as_launcher() {
    // If muster's caller ignores it, there would be no status to wait for.
    static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
    while (true) {
        std::array enclosed{-1, -1};
        if (const auto asked = decoded<pid_t>(next_question(enclosed)); asked != new_process) {
            int status = 0;
            while (::waitpid(asked, &status, 0) < 0 && errno == EINTR) {
            }
            send(channel, encoded(status));
            continue;
        }
        const auto [socket, output] = enclosed;
        const pid_t id = output < 0 ? -1 : ::fork();
        if (id < 0) {
            give_up({.fault = Fault::io, .cause = "no further helper process can be started"});
        }
        if (id == 0) {
            ::dup2(socket, channel);
            ::dup2(output, STDOUT_FILENO);
            ::dup2(output, STDERR_FILENO);
        }
        ::close(socket);
        ::close(output);
        if (id == 0) {
            return;
        }
        send(channel, encoded(id));
    }
}

}  // namespace

void serve(const std::function<std::string(std::string_view, int)>& answer) {
    close_inherited_descriptors();
    // A crash here is an error message, and should leave no file in the user's folder.
    lower_limit(RLIMIT_CORE, 0);
    // An endless recursion must not take all memory.
    lower_limit(RLIMIT_STACK, rlim_t{1} << 26U);
    act_as_launcher();
    start_ticking();
    end_with_parent();
    try {
        while (true) {
            int file = -1;
            const std::string question = next_question({&file, 1});
            note_progress();
            send(channel, answer(question, file));
        }
    } catch (const std::bad_alloc&) {
        give_up({.cause = "it runs out of memory"});
    } catch (const std::exception& error) {
        give_up({.cause = error.what()});
    }
}

void give_up(Failure failure) {
    send(channel, encoded(std::move(failure)), {}, true);
    ::_exit(1);
}

void limit_time(double seconds) {
    most_ticks.store(static_cast<long>(seconds * ticks_per_second), std::memory_order_relaxed);
}

void note_progress() { ticks_without_progress.store(0, std::memory_order_relaxed); }

void limit_memory([[maybe_unused]] std::uint64_t bytes) {
#ifndef MUSTER_SANITIZED
    static std::uint64_t allowed = 0;
    if (bytes > allowed) {
        // With some to spare, since a caller may raise it often and by little.
        allowed = bytes + bytes / 8;
        rlimit limit{};
        ::getrlimit(RLIMIT_DATA, &limit);
        limit.rlim_cur = std::min<rlim_t>(allowed, limit.rlim_max);
        ::setrlimit(RLIMIT_DATA, &limit);
    }
#endif
}

}  // namespace muster::helper
