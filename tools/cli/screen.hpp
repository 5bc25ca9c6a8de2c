#pragma once

#include <sys/ioctl.h>
#include <unistd.h>

namespace muster::cli {

/// Of the terminal on standard output. All zeros if there is none, or it does not say.
inline winsize screen_size() {
    winsize size{};
    return ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size : winsize{};
}

}  // namespace muster::cli
