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

constexpr std::uint64_t copied_piece_size = std::uint64_t{1} << 17U;
// Enough to recognise a file and then to read it once, for which a copy would be wasted.
constexpr std::uint64_t opens_without_copy = 2;
constexpr std::uint64_t reads_without_copy = 16;

}  // namespace

struct InputFile::Copies {
    struct Piece {
        std::uint64_t start = 0;
        /// In the store.
        std::uint64_t place = 0;
    };
    /// For an index or a header, and for two places in the data.
    static constexpr std::size_t most_pieces = 3;

    /// The one that was used last comes first.
    std::vector<Piece> pieces;
    /// Reads that a piece has served, less those that needed a new one. Reads that lie far apart use it up.
    std::int64_t credit = 8;
};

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

void InputFile::keep_copies_in(const std::shared_ptr<CopyStore>& store) {
    const std::scoped_lock lock(mutex_);
    if (!store_ && status_.type == FileStatus::Type::regular) {
        store_ = store;
    }
}

std::shared_ptr<const Descriptor> InputFile::hold() {
    const std::scoped_lock lock(mutex_);
    return copies_whole() || (copies_ && copies_->credit > 0 && !has_slot_) ? nullptr : open();
}

std::shared_ptr<const Descriptor> InputFile::descriptor() {
    const std::scoped_lock lock(mutex_);
    return open();
}

bool InputFile::copies_whole() {
    if (size() > copied_piece_size || size() == 0) {
        return false;
    }
    const bool is_cheaper_than_an_open = size() <= copied_piece_size / 8 && slots_taken >= slot_count();
    const bool is_due =
        reads_ > reads_without_copy || ((opens_ >= opens_without_copy || is_cheaper_than_an_open) && held_.expired());
    if (!copies_ && store_ && is_due && copy_piece(0) && std::exchange(has_slot_, false)) {
        --slots_taken;
        kept_.reset();
    }
    return copies_ && !copies_->pieces.empty();
}

// A file that has shrunk, or a store that has no room, leaves the reading to the file itself.
bool InputFile::copy_piece(std::uint64_t start) {
    Bytes bytes(std::min(copied_piece_size, size() - start));
    const bool is_all_there = open()->read_at(start, bytes) == bytes.size();
    if (!copies_) {
        copies_ = std::make_unique<Copies>();
    }
    std::vector<Copies::Piece>& pieces = copies_->pieces;
    try {
        if (is_all_there) {
            if (pieces.size() == Copies::most_pieces) {
                store_->overwrite(pieces.back().place, bytes);
            } else {
                // A later piece may take its place.
                const std::size_t count = bytes.size();
                bytes.resize(std::min(copied_piece_size, size()));
                std::fill(bytes.begin() + count, bytes.end(), 0);
                pieces.push_back({.place = store_->append(bytes)});
            }
            pieces.back().start = start;
            std::rotate(pieces.begin(), pieces.end() - 1, pieces.end());
            return true;
        }
    } catch (const Error&) {
        pieces.clear();
    }
    copies_->credit = 0;
    return false;
}

bool InputFile::read_copied(std::uint64_t offset, ByteSpan into) {
    ++reads_;
    if (copies_whole()) {
        store_->read(copies_->pieces.front().place + offset, into);
        return true;
    }
    if (!store_ || has_slot_ || opens_ < opens_without_copy || into.size() > copied_piece_size / 2 ||
        (copies_ && copies_->credit <= 0)) {
        return false;
    }
    while (!into.empty()) {
        const std::uint64_t start = offset - offset % copied_piece_size;
        const std::span pieces = copies_ ? std::span(copies_->pieces) : std::span<Copies::Piece>();
        if (const auto found = std::ranges::find(pieces, start, &Copies::Piece::start); found != pieces.end()) {
            std::rotate(pieces.begin(), found, found + 1);
            ++copies_->credit;
        } else if (copy_piece(start)) {
            --copies_->credit;
        } else {
            return false;
        }
        const std::size_t count = std::min(into.size(), start + copied_piece_size - offset);
        store_->read(copies_->pieces.front().place + offset - start, into.first(count));
        into = into.subspan(count);
        offset += count;
    }
    return true;
}

std::shared_ptr<const Descriptor> InputFile::open() {
    if (auto descriptor = held_.lock()) {
        return descriptor;
    }
    auto descriptor = std::make_shared<const Descriptor>(Descriptor::open(name_, O_RDONLY, name_));
    if (descriptor->status().identity != status_.identity) {
        fail(Fault::io, "{}: was replaced while it was being read", name_);
    }
    held_ = descriptor;
    ++opens_;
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
    into = into.first(std::min<std::uint64_t>(into.size(), available));
    std::unique_lock lock(mutex_);
    if (read_copied(offset, into)) {
        return into.size();
    }
    const std::shared_ptr<const Descriptor> descriptor = open();
    lock.unlock();
    return descriptor->read_at(offset, into);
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
