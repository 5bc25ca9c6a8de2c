// write-log: makes a recorded rank's log. All that needs a library is done here and not in the rank, where another
// version of that library may be in use. Its standard input is a socket to the rank.

#include <muster/record/settings.h>
#include <muster/base/helper/inherited.hpp>
#include <muster/base/text/escape.hpp>
#include <muster/record/folder.hpp>
#include <muster/record/helper/gathering.hpp>
#include <muster/record/helper/log.hpp>

#include <fmt/core.h>

#include <poll.h>
#include <sys/socket.h>

#include <csignal>

namespace muster::record {
namespace {

constexpr int socket_to_rank = STDIN_FILENO;
constexpr int beat_milliseconds = 200;
// MPI's own start is over by then, and has brought the ranks together in most libraries.
constexpr int meeting_seconds = 10;

void say(const std::string& message) {
    static_cast<void>(std::fputs(fmt::format("muster trace record: {}\n", printable_line(message)).c_str(), stderr));
}

std::string variable(const char* name) {
    const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets one by then.
    return value != nullptr ? value : "";
}

void answer(bool is_yes, int descriptor = -1) {
    iovec byte{.iov_base = &is_yes, .iov_len = 1};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof descriptor)> control{};
    msghdr packet{.msg_iov = &byte, .msg_iovlen = 1};
    if (descriptor >= 0) {
        packet.msg_control = control.data();
        packet.msg_controllen = control.size();
        cmsghdr* const rights = CMSG_FIRSTHDR(&packet);
        *rights = {.cmsg_len = CMSG_LEN(sizeof descriptor), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        std::memcpy(CMSG_DATA(rights), &descriptor, sizeof descriptor);
    }
    ::sendmsg(socket_to_rank, &packet, MSG_NOSIGNAL);
}

class Helper {
public:
    void serve() {
        for (Bytes packet(largest_packet);;) {
            if (pollfd socket{.fd = socket_to_rank, .events = POLLIN};
                ::poll(&socket, 1, log_ ? beat_milliseconds : -1) <= 0) {
                obey(Order::wake, {});
                continue;
            }
            const ssize_t size = ::recv(socket_to_rank, packet.data(), packet.size(), 0);
            if (size <= 0) {
                attempt_logging([this] { log_->abandon(); });
                return;
            }
            obey(static_cast<Order>(packet[0]), ByteReader(ByteView(packet).subspan(1, size - 1)));
        }
    }

private:
    void obey(Order order, ByteReader details) {
        switch (order) {
            case Order::meet:
                answer(true);
                return watch_meeting(details.get<trace::Rank>());
            case Order::met:
                return answer(true);
            case Order::look:
                return answer(attempt_in_folder([this] { look(); }));
            case Order::clear:
                return answer(attempt_in_folder([this] { clear(); }));
            case Order::open:
                open(details.get<Membership>());
                return answer(log_.has_value(), log_ ? log_->journal_descriptor() : -1);
            case Order::wake:
                attempt_logging([this] { log_->drain(); });
                return;
            case Order::drain:
                return answer(attempt_logging([this] { log_->drain(); }));
            case Order::close:
                return answer(attempt_logging([this] { close(); }));
            default:
                return answer(gather(order, details));
        }
    }

    static bool attempt(const std::function<void()>& work, const std::function<std::string(std::string)>& message) {
        try {
            work();
            return true;
        } catch (const std::filesystem::filesystem_error& error) {
            say(message(fmt::format("{}: {}", error.path1().native(), error.code().message())));
        } catch (const std::exception& error) {
            say(message(error.what()));
        }
        return false;
    }

    static bool attempt_in_folder(const std::function<void()>& work) {
        return attempt(work, [](const std::string& cause) { return cause + ", so this run is not recorded"; });
    }

    bool attempt_logging(const std::function<void()>& work, bool needs_log = true) {
        const auto message = [this](const std::string& cause) {
            return fmt::format("{}; rank {} runs on without logging", cause, rank_);
        };
        if ((log_ || !needs_log) && attempt(work, message)) {
            return true;
        }
        log_.reset();
        return false;
    }

