#include <muster/formats/trace/otf2/module/read/framing.hpp>

#include <muster/base/bytes.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/io/input_file.hpp>
#include <muster/base/io/zero_tail.hpp>

#include <otf2/otf2.h>

namespace muster::formats::otf2 {
namespace {

enum Byte : std::uint8_t {
    end_of_chunk = 0,
    end_of_file = 2,
    chunk_start = 3,
    timestamp = 5,
    attribute_list = 6,
    big_endian = '#',
    little_endian = 'B',
    long_length = 0xFF
};
constexpr std::size_t header_size = 18;
// The machine, the creator, the description and the count of properties follow them.
constexpr std::size_t anchor_fields_size = 46;

// These events are one compressed number, whose first byte serves as their length; 0xFF there means "undefined".
constexpr bool is_one_number(unsigned type) {
    constexpr std::uint32_t types = 0b0111'0001'0011'0011'0011'0000'0000'0000;  // 12, 13, 16, 17, 20, 21, 24, 28 to 30
    return type < 32 && (types >> type & 1U) != 0;
}

class Walk {
public:
    Walk(const std::string& path, bool has_events) : path_(path), has_events_(has_events) {}

    void through_file(std::uint64_t chunk_size) {
        if (status_of(path_).type != FileStatus::Type::regular) {
            throw Error(Fault::truncated, path_ + ": is missing from its archive");
        }
        InputFile file(path_);
        zero_tail_ = ZeroTail(file).start();
        size_ = file.size();
        Bytes chunk;
        for (bool ended = false; !ended; offset_ += chunk_size) {
            chunk.resize(std::min(chunk_size, file.size() - std::min(offset_, file.size())));
            file.read(offset_, chunk);
            is_short_ = chunk.size() < chunk_size;
            ended = through_chunk(chunk);
        }
    }

    /// Those known to be sound.
    [[nodiscard]] std::uint64_t records() const { return records_; }

private:
    [[nodiscard]] std::uint64_t number_at(const std::uint8_t* at) const {
        return is_swapped_ ? byte_swapped(load<std::uint64_t>(at)) : load<std::uint64_t>(at);
    }

    [[noreturn]] void throw_zeros() const {
        fail(Fault::damaged, "{}: damaged at byte {}: only zeros follow", path_, zero_tail_);
    }

    // If the zeros that end the file start within a record and go on after it, those within may not be its own.
    void check_written(std::size_t end) const {
        if (offset_ + end > zero_tail_ && offset_ + end < size_) {
            throw_zeros();
        }
    }

    [[noreturn]] void damaged(std::size_t at, std::string_view cause) {
        if (offset_ + at >= zero_tail_) {
            throw_zeros();
        }
        // The damage may have begun within the last record.
        records_ -= static_cast<std::uint64_t>(at > header_size && records_ > 0);
        fail(Fault::damaged, "{}: damaged at byte {}: {}", path_, offset_ + at, cause);
    }

    [[noreturn]] void past_end(ByteView chunk, std::size_t at) {
        if (!is_short_) {
            damaged(at, "a record passes the end of its chunk");
        }
        fail(Fault::truncated, "{}: truncated at byte {}: the end mark is missing", path_, offset_ + chunk.size());
    }

    // Returns where the next starts.
    std::size_t skip_record(ByteView chunk, std::size_t at) {
        const std::size_t left = chunk.size() - at;
        const std::uint8_t type = chunk[at];
        if (has_events_ && type == timestamp) {
            if (left < 9) {
                past_end(chunk, at);
            }
            check_written(at + 9);
            if (const std::uint64_t time = number_at(&chunk[at + 1]); time < std::exchange(time_, time)) {
                damaged(at, "time goes backward");
            }
            return at + 9;
        }
        if (left < 2) {
            past_end(chunk, at);
        }
        std::size_t head = 2;
        std::uint64_t length = chunk[at + 1];
        if (length == long_length && has_events_ && is_one_number(type)) {
            length = 0;
        } else if (length == long_length) {
            head = 10;
            length = left < head ? 0 : number_at(&chunk[at + 2]);
        }
        if (left < head || length > left - head) {
            past_end(chunk, at);
        }
        check_written(at + head + length);
        records_ += static_cast<std::uint64_t>(!has_events_ || type != attribute_list);
        return at + head + length;
    }

    // True if the file ends in it.
    bool through_chunk(ByteView chunk) {
        if (chunk.size() < header_size) {
            past_end(chunk, 0);
        }
        if (chunk[0] != chunk_start || (chunk[1] != little_endian && chunk[1] != big_endian)) {
            damaged(0, "a chunk lacks its header");
        }
        is_swapped_ = chunk[1] == big_endian;
        std::size_t at = header_size;
        while (at < chunk.size() && chunk[at] > chunk_start) {
            at = skip_record(chunk, at);
        }
        if (at == chunk.size()) {
            past_end(chunk, at);
        }
        if (chunk[at] != end_of_chunk && chunk[at] != end_of_file) {
            damaged(at, "a record has an impossible type");
        }
        if (const std::uint64_t last = number_at(&chunk[10]); has_events_ && last != records_) {
            damaged(at, fmt::format("a chunk ends after event {}, and should after event {}", records_, last));
        }
        if (chunk[at] == end_of_chunk && as_text(chunk.subspan(at)).find_first_not_of('\0') != std::string_view::npos) {
            damaged(at, "there are zeros in place of a record");
        }
        if (chunk[at] == end_of_chunk && is_short_) {
            past_end(chunk, at);
        }
        return chunk[at] == end_of_file;
    }

    const std::string& path_;
    bool has_events_;
    bool is_swapped_ = false;
    bool is_short_ = false;
    std::uint64_t size_ = 0;
    std::uint64_t zero_tail_ = 0;
    std::uint64_t offset_ = 0;
    std::uint64_t records_ = 0;
    std::uint64_t time_ = 0;
};

}  // namespace

Framing check_event_file(const std::string& path, std::uint64_t chunk_size) {
    Walk walk(path, true);
    try {
        walk.through_file(chunk_size);
    } catch (const Error& error) {
        if (!error.is_loss()) {
            throw;
        }
        return {.events = walk.records(),
                .fault = Error(error.fault(), error.what(), "--salvage keeps the other events")};
    }
    return {.events = walk.records()};
}

void check_anchor(const std::string& path) {
    InputFile file(path);
    const Bytes head = file.head(OTF2_CHUNK_SIZE_MIN);
    const std::string_view text = as_text(head);
    std::size_t at = anchor_fields_size;
    for (int string = 0; string < 3; ++string) {
        at = std::min(text.find('\0', at), text.size()) + 1;
    }
    if (at + sizeof(std::uint32_t) <= head.size()) {
        const auto count = load<std::uint32_t>(&head[at]);
        if ((head[1] == big_endian ? byte_swapped(count) : count) > file.size()) {
            fail(Fault::damaged, "{}: damaged at byte {}: it cannot hold that many properties", path, at);
        }
    }
}

bool is_by_score_p(const std::string& anchor) {
    const Bytes head = InputFile(anchor).head(OTF2_CHUNK_SIZE_MIN);
    const std::size_t end_of_machine = as_text(head).find('\0', anchor_fields_size);
    return end_of_machine != std::string_view::npos && as_text(head).substr(end_of_machine + 1).starts_with("Score-P");
}

bool check_definition_file(const std::string& path, std::uint64_t chunk_size) {
    Walk walk(path, false);
    walk.through_file(chunk_size);
    return walk.records() > 0;
}

}  // namespace muster::formats::otf2
