#pragma once

#include <muster/base/io/input_file.hpp>
#include <muster/base/io/temporary.hpp>

#include <functional>
#include <span>
#include <string>

namespace muster {

/// Whether a folder is an earlier output of the same format, and may be replaced.
using FolderTest = bool (*)(const std::string& path);

class AtomicRename;

/// Somewhere to write, with buffering. One that is destroyed before `commit` leaves no file, unless it is `live`.
class MUSTER_INTERNAL OutputFile {
public:
    /// Appends to `out` what stands for the next `bytes`. The last call has `is_end`.
    using Encoding = std::function<void(ByteView bytes, bool is_end, Bytes& out)>;

    /// A temporary beside `path` that `commit` syncs and renames, so that the file appears whole or not at all.
    /// "-" is standard output; it, devices and FIFOs are written directly.
    [[nodiscard]] static OutputFile atomic(const std::string& path, Overwrite overwrite);
    /// For a format of several files. Nothing can be written through it: the caller makes a file or a folder at
    /// `temporary`, and perhaps others beside that, and `commit` moves them all to the folder of `path`.
    [[nodiscard]] static OutputFile several(const std::string& path, Overwrite overwrite, FolderTest is_replaceable);
    /// Written in place, so that a job that is killed leaves what it has flushed.
    [[nodiscard]] static OutputFile live(const std::string& path, Overwrite overwrite);
    /// A file without a name, for `read_back`. It stays in memory while it is smaller than `in_memory` bytes.
    [[nodiscard]] static OutputFile scratch(const std::string& tmpdir, std::uint64_t in_memory = 0);

    OutputFile(OutputFile&& other) noexcept;
    OutputFile& operator=(OutputFile&&) = delete;
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    [[nodiscard]] const std::string& name() const { return descriptor_.name(); }
    [[nodiscard]] bool is_terminal() const { return descriptor_.is_terminal(); }
    /// Where an atomic file lies until it is committed. Empty for any other.
    [[nodiscard]] std::string temporary() const;
    /// Whether `write_at` works.
    [[nodiscard]] bool is_seekable() const { return seekable_; }
    /// The bytes given to `write` so far.
    [[nodiscard]] std::uint64_t position() const { return position_; }

    /// Before anything is written: all that `write` gets goes through `encoding`, and then through any earlier one.
    void encode(Encoding encoding);
    /// Appends. From one thread at a time.
    void write(ByteView bytes);
    /// Bypasses the buffer and leaves `position` alone. From any thread.
    void write_at(std::uint64_t offset, ByteView bytes) const { descriptor_.write_at(offset, bytes); }
    /// Goes on at `position`, up to which others have written the `temporary`.
    void skip_to(std::uint64_t position);
    /// Hands what is buffered to the operating system.
    void flush();
    /// Ends the output and syncs it, so that little can go wrong in a later `commit`.
    void close();
    /// Ends the output and makes it durable under its name.
    void commit();
    /// Commits all or none. If a failure cannot be undone either, the error names the files that are new.
    static void commit_together(std::span<OutputFile* const> files);
    /// Ends a scratch file and opens it for reading.
    [[nodiscard]] InputPointer read_back();

private:
    OutputFile(Descriptor descriptor, bool seekable, std::unique_ptr<AtomicRename> rename);

    void spill();

    Descriptor descriptor_;
    bool seekable_;
    std::unique_ptr<AtomicRename> rename_;
    bool needs_syncing_entries_ = false;
    Encoding encoding_;
    Bytes buffer_;
    std::uint64_t position_ = 0;
    std::uint64_t spill_at_ = UINT64_MAX;
    std::string tmpdir_;
};

}  // namespace muster
