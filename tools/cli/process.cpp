#include <cli/process.hpp>

#include <muster/base/output_file.hpp>

#include <malloc.h>

#include <csignal>
#include <initializer_list>

namespace muster::cli {
namespace {

void clean_up_and_die(int number) {
    remove_temporaries();
    static_cast<void>(std::signal(number, SIG_DFL));
    static_cast<void>(std::raise(number));
}

}  // namespace

void prepare_process() {
    for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXCPU}) {
        if (std::signal(number, clean_up_and_die) == SIG_IGN) {
            static_cast<void>(std::signal(number, SIG_IGN));
        }
    }
    // A file size limit then shows as a failed write, with a message.
    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));

#ifdef M_MMAP_THRESHOLD
    // Buffers of a few MiB come and go all the time. Handed back to the kernel, each would be faulted in anew.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    mallopt(M_TOP_PAD, 4 << 20);
#endif
}

}  // namespace muster::cli
