#include <muster/base/io/input_file.hpp>

#include <muster/base/fail.hpp>

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

namespace muster {
namespace {

// Half of the limit is left to outputs, scratch files, passing reads and the program that calls us.
std::size_t slot_count() {
    static const std::size_t count = [] {
        rlimit limit{};
        ::getrlimit(RLIMIT_NOFILE, &limit);
        return std::min<std::size_t>(limit.rlim_cur / 2, 8192);
    }();
    return count;
}

std::atomic<std::size_t> slots_taken = 0;

bool take_slot() {
    if (slots_taken++ < slot_count()) {
        return true;
    }
    --slots_taken;
    return false;
}

}  // namespace

InputFile::InputFile(const std::string& path) : name_(path == "-" ? "standard input" : path) {
    if (path == "-") {
        adopt(Descriptor::duplicate(STDIN_FILENO, name_));
        if (kept_->is_terminal()) {
            fail(Fault::usage, "standard input is a terminal: pipe a file in, or name one");
        }
        // What the shell's earlier commands have read of a redirected file is not ours.
        if (status_.type == FileStatus::Type::regular && kept_->position() != 0) {
            status_.type = FileStatus::Type::other;
        }
        return;
    }
    status_ = status_of(path);
    if (status_.type == FileStatus::Type::missing) {
        throw_system_error(path, "open", ENOENT);
    }
}

InputFile::InputFile(Descriptor descriptor) : name_(descriptor.name()) { adopt(std::move(descriptor)); }

InputFile::~InputFile() {
    if (has_slot_) {
        --slots_taken;
    }
}

void InputFile::adopt(Descriptor descriptor) {
    status_ = descriptor.status();
    kept_ = std::make_shared<const Descriptor>(std::move(descriptor));
    held_ = kept_;
}

std::shared_ptr<const Descriptor> InputFile::hold() {
    const std::scoped_lock lock(mutex_);
    if (auto descriptor = held_.lock()) {
        return descriptor;
    }
    auto descriptor = std::make_shared<const Descriptor>(Descriptor::open(name_, O_RDONLY, name_));
    if (descriptor->status().identity != status_.identity) {
        fail(Fault::io, "{}: was replaced while it was being read", name_);
    }
    held_ = descriptor;
    has_slot_ = take_slot();
    if (has_slot_ || is_pipe()) {
        kept_ = descriptor;
    }
    return descriptor;
}

void InputFile::spool(const std::string& tmpdir) {
    if (!is_pipe()) {
        return;
    }
    Descriptor copy = Descriptor::scratch(tmpdir);
    Bytes piece(std::size_t{1} << 18U);
    std::uint64_t offset = 0;
    while (const std::size_t count = read_pipe(offset, piece)) {
        copy.write({piece.data(), count});
        offset += count;
    }
    adopt(std::move(copy));
}

Bytes InputFile::head(std::size_t count) {
    Bytes bytes(count);
    bytes.resize(read_some(0, bytes));
    if (is_pipe() && bytes.size() > pipe_head_.size()) {
        pipe_head_ = bytes;
    }
    return bytes;
}

std::size_t InputFile::read_pipe(std::uint64_t offset, ByteSpan into) {
    std::size_t known = 0;
    if (offset < pipe_head_.size()) {
        known = std::min(into.size(), pipe_head_.size() - offset);
        std::copy_n(pipe_head_.data() + offset, known, into.data());
    }
    if (known == into.size()) {
        return known;
    }
    if (offset + known != pipe_position_) {
        fail(Fault::usage, "{}: is a pipe, and cannot be read twice", name_);
    }
    const std::size_t fresh = hold()->read(into.subspan(known));
    pipe_position_ += fresh;
    return known + fresh;
}

std::size_t InputFile::read_some(std::uint64_t offset, ByteSpan into) {
    if (is_pipe()) {
        return read_pipe(offset, into);
    }
    // The size at opening is the file for us, however a live writer extends it.
    const std::uint64_t available = size() - std::min(offset, size());
    return hold()->read_at(offset, into.first(std::min<std::uint64_t>(into.size(), available)));
}

void InputFile::read(std::uint64_t offset, ByteSpan into) {
    const std::size_t count = read_some(offset, into);
    if (count < into.size()) {
        throw_truncated(name_, offset, fmt::format("{} bytes are needed here, and {} remain", into.size(), count));
    }
}

void expect_input_files(std::size_t count) {
    constexpr std::size_t others = 32;
    if (count > others) {
        const int high = ::fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, std::min(count, slot_count()) + others);
        if (high >= 0) {
            ::close(high);
        }
    }
}

}  // namespace muster
