#include <muster/trace/journal/snapshot.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/io/write_lock.hpp>
#include <muster/trace/attributes.hpp>
#include <muster/trace/slice.hpp>

#include <fcntl.h>

#include <bit>

namespace muster::trace::journal {
namespace {

// Far more than the largest job needs.
constexpr std::uint64_t largest_part = std::uint64_t{1} << 28U;

Header read_header(const Descriptor& file) {
    std::array<std::uint8_t, sizeof(Header)> bytes{};
    static_cast<void>(file.read_at(0, bytes));
    return load<Header>(bytes.data());
}

Bytes read_part(const Descriptor& file, std::uint64_t offset, std::uint64_t size) {
    Bytes bytes(std::min(size, largest_part));
    bytes.resize(file.read_at(offset, bytes));
    return bytes;
}

}  // namespace

std::optional<Snapshot> Snapshot::beside(const std::string& log) {
    Snapshot copy;
    copy.name_ = path_beside(log);
    // Its helper may remove it at any moment. A FIFO of that name must not hold us up.
    const int number = ::open(copy.name_.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    const Descriptor file(number, copy.name_);
    if (number < 0 || file.status().type != FileStatus::Type::regular) {
        return std::nullopt;
    }
    copy.is_running_ = has_write_lock(log);
    Header& header = copy.header_ = read_header(file);
    const std::uint64_t capacity = header.capacity;
    if (header.magic != magic || !std::has_single_bit(capacity) || capacity > largest_part ||
        file.status().size < Header::size + capacity) {
        return std::nullopt;
    }
    const Bytes ring = read_part(file, Header::size, capacity);
    // The rank writes only over entries that are in the log by now.
    const Header later = read_header(file);
    header.mark_count = later.mark_count;
    header.marks = later.marks;
    if (const Position tail = header.mark().tail; tail < header.head && header.head - tail <= ring.size()) {
        Bytes joined;
        copy.entries_.append(entries_between(ring, tail, header.head, joined));
    }
    copy.sites_ = read_part(file, Header::size + capacity, file.status().size - Header::size - capacity);
    return copy;
}

bool Snapshot::continues(std::uint64_t file_id, std::uint64_t earlier_size, std::uint64_t size) const {
    // When a machine crashes, its disk may have any state of either file.
    return file_id == header_.file_id && log_size() <= size && earlier_size <= log_size() + header_.capacity;
}

Snapshot::Rest Snapshot::decode(const Context& context, Definitions& definitions, const Summary& summary) const {
    const Mark& mark = header_.mark();
    std::optional<Decoder> decoder;
    try {
        if (definitions.names.size() != mark.names || definitions.communicators.size() != mark.communicators ||
            definitions.locations.size() != mark.threads || mark.threads == 0) {
            malformed("its log lacks definitions");
        }
        std::vector<Bytes> sites;
        for (ByteReader reader(sites_); sites.size() < mark.sites;) {
            check_attributes(sites.emplace_back(reader.blob()));
        }
        decoder.emplace(definitions, summary, std::move(sites));
        decoder->decode(entries_, mark.tail, header_.capacity);
        decoder->add_end(header_, is_running_);
    } catch (const Malformed& cause) {
        context.loss(fmt::format("{}: damaged at byte {}: {}; the rank's last calls are lost", name_,
                                 Header::size + mark.tail % header_.capacity, cause.what()));
    }
    if (!decoder) {
        return {};
    }
    std::vector<Segment> segments;
    decoder->take_blocks([&](const Slice& block) { append_segments(segments, block); });
    return {.events = gather(std::move(segments)), .clocks = std::move(decoder->clocks)};
}

}  // namespace muster::trace::journal
