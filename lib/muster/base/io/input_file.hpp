#pragma once

#include <muster/base/io/descriptor.hpp>

#include <memory>
#include <mutex>
#include <string>

namespace muster {

/// Where inputs keep copies of their bytes. Safe on several threads at once.
class CopyStore {
public:
    virtual ~CopyStore() = default;

    /// Returns where they lie.
    [[nodiscard]] virtual std::uint64_t append(ByteView bytes) = 0;
    virtual void overwrite(std::uint64_t offset, ByteView bytes) = 0;
    virtual void read(std::uint64_t offset, ByteSpan into) const = 0;
};

/// A file or pipe to read. Any number may exist at once: a share of the descriptor limit stays open, and the others
/// are opened when they are read. A regular file may be read from several threads at once.
class MUSTER_INTERNAL InputFile {
public:
    /// "-" is standard input. Throws if there is no such file.
    explicit InputFile(const std::string& path);
    /// Reads a file that is open already, such as a scratch file.
    explicit InputFile(Descriptor descriptor);
    InputFile(const InputFile&) = delete;
    InputFile& operator=(const InputFile&) = delete;
    ~InputFile();

    /// The path, or "standard input".
    [[nodiscard]] const std::string& name() const { return name_; }
    /// As it was when the file was first looked at.
    [[nodiscard]] const FileStatus& status() const { return status_; }
    [[nodiscard]] FileIdentity identity() const { return status_.identity; }
    [[nodiscard]] bool is_directory() const { return status_.type == FileStatus::Type::directory; }

    /// A pipe can only be read front to back, by one thread, and its size is unknown.
    [[nodiscard]] bool is_pipe() const { return status_.type == FileStatus::Type::other; }
    /// Copies a pipe, of which only `head` has been read, to a scratch file that then stands for it. Else does nothing.
    void spool(const std::string& tmpdir);
    /// Not for pipes.
    [[nodiscard]] std::uint64_t size() const { return status_.size; }

    /// The first `count` bytes, or as many as there are. A pipe keeps them, so that reading still starts at 0.
    [[nodiscard]] Bytes head(std::size_t count);
    /// Fills `into` unless the file ends first, and returns the count. A pipe's reads must follow one another.
    [[nodiscard]] std::size_t read_some(std::uint64_t offset, ByteSpan into);
    /// Fills `into`, or throws that the file is truncated.
    void read(std::uint64_t offset, ByteSpan into);

    /// Lets a file that is asked for again and again keep copies in `store`: of all of it if it is small, and else of
    /// a few large pieces. On a parallel file system, each open and each read may wait for a server.
    /// The first store stays. A change to the file then shows only in its status.
    void keep_copies_in(const std::shared_ptr<CopyStore>& store);

    /// Keeps the file open for as long as the result lives; worth it around a series of small reads.
    /// Null if its copies serve the reads.
    [[nodiscard]] std::shared_ptr<const Descriptor> hold();
    /// The same, but never null: for another process, which has none of the copies.
    [[nodiscard]] std::shared_ptr<const Descriptor> descriptor();

private:
    struct Copies;

    void adopt(Descriptor descriptor);
    [[nodiscard]] std::shared_ptr<const Descriptor> open();
    [[nodiscard]] bool copies_whole();
    [[nodiscard]] bool read_copied(std::uint64_t offset, ByteSpan into);
    [[nodiscard]] bool copy_piece(std::uint64_t start);
    std::size_t read_pipe(std::uint64_t offset, ByteSpan into);

    std::string name_;
    FileStatus status_;
    std::mutex mutex_;
    std::shared_ptr<const Descriptor> kept_;
    std::weak_ptr<const Descriptor> held_;
    bool has_slot_ = false;
    std::uint64_t opens_ = 0;
    std::uint64_t reads_ = 0;
    std::shared_ptr<CopyStore> store_;
    std::unique_ptr<Copies> copies_;
    Bytes pipe_head_;
    std::uint64_t pipe_position_ = 0;
};

/// Makes room for the descriptors of `count` inputs. Call it before any thread starts: after that, Linux stalls for
/// milliseconds each time that a process's descriptor table doubles.
MUSTER_INTERNAL void expect_input_files(std::size_t count);

}  // namespace muster