    // A rank that is not recorded never comes. Nothing tells it from a slow one, so the job is left to run.
    void watch_meeting(trace::Rank rank) const {
        pollfd socket{.fd = socket_to_rank, .events = POLLIN};
        if (::poll(&socket, 1, 1000 * meeting_seconds) != 0) {
            return;
        }
        if (const std::optional<int> claim = claim_to_speak(folder_.c_str())) {
            const Descriptor held(*claim, folder_);
            say(fmt::format("rank {} has waited {} s in MPI_Init for the other ranks, and goes on waiting", rank,
                            meeting_seconds));
            say("if any of them was started without 'muster trace record', the job hangs: stop it, and record all");
            ::poll(&socket, 1, -1);
        }
    }

    // Another job may have begun its logs since the command looked.
    void look() {
        earlier_logs_ = logs_in(folder_);
        if (const std::optional<std::filesystem::path> log = running_log(earlier_logs_)) {
            throw Error(Fault::conflict, log->native() + ": a job that is still running writes it");
        }
        if (!earlier_logs_.empty() && overwrite_ == Overwrite::no) {
            throw Error(Fault::usage, earlier_logs_.front().native() + ": exists");
        }
    }

    void clear() {
        for (const std::filesystem::path& log : std::exchange(earlier_logs_, {})) {
            std::filesystem::remove(log);
            std::filesystem::remove(trace::journal::path_beside(log));
        }
    }

    void open(const Membership& membership) {
        rank_ = membership.rank;
        path_ = folder_ / log_name(membership.rank, membership.job_size);
        attempt_logging([&] { log_.emplace(path_, membership); }, false);
    }

    void close() {
        log_->finish();
        log_.reset();
        if (!merged_.empty()) {
            guard_ = hold_write_lock(path_);
        }
    }

    bool gather(Order order, ByteReader details) {
        bool is_yes = true;
        const auto work = [&] {
            if (order == Order::offer) {
                const auto log = details.get<LogFile>();
                is_yes = gathering_->offer(log, std::string(as_text(details.bytes(details.remaining()))));
            } else if (order == Order::piece) {
                gathering_->add_piece(details.bytes(details.remaining()));
            } else {
                gathering_->merge({.on_note = say});
                gathering_.reset();
            }
        };
        if (gathering_ &&
            !attempt(work, [this](const std::string& cause) { return merged_ + " is not written: " + cause; })) {
            gathering_.reset();
        }
        return is_yes;
    }

    const std::filesystem::path folder_ = variable(MUSTER_FOLDER_VARIABLE);
    const std::string merged_ = variable(MUSTER_MERGE_VARIABLE);
    const Overwrite overwrite_ = variable(MUSTER_FORCE_VARIABLE).empty() ? Overwrite::no : Overwrite::yes;
    std::vector<std::filesystem::path> earlier_logs_;
    trace::Rank rank_ = 0;
    std::string path_;
    std::optional<Log> log_;
    /// Keeps another job's --force from the log until it has been merged.
    Descriptor guard_;
    std::optional<Gathering> gathering_{Destination{.path = merged_, .overwrite = overwrite_}};
};

}  // namespace
}  // namespace muster::record

int main() {
    muster::helper::close_inherited_descriptors();
    // The program must not find a child that it did not start.
    if (::fork() != 0) {
        ::_exit(0);
    }
    // What ends the job must leave us the time to write its last calls. We end when the rank has.
    ::setsid();
    for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGPIPE, SIGXFSZ}) {
        static_cast<void>(std::signal(signal, SIG_IGN));
    }
    // Thousands of ranks must not each ask a server for debug information.
    ::unsetenv("DEBUGINFOD_URLS");  // NOLINT(concurrency-mt-unsafe): there is one thread.
    muster::record::Helper().serve();
}
