#include <cli/process.hpp>

#include <muster/base/io/interruption.hpp>
#include <muster/base/io/temporary.hpp>

#include <malloc.h>
#include <unistd.h>

#include <csignal>
#include <initializer_list>

namespace muster::cli {
namespace {

// The kernel sends this one in our own name. The write then fails, which makes a better message than a signal.
bool is_file_size_limit(const siginfo_t& info) {
    return info.si_signo == SIGXFSZ &&
           (info.si_code == SI_KERNEL || (info.si_code == SI_USER && (info.si_pid == ::getpid() || info.si_pid == 0)));
}

void clean_up_and_die(int number, siginfo_t* info, void* /*context*/) {
    if (is_file_size_limit(*info) || !may_end_by(number)) {
        return;
    }
    remove_temporaries();
    static_cast<void>(std::signal(number, SIG_DFL));
    static_cast<void>(std::raise(number));
}

}  // namespace

void prepare_process() {
    struct sigaction action{};
    action.sa_sigaction = clean_up_and_die;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXCPU, SIGXFSZ}) {
        if (struct sigaction before{}; ::sigaction(number, nullptr, &before) == 0 && before.sa_handler != SIG_IGN) {
            ::sigaction(number, &action, nullptr);
        }
    }

#ifdef M_MMAP_THRESHOLD
    // Buffers of a few MiB come and go all the time. Handed back to the kernel, each would be faulted in anew.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    mallopt(M_TOP_PAD, 4 << 20);
#endif
}

}  // namespace muster::cli
