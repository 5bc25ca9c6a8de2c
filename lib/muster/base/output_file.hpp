#pragma once

#include <muster/base/input_file.hpp>

#include <string>

namespace muster {

enum class Overwrite : bool { no, yes };

/// Somewhere to write, with buffering. One that is destroyed before `commit` leaves no file, unless it is `live`.
class MUSTER_API OutputFile {
public:
    /// A temporary beside `path` that `commit` syncs and renames, so that the file appears whole or not at all.
    /// "-" is standard output; it, devices and FIFOs are written directly.
    [[nodiscard]] static OutputFile atomic(const std::string& path, Overwrite overwrite);
    /// Written in place, so that a job that is killed leaves what it has flushed.
    [[nodiscard]] static OutputFile live(const std::string& path, Overwrite overwrite);
    /// A file without a name, for `read_back`.
    [[nodiscard]] static OutputFile scratch(const std::string& tmpdir);

    OutputFile(OutputFile&& other) noexcept;
    OutputFile& operator=(OutputFile&&) = delete;
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    [[nodiscard]] const std::string& name() const { return descriptor_.name(); }
    [[nodiscard]] bool is_terminal() const { return descriptor_.is_terminal(); }
    /// Whether `write_at` works.
    [[nodiscard]] bool is_seekable() const { return seekable_; }
    /// The bytes given to `write` so far.
    [[nodiscard]] std::uint64_t position() const { return position_; }

    /// Appends. From one thread at a time.
    void write(ByteView bytes);
    /// Bypasses the buffer and leaves `position` alone. From any thread.
    void write_at(std::uint64_t offset, ByteView bytes) const { descriptor_.write_at(offset, bytes); }
    /// Hands what is buffered to the operating system.
    void flush();
    /// Ends the output and syncs it, so that little can go wrong in a later `commit`.
    void close();
    /// Ends the output and makes it durable under its name.
    void commit();
    /// Ends a scratch file and opens it for reading.
    [[nodiscard]] InputPointer read_back();

private:
    class Temporary;
    OutputFile(Descriptor descriptor, bool seekable, std::unique_ptr<Temporary> temporary);

    Descriptor descriptor_;
    bool seekable_;
    std::unique_ptr<Temporary> temporary_;
    Bytes buffer_;
    std::uint64_t position_ = 0;
};

/// Removes the temporaries of all uncommitted outputs. For signal handlers, in which it is safe.
MUSTER_API void remove_temporaries() noexcept;

}  // namespace muster
