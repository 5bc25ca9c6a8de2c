#pragma once

// What the readers of foreign traces share for logs that a killed job or a crashed file system has left.

#include <muster/base/context.hpp>
#include <muster/base/io/input_file.hpp>
#include <muster/trace/summary.hpp>

namespace muster::formats {

/// Keeps a file's losses until it is known how many of its events are left.
class MUSTER_API Losses {
public:
    /// Throws `error` unless it is a loss that we were asked to salvage around.
    void add(const Context& context, const Error& error, std::string_view remark = "");

    /// Runs `read`, and adds what it throws. False if it threw.
    template <class Read>
    bool attempt(const Context& context, const Read& read) {
        try {
            read();
            return true;
        } catch (const Error& error) {
            add(context, error);
            return false;
        }
    }

    /// Passes them to `Context::loss`. The last one says what was kept.
    void report(const Context& context, const trace::Extent& kept) const;

private:
    std::vector<std::string> messages_;
};

/// The zeros that end a file. After a crash, a file system may have stored a file's size and not its last bytes.
class MUSTER_API ZeroTail {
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

}  // namespace muster::formats
