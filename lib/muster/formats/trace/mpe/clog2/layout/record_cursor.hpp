#pragma once

#include <muster/base/fail.hpp>
#include <muster/formats/trace/mpe/clog2/layout/preamble.hpp>
#include <muster/formats/trace/mpe/clog2/layout/records.hpp>

namespace muster::formats::clog2 {

/// Goes through a file's records. It keeps no buffer, so thousands cost nothing.
class RecordCursor {
public:
    /// Ends at the end-of-log record, or at the offset `stop`.
    RecordCursor(InputFile& file, const Preamble& preamble, std::uint64_t stop = UINT64_MAX)
        : file_(&file),
          big_endian_(preamble.big_endian),
          block_size_(preamble.block_size),
          block_end_(preamble_size + block_size_),
          stop_(stop) {}

    /// Of the next record; after an error, of the one that caused it.
    [[nodiscard]] std::uint64_t offset() const { return offset_; }
    /// The end of the block that holds it.
    [[nodiscard]] std::uint64_t block_end() const { return block_end_; }

    /// Calls `visit` for the records in about the next `bytes` bytes, and reports `Malformed` from it as damage.
    /// False if the log had ended.
    template <class Visit>
    bool advance(std::size_t bytes, const Visit& visit) {
        if (offset_ >= stop_) {
            return false;
        }
        const ByteView window = read(bytes);
        try {
            // Two copies of the loop, so that neither tests the byte order for each field.
            big_endian_ ? walk<true>(window, visit) : walk<false>(window, visit);
        } catch (const Malformed& cause) {
            throw_damaged(file_->name(), offset_, cause.what());
        }
        return true;
    }

private:
    ByteView read(std::size_t bytes) {
        thread_local Bytes buffer;
        buffer.resize(std::max(bytes, largest_record));
        return ByteView(buffer).first(file_->read_some(offset_, buffer));
    }

    template <bool big_endian, class Visit>
    [[gnu::flatten]] void walk(ByteView window, const Visit& visit) {
        const std::uint64_t start = offset_;
        const std::uint64_t end = start + window.size();
        while (offset_ + header_size <= end && offset_ < stop_) {
            const Record record(window.data() + (offset_ - start), big_endian);
            const auto type = static_cast<std::uint32_t>(record.type());
            if (type >= record_sizes.size() || offset_ + record_sizes[type] > block_end_) [[unlikely]] {
                throw_bad_record(type);
            }
            if (offset_ + record_sizes[type] > end) {
                break;
            }
            if (record.type() > Type::end_block) [[likely]] {
                visit(record);
                offset_ += record_sizes[type];
            } else if (record.type() == Type::end_block) {
                offset_ = std::exchange(block_end_, block_end_ + block_size_);
            } else {
                stop_ = offset_;
            }
        }
        if (offset_ == start && offset_ < stop_) {
            throw_cut();
        }
    }

    [[noreturn, gnu::noinline]] static void throw_bad_record(std::uint32_t type) {
        if (type < record_sizes.size()) {
            malformed("a record runs past the end of its block");
        }
        malformed("a record has the unknown type {}", static_cast<std::int32_t>(type));
    }
    [[noreturn, gnu::noinline]] void throw_cut() const {
        throw_truncated(file_->name(), file_->size(), "the log has no end record");
    }

    InputFile* file_;
    bool big_endian_;
    std::uint64_t block_size_;
    std::uint64_t offset_ = preamble_size;
    std::uint64_t block_end_;
    std::uint64_t stop_;
};

}  // namespace muster::formats::clog2
