#include <muster/formats/bp/readers.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/parse.hpp>
#include <muster/formats/bp/bp.hpp>

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

namespace muster::formats::bp {
namespace {

using protocol::Request;
using protocol::Status;

// The library's messages have colours, a date and the names of its functions, and may take several lines.
std::string plain_cause(std::string_view text) {
    constexpr std::string_view end_of_origin = "> : ";
    constexpr std::size_t longest = 400;
    if (const std::size_t origin = text.rfind(end_of_origin); origin != std::string_view::npos) {
        text.remove_prefix(origin + end_of_origin.size());
    }
    std::string plain;
    for (std::size_t i = 0; i < text.size() && plain.size() < longest; ++i) {
        if (text[i] == '\x1b') {
            i = std::min(text.find('m', i), text.size());
        } else {
            plain += text[i] == '\n' ? ' ' : text[i];
        }
    }
    return std::string(trim(plain));
}

std::string subject_of(const Request& request) {
    return request.variable.empty() ? "it" : fmt::format("'{}' at step {}", request.variable, request.step);
}

[[noreturn]] void throw_refusal(const Request& request, Status status, std::string_view text) {
    if (status == Status::past_end) {
        fail(Fault::truncated, "{}: truncated: it ends before the end of {}", text.empty() ? request.path : text,
             request.variable.empty() ? "the metadata" : subject_of(request));
    }
    const std::string message =
        fmt::format("{}: ADIOS2 cannot read {}: {}", request.path, subject_of(request), plain_cause(text));
    if (const std::string cause = lower_case(plain_cause(text));
        cause.find("operator") != std::string::npos || cause.find("compile") != std::string::npos) {
        throw Error(Fault::limit, message,
                    "it is compressed in a way that this ADIOS2 lacks; --exclude the variable, or build muster with "
                    "the ADIOS2 that wrote it");
    }
    throw Error(Fault::damaged, message);
}

}  // namespace

class Readers::Process {
public:
    Process() {
        std::string program = reader.path();
        std::array<int, 2> ends{};
        if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
            throw_system_error(program, "start", errno);
        }
        socket_ = ends[0];
        own_end_ = Descriptor(ends[0], program);
        const Descriptor other_end(ends[1], program);
        const int output = ::memfd_create("read-bp", MFD_CLOEXEC);
        if (output < 0) {
            throw_system_error(program, "start", errno);
        }
        output_ = Descriptor(output, program);

        posix_spawn_file_actions_t actions;
        ::posix_spawn_file_actions_init(&actions);
        ::posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
        ::posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
        ::posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
        const std::array<char*, 2> arguments{program.data(), nullptr};
        const int error = ::posix_spawn(&id_, program.c_str(), &actions, nullptr, arguments.data(), environ);
        ::posix_spawn_file_actions_destroy(&actions);
        if (error != 0) {
            throw_system_error(program, "start", error);
        }
    }
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process() { static_cast<void>(finish()); }

    // Of no further use once it has thrown.
    std::string exchange(const Request& request, ByteSpan into) {
        protocol::Header header;
        if (!protocol::send(socket_, Status::done, protocol::encoded(request)) ||
            !protocol::receive(socket_, &header, sizeof header)) {
            throw_death(request);
        }
        const bool is_bulk = header.status == Status::done && !into.empty();
        std::string message(is_bulk ? 0 : header.size, '\0');
        if ((is_bulk && header.size != into.size()) ||
            !protocol::receive(socket_, is_bulk ? static_cast<void*>(into.data()) : message.data(), header.size)) {
            throw_death(request);
        }
        if (header.status != Status::done) {
            throw_refusal(request, header.status, message);
        }
        return message;
    }

private:
    // It ends when we hang up.
    int finish() {
        int status = 0;
        ::shutdown(socket_, SHUT_RDWR);
        while (id_ != 0 && ::waitpid(id_, &status, 0) < 0 && errno == EINTR) {
        }
        id_ = 0;
        return status;
    }

    [[noreturn]] void throw_death(const Request& request) {
        const int status = finish();
        const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
        if (signal == SIGVTALRM) {
            throw_refusal(request, Status::failed, "it is caught in a loop, so the metadata must be damaged");
        }
        if (signal == SIGSEGV || signal == SIGBUS || signal == SIGABRT || signal == SIGFPE) {
            throw_refusal(request, Status::failed,
                          fmt::format("it crashed with signal {}, so the files are probably damaged", signal));
        }
        Bytes said(4096);
        said.resize(output_.read_at(0, said));
        fail(Fault::io, "{}: {} {} while reading {}{}{}", request.path, output_.name(),
             signal != 0 ? fmt::format("was killed by signal {}", signal) : "ended", subject_of(request),
             said.empty() ? "" : ": ", plain_cause(as_text(said)));
    }

    pid_t id_ = 0;
    int socket_ = -1;
    Descriptor own_end_;
    Descriptor output_;
};

Readers::Readers(std::uint64_t memory) : memory_(memory) {}
Readers::~Readers() = default;

std::string Readers::exchange(const Request& request, ByteSpan into) {
    constexpr std::uint64_t empty_process = std::uint64_t{1} << 25U;
    const std::uint64_t each = empty_process + 4 * request.metadata_size + 3 * request.block_size;
    const std::size_t most = into.empty() ? 1 : std::max<std::uint64_t>(memory_ / each, 1);
    std::unique_ptr<Process> process;
    {
        std::unique_lock lock(mutex_);
        returned_.wait(lock, [&] { return !idle_.empty() || busy_ < most; });
        ++busy_;
        if (!idle_.empty()) {
            process = std::move(idle_.back());
            idle_.pop_back();
        }
    }
    const auto hand_back = [&] {
        const std::scoped_lock lock(mutex_);
        --busy_;
        if (process) {
            idle_.push_back(std::move(process));
        }
        returned_.notify_all();
    };
    std::string answer;
    try {
        process = process ? std::move(process) : std::make_unique<Process>();
        answer = process->exchange(request, into);
    } catch (...) {
        process.reset();
        hand_back();
        throw;
    }
    hand_back();
    return answer;
}

}  // namespace muster::formats::bp
