#include <muster/base/helper/pool.hpp>

#include <muster/base/bytes.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/io/descriptor.hpp>
#include <muster/base/text/parse.hpp>

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>

namespace muster::helper {
namespace {

pid_t spawn(std::string program, int socket, int output) {
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    ::posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    ::posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);

    // Terminals and batch systems send these to a whole job. What they mean is for our process to decide.
    sigset_t blocked;
    ::sigemptyset(&blocked);
    for (const int signal : {SIGINT, SIGHUP, SIGUSR1, SIGUSR2}) {
        ::sigaddset(&blocked, signal);
    }
    posix_spawnattr_t attributes;
    ::posix_spawnattr_init(&attributes);
    ::posix_spawnattr_setsigmask(&attributes, &blocked);
    ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

    pid_t id = 0;
    const std::array<char*, 2> arguments{program.data(), nullptr};
    const int error = ::posix_spawn(&id, program.c_str(), &actions, &attributes, arguments.data(), environ);
    ::posix_spawnattr_destroy(&attributes);
    ::posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        throw_system_error(program, "start", error);
    }
    return id;
}

}  // namespace

class Pool::Process {
public:
    // Without a `launcher`, it is one.
    Process(const std::string& program, std::shared_ptr<Process> launcher) : launcher_(std::move(launcher)) {
        std::array<int, 2> ends{};
        if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
            throw_system_error(program, "start", errno);
        }
        socket_ = ends[0];
        own_end_ = Descriptor(ends[0], program);
        const Descriptor other_end(ends[1], program);
        const int output = ::memfd_create("muster-helper", MFD_CLOEXEC);
        if (output < 0) {
            throw_system_error(program, "start", errno);
        }
        output_ = Descriptor(output, program);
        if (!launcher_) {
            id_ = spawn(program, ends[1], output);
        } else if (Reply reply = launcher_->exchange(encoded(new_process), {}, std::array{ends[1], output});
                   reply.failure) {
            failure_ = std::move(reply.failure);
        } else {
            id_ = decoded<pid_t>(reply.answer);
        }
    }
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process() { static_cast<void>(finish()); }

    // If the program that calls us has forked, the helper stays with the side that started it.
    [[nodiscard]] bool is_ours() const { return parent_ == ::getpid(); }
    [[nodiscard]] bool has_failed() const { return has_failed_; }

    // It ends when we hang up.
    void hang_up() const {
        if (is_ours()) {
            ::shutdown(socket_, SHUT_RDWR);
        }
    }

    // Safe on several threads at once. A failure is the reply to all later questions too.
    Reply exchange(std::string_view question, ByteSpan into, std::span<const int> descriptors) {
        const std::scoped_lock lock(mutex_);
        Reply reply = failure_ ? Reply{.failure = failure_} : ask(question, into, descriptors);
        failure_ = reply.failure;
        has_failed_ = failure_.has_value();
        return reply;
    }

private:
    Reply ask(std::string_view question, ByteSpan into, std::span<const int> descriptors) {
        Header header;
        if (!send(socket_, question, descriptors) || !receive(socket_, &header, sizeof header)) {
            return {.failure = cause_of_death()};
        }
        const bool is_bulk = !header.is_failure && !into.empty();
        std::string message(is_bulk ? 0 : header.size, '\0');
        if ((is_bulk && header.size != into.size()) ||
            !receive(socket_, is_bulk ? static_cast<void*>(into.data()) : message.data(), header.size)) {
            return {.failure = cause_of_death()};
        }
        return header.is_failure ? Reply{.failure = decoded<Failure>(message)} : Reply{.answer = std::move(message)};
    }

    // Returns the wait status, or 0 if that cannot be known.
    int finish() {
        hang_up();
        const pid_t id = std::exchange(id_, 0);
        if (id == 0 || !is_ours()) {
            return 0;
        }
        if (launcher_) {
            const Reply reply = launcher_->exchange(encoded(id), {}, {});
            return reply.failure ? 0 : decoded<int>(reply.answer);
        }
        int status = 0;
        while (::waitpid(id, &status, 0) < 0 && errno == EINTR) {
        }
        return status;
    }

    Failure cause_of_death() {
        const int status = finish();
        const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
        if (signal == SIGVTALRM) {
            return {.cause = "it is caught in a loop, so the metadata must be damaged"};
        }
        if (signal == SIGSEGV || signal == SIGBUS || signal == SIGABRT || signal == SIGFPE || signal == SIGILL) {
            return {.cause = fmt::format("it crashed with signal {}, so the input is probably damaged", signal)};
        }
        constexpr std::size_t longest_quote = 300;
        Bytes said(longest_quote);
        said.resize(output_.read_at(0, said));
        std::ranges::replace(said, '\n', ' ');
        return {.fault = Fault::io,
                .cause = fmt::format("{} {}{}{}", output_.name(),
                                     signal != 0 ? fmt::format("was killed by signal {}", signal) : "ended",
                                     said.empty() ? "" : ": ", trim(as_text(said)))};
    }

    std::shared_ptr<Process> launcher_;
    std::mutex mutex_;
    std::optional<Failure> failure_;
    std::atomic<bool> has_failed_ = false;
    pid_t parent_ = ::getpid();
    pid_t id_ = 0;
    int socket_ = -1;
    Descriptor own_end_;
    // What it prints.
    Descriptor output_;
};

Pool::Pool(const Module& program, Blame blame) : program_(program), blame_(blame) {}

Pool::~Pool() {
    // All end side by side, and are then waited for.
    for (const std::unique_ptr<Process>& process : idle_) {
        process->hang_up();
    }
}

std::unique_ptr<Pool::Process> Pool::take(std::size_t most) {
    std::unique_lock lock(mutex_);
    std::erase_if(idle_, [](const std::unique_ptr<Process>& process) { return !process->is_ours(); });
    returned_.wait(lock, [&] { return !idle_.empty() || busy_ < most; });
    ++busy_;
    std::unique_ptr<Process> process;
    if (!idle_.empty()) {
        process = std::move(idle_.back());
        idle_.pop_back();
    }
    return process;
}

void Pool::hand_back(std::unique_ptr<Process> process) {
    const std::scoped_lock lock(mutex_);
    --busy_;
    if (process) {
        idle_.push_back(std::move(process));
    }
    returned_.notify_all();
}

std::unique_ptr<Pool::Process> Pool::start() {
    const std::string path = program_.path();
    std::unique_lock lock(mutex_);
    if (!launcher_ || !launcher_->is_ours() || launcher_->has_failed()) {
        launcher_ = std::make_shared<Process>(path, nullptr);
    }
    std::shared_ptr<Process> launcher = launcher_;
    lock.unlock();
    return std::make_unique<Process>(path, std::move(launcher));
}

Reply Pool::exchange(std::string_view question, ByteSpan into, std::size_t most, int file) {
    const std::span<const int> enclosed(&file, file < 0 ? 0 : 1);
    std::unique_ptr<Process> process = take(most);
    Reply reply;
    try {
        if (process) {
            reply = process->exchange(question, into, enclosed);
        }
        if (!process || (reply.failure && reply.failure->fault == Fault::damaged && blame_ == Blame::if_repeated)) {
            process.reset();
            process = start();
            reply = process->exchange(question, into, enclosed);
        }
    } catch (...) {
        hand_back(nullptr);
        throw;
    }
    if (reply.failure) {
        process.reset();
    }
    hand_back(std::move(process));
    return reply;
}

}  // namespace muster::helper
