#pragma once

#include <muster/base.hpp>

#include <string>

namespace muster {

/// What tells one file from another, whatever its names.
struct FileIdentity {
    std::uint64_t device = 0;
    std::uint64_t inode = 0;
    bool operator==(const FileIdentity&) const = default;
};

struct FileStatus {
    enum class Type : std::uint8_t { missing, regular, directory, other };
    Type type = Type::missing;
    std::uint64_t size = 0;
    FileIdentity identity;
    unsigned permissions = 0;
    /// When it was last written, in nanoseconds.
    std::int64_t modified = 0;
};

/// Follows links. A path that does not exist is no error.
[[nodiscard]] MUSTER_INTERNAL FileStatus status_of(const std::string& path);

/// An open file: the one place where muster reads and writes. Short transfers and interruptions are retried, and
/// failures throw with the file's name. Positioned calls may run on several threads at once.
class MUSTER_INTERNAL Descriptor {
public:
    Descriptor() = default;
    /// Owns `number`. `name` is for messages.
    Descriptor(int number, std::string name) : number_(number), name_(std::move(name)) {}
    Descriptor(Descriptor&& other) noexcept;
    Descriptor& operator=(Descriptor&& other) noexcept;
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();

    /// `flags` are those of open(2).
    [[nodiscard]] static Descriptor open(const std::string& path, int flags, std::string name);
    /// A descriptor of our own for one of the standard streams.
    [[nodiscard]] static Descriptor duplicate(int number, std::string name);
    /// A file without a name in `directory` (empty: $TMPDIR, or /tmp), which goes when it is closed.
    [[nodiscard]] static Descriptor scratch(const std::string& directory);

    /// The same, in memory.
    [[nodiscard]] static Descriptor in_memory();

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] int number() const { return number_; }
    [[nodiscard]] bool is_open() const { return number_ >= 0; }
    [[nodiscard]] bool is_terminal() const;
    [[nodiscard]] FileStatus status() const;
    /// Where the next `read` begins, in a regular file.
    [[nodiscard]] std::uint64_t position() const;
    void seek(std::uint64_t position) const;

    /// Both fill `into` unless the file ends first, and return the count.
    [[nodiscard]] std::size_t read(ByteSpan into) const;
    [[nodiscard]] std::size_t read_at(std::uint64_t offset, ByteSpan into) const;

    /// Writes `first`, then `second`.
    void write(ByteView first, ByteView second = {}) const;
    void write_at(std::uint64_t offset, ByteView bytes) const;
    void set_permissions(unsigned permissions) const;
    void sync() const;
    /// Reports the errors that some file systems keep until now.
    void close();

private:
    int number_ = -1;
    std::string name_;
};

}  // namespace muster
