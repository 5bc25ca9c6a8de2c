#include <muster/formats/array/hdf5/filters.hpp>

#include <muster/array/codec/shuffle.hpp>
#include <muster/base/bytes.hpp>
#include <muster/base/fail.hpp>
#include <muster/formats/array/hdf5/sources.hpp>

#include <zlib.h>

#include <array>

namespace muster::formats::hdf5 {
namespace {

using protocol::Filter;

constexpr std::size_t checksum_size = 4;

// Apart from the writers' module, whose libraries take milliseconds to load.
constexpr Module inflate_module{.file = "inflate.so", .package = hdf5_module.package};

void inflate(ByteView raw, ByteSpan to) {
    static Inflate* const succeeds = inflate_module.find<Inflate>("muster_inflate");
    if (!succeeds(raw, to)) {
        malformed("a deflated chunk is damaged");
    }
}

// Fletcher's two sums run over big-endian words of 16 bits, modulo 65535.
class Fletcher {
public:
    // So short that no sum overflows.
    static constexpr std::size_t run_size = std::size_t{1} << 18U;

    // Only the last may have an odd size.
    void add(ByteView bytes) {
        for (std::size_t start = 0; start < bytes.size(); start += run_size) {
            const ByteView run = bytes.subspan(start, std::min(run_size, bytes.size() - start));
            std::uint64_t sum = sum_;
            std::uint64_t sum_of_sums = sum_of_sums_;
            for (std::size_t i = 0; i + 1 < run.size(); i += 2) {
                sum += run[i] * 256U + run[i + 1];
                sum_of_sums += sum;
            }
            if (run.size() % 2 != 0) {
                sum += run.back() * 256U;
                sum_of_sums += sum;
            }
            sum_ = sum % modulus;
            sum_of_sums_ = sum_of_sums % modulus;
        }
    }

    void check(std::uint32_t checksum) const {
        const auto matches = [&](std::uint64_t factor) {
            return (checksum & modulus) * factor % modulus == sum_ &&
                   (checksum >> 16U) * factor % modulus == sum_of_sums_;
        };
        // Before 1.6.3, HDF5 took the words in the machine's order. Swapping their bytes multiplies each sum by 256.
        if (!matches(1) && !matches(256)) {
            throw_wrong();
        }
    }

    // Of the bytes before the checksum.
    static std::uint64_t checked_size(std::uint64_t size) {
        if (size < checksum_size) {
            throw_wrong();
        }
        return size - checksum_size;
    }

private:
    static constexpr std::uint64_t modulus = 65535;

    [[noreturn]] static void throw_wrong() { malformed("a chunk is damaged: its checksum is wrong"); }

    std::uint64_t sum_ = 0;
    std::uint64_t sum_of_sums_ = 0;
};

// The filters that a chunk went through and that are still to be undone.
class AppliedFilters {
public:
    AppliedFilters(const protocol::Filters& filters, std::uint32_t skipped) {
        for (std::size_t i = 0; i < std::min(filters.in_order.size(), list_.size()); ++i) {
            if ((skipped >> i & 1U) == 0) {
                list_[count_++] = filters.in_order[i];
            }
        }
    }

