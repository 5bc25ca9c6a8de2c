#include <muster/record/rank/helper.hpp>

#include <muster/record/settings.h>

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace muster::record {
namespace {

/// Keeps `errno` for the program, and keeps it from cancelling a thread that holds our lock.
class Undisturbed {
public:
    Undisturbed() { ::pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelling_); }
    Undisturbed(const Undisturbed&) = delete;
    Undisturbed& operator=(const Undisturbed&) = delete;
    ~Undisturbed() {
        ::pthread_setcancelstate(cancelling_, nullptr);
        errno = errno_;
    }

private:
    int errno_ = errno;
    int cancelling_ = 0;
};

std::string helper_path() {
    Dl_info own{};
    ::dladdr(reinterpret_cast<void*>(&helper_path), &own);
    const std::string path = own.dli_fname;
    return path.substr(0, path.rfind('/')) + "/write-log";
}

// Returns an errno value.
int spawn(std::string path, int socket) {
    std::vector<char*> environment;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        if (!std::string_view(*entry).starts_with("LD_PRELOAD=")) {
            environment.push_back(*entry);
        }
    }
    environment.push_back(nullptr);
    const std::array<char*, 2> arguments{path.data(), nullptr};
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    ::posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child = 0;
    const int error = ::posix_spawn(&child, path.c_str(), &actions, nullptr, arguments.data(), environment.data());
    ::posix_spawn_file_actions_destroy(&actions);
    // It forks, and this one ends at once.
    while (error == 0 && ::waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
    }
    return error;
}

// A merge takes as long as the logs are large, and the others as long as a busy file system makes them.
int seconds_for(Order order) {
    return order == Order::merge ? std::numeric_limits<int>::max() : order == Order::drain ? 60 : 600;
}

}  // namespace

void say(const std::string& message) {
    const Undisturbed undisturbed;
    ::dprintf(STDERR_FILENO, "muster trace record: %s\n", message.c_str());
}

void say_for_all(const std::string& message) {
    const Undisturbed undisturbed;
    // The claim lasts as long as the process.
    if (claim_to_speak(std::getenv(MUSTER_FOLDER_VARIABLE))) {  // NOLINT(concurrency-mt-unsafe): nothing here sets one.
        say(message);
    }
}

Helper::Helper() {
    const Undisturbed undisturbed;
    std::array<int, 2> ends{-1, -1};
    const int error = ::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0
                          ? errno
                          : spawn(helper_path(), ends[1]);
    socket_ = ends[0];
    ::close(ends[1]);
    if (error != 0) {
        give_up("cannot be started: " + std::generic_category().message(error));
    }
}

void Helper::hang_up() {
    ::close(std::exchange(socket_, -1));
    is_lost_ = true;
}

void Helper::give_up(const std::string& cause) {
    say(helper_path() + " " + cause + "; the rank runs on without logging");
    is_lost_ = true;
}

void Helper::wake() const {
    const Undisturbed undisturbed;
    const Order order = Order::wake;
    ::send(socket_, &order, 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

bool Helper::order(Order order, std::string_view details, int* descriptor) {
    const Undisturbed undisturbed;
    const std::string packet = static_cast<char>(order) + std::string(details);
    bool is_sent = false;
    // Seconds are counted, and not read from a clock, since the whole job may be suspended.
    for (int left = seconds_for(order); !is_lost_;) {
        pollfd socket{.fd = socket_, .events = static_cast<short>(is_sent ? POLLIN : POLLOUT)};
        const int ready = ::poll(&socket, 1, 1000);
        if (ready == 0 && --left == 0) {
            give_up("does not answer");
        } else if (ready > 0 && is_sent) {
            return read_answer(descriptor);
        } else if (ready > 0) {
            is_sent = ::send(socket_, packet.data(), packet.size(), MSG_NOSIGNAL) >= 0 || errno != EINTR;
        }
    }
    return false;
}

bool Helper::read_answer(int* descriptor) {
    char answer = 0;
    iovec byte{.iov_base = &answer, .iov_len = 1};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    msghdr packet{.msg_iov = &byte, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
    if (::recvmsg(socket_, &packet, MSG_CMSG_CLOEXEC | MSG_DONTWAIT) != 1) {
        give_up("has gone");
    } else if (const cmsghdr* const rights = CMSG_FIRSTHDR(&packet); rights != nullptr && descriptor != nullptr) {
        std::memcpy(descriptor, CMSG_DATA(rights), sizeof(int));
    }
    return answer != 0;
}

}  // namespace muster::record
