#pragma once

#include <muster/base/io/input_file.hpp>

namespace muster {

/// The zeros that end a file. After a crash, a file system may have stored a file's size and not its last bytes.
class MUSTER_INTERNAL ZeroTail {
public:
    /// Not for pipes.
    explicit ZeroTail(InputFile& file);

    /// The file's size if it ends in no zero.
    [[nodiscard]] std::uint64_t start() const { return start_; }

    /// Throws if the zeros start before a record's `end`, and fill the header that should follow it. Nothing then tells
    /// whether those within the record are its own.
    void check_record(std::uint64_t end, std::size_t header_size) const {
        if (end > start_ && end + header_size <= file_->size()) [[unlikely]] {
            throw_damage();
        }
    }
    [[noreturn]] void throw_damage() const;

private:
    const InputFile* file_;
    std::uint64_t start_;
};

}  // namespace muster