    [[nodiscard]] bool empty() const { return count_ == 0; }
    [[nodiscard]] Filter take_last() { return list_[--count_]; }
    // What they add to a chunk's size, if none of them compresses.
    [[nodiscard]] std::size_t growth() const {
        return checksum_size * std::ranges::count(std::span(list_).first(count_), Filter::fletcher32);
    }

private:
    std::array<Filter, 3> list_{};
    std::size_t count_ = 0;
};

void check_chunk_size(std::uint64_t found, std::uint64_t due) {
    if (found != due) {
        malformed("a chunk has {} bytes, and should have {}", found, due);
    }
}

void for_each_piece(const LongBytes& bytes, const std::function<void(ByteView)>& visit) {
    Bytes piece;
    for (std::uint64_t at = 0; at < bytes.size; at += piece.size()) {
        piece.resize(std::min<std::uint64_t>(bytes.size - at, Fletcher::run_size));
        bytes.read(at, piece);
        visit(piece);
    }
}

void take_checksum(LongBytes& raw) {
    raw.size = Fletcher::checked_size(raw.size);
    Fletcher sums;
    for_each_piece(raw, [&](ByteView piece) { sums.add(piece); });
    std::array<std::uint8_t, checksum_size> checksum{};
    raw.read(raw.size, checksum);
    sums.check(load<std::uint32_t>(checksum.data()));
}

// By zlib, since libdeflate only takes a stream whole.
LongBytes inflated(const Context& context, const LongBytes& raw, std::uint64_t size) {
    z_stream stream{};
    if (inflateInit(&stream) != Z_OK) {
        throw std::bad_alloc();
    }
    const std::unique_ptr<z_stream, decltype(&inflateEnd)> ending(&stream, inflateEnd);
    const auto store = std::make_shared<Store>(context);
    Bytes room(Fletcher::run_size);
    int status = Z_OK;
    for_each_piece(raw, [&](ByteView piece) {
        stream.next_in = piece.data();
        stream.avail_in = static_cast<uInt>(piece.size());
        while (status == Z_OK && stream.avail_in > 0 && store->size() <= size) {
            stream.next_out = room.data();
            stream.avail_out = static_cast<uInt>(room.size());
            status = ::inflate(&stream, Z_NO_FLUSH);
            store->append(ByteView(room).first(room.size() - stream.avail_out));
        }
    });
    if (status != Z_STREAM_END || store->size() != size) {
        malformed("a deflated chunk is damaged");
    }
    return {size, [store](std::uint64_t offset, ByteSpan to) { store->read(offset, to); }};
}

LongBytes unshuffled(LongBytes planes, std::size_t element_size) {
    const std::uint64_t size = planes.size;
    return {size, [planes = std::move(planes), element_size](std::uint64_t offset, ByteSpan to) {
                const std::uint64_t elements = planes.size / element_size;
                const std::uint64_t first = std::min(offset / element_size, elements);
                const std::uint64_t end = std::min((offset + to.size() + element_size - 1) / element_size, elements);
                Bytes gathered((end - first) * element_size);
                for (std::size_t plane = 0; plane < element_size; ++plane) {
                    planes.read(plane * elements + first,
                                ByteSpan(gathered).subspan(plane * (end - first), end - first));
                }
                Bytes cells(gathered.size());
                array::unshuffle(gathered, element_size, cells);
                // The bytes after the last whole element were not moved.
                const std::uint64_t before = std::min<std::uint64_t>(offset - first * element_size, cells.size());
                const std::size_t moved = std::min(cells.size() - before, to.size());
                std::copy_n(cells.data() + before, moved, to.data());
                planes.read(offset + moved, to.subspan(moved));
            }};
}

}  // namespace

void undo_filters(const protocol::Filters& filters, std::uint32_t skipped, ByteView raw, std::size_t element_size,
                  ByteSpan chunk) {
    Bytes held;
    for (AppliedFilters applied(filters, skipped); !applied.empty();) {
        const Filter filter = applied.take_last();
        if (filter == Filter::fletcher32) {
            const ByteView checked = raw.first(Fletcher::checked_size(raw.size()));
            Fletcher sums;
            sums.add(checked);
            sums.check(load<std::uint32_t>(&raw[checked.size()]));
            raw = checked;
            continue;
        }
        const std::size_t size = filter == Filter::shuffle ? raw.size() : chunk.size() + applied.growth();
        // The last step saves a copy.
        const bool is_last = applied.empty() && size == chunk.size();
        Bytes undone(is_last ? 0 : size);
        const ByteSpan to = is_last ? chunk : ByteSpan(undone);
        if (filter == Filter::shuffle) {
            array::unshuffle(raw, element_size, to);
        } else {
            inflate(raw, to);
        }
        if (is_last) {
            return;
        }
        held = std::move(undone);
        raw = held;
    }
    check_chunk_size(raw.size(), chunk.size());
    std::ranges::copy(raw, chunk.begin());
}

ReadAt undo_filters_in_pieces(const Context& context, const protocol::Filters& filters, std::uint32_t skipped,
                              LongBytes raw, std::size_t element_size, std::uint64_t size) {
    for (AppliedFilters applied(filters, skipped); !applied.empty();) {
        switch (applied.take_last()) {
            case Filter::fletcher32:
                take_checksum(raw);
                break;
            case Filter::shuffle:
                raw = unshuffled(std::move(raw), element_size);
                break;
            case Filter::deflate:
                raw = inflated(context, raw, size + applied.growth());
        }
    }
    check_chunk_size(raw.size, size);
    return std::move(raw.read);
}

}  // namespace muster::formats::hdf5
