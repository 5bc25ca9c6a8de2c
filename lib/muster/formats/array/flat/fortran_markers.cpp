#include <muster/formats/array/flat/fortran_markers.hpp>

#include <muster/base/fail.hpp>

namespace muster::formats::fortran {
namespace {

class Walk {
public:
    Walk(InputFile& file, std::uint64_t start, std::size_t marker_size, bool big_endian)
        : file_(&file), marker_size_(marker_size), offset_(start) {
        list.big_endian = big_endian;
        try {
            while (offset_ < file.size()) {
                list.records.push_back(next_record());
            }
        } catch (const Error& error) {
            if (!error.is_loss()) {
                throw;
            }
            list.fault = error;
        }
    }

    [[nodiscard]] std::uint64_t reach() const { return offset_; }

    RecordList list;

private:
    [[nodiscard]] std::int64_t marker_at(std::uint64_t offset) const {
        std::array<std::uint8_t, sizeof(std::int64_t)> bytes{};
        const ByteSpan marker(bytes.data(), marker_size_);
        if (file_->read_some(offset, marker) < marker_size_) {
            fail(Fault::truncated, "{}: truncated at byte {}, in record {}", file_->name(), file_->size(),
                 list.records.size() + 1);
        }
        if (list.big_endian) {
            std::ranges::reverse(marker);
        }
        return marker_size_ == bytes.size() ? load<std::int64_t>(bytes.data()) : load<std::int32_t>(bytes.data());
    }

    std::vector<Extent> next_record() {
        std::vector<Extent> parts;
        for (bool more = true; more;) {
            const std::int64_t front = marker_at(offset_);
            more = front < 0;
            const std::int64_t length = more ? wrapping_subtract(0, front) : front;
            const Extent part{.offset = offset_ + marker_size_, .size = static_cast<std::uint64_t>(length)};
            if (marker_at(part.offset + std::min(part.size, file_->size())) != (parts.empty() ? length : -length)) {
                fail(Fault::damaged, "{}: damaged at byte {}: the two lengths of record {} differ", file_->name(),
                     offset_, list.records.size() + 1);
            }
            parts.push_back(part);
            offset_ = part.offset + part.size + marker_size_;
        }
        return parts;
    }

    InputFile* file_;
    std::size_t marker_size_;
    std::uint64_t offset_;
};

}  // namespace

RecordList find_records(InputFile& file, std::uint64_t start) {
    const auto held = file.hold();
    std::optional<Walk> best;
    for (const std::size_t marker_size : {sizeof(std::int32_t), sizeof(std::int64_t)}) {
        for (const bool big_endian : {false, true}) {
            Walk walk(file, start, marker_size, big_endian);
            if (!walk.list.fault) {
                return std::move(walk.list);
            }
            if (!best || walk.reach() > best->reach()) {
                best = std::move(walk);
            }
        }
    }
    if (best->reach() == start) {
        throw Error(Fault::damaged, file.name() + ": does not start with a whole Fortran record",
                    "it may be cut short; files of stream or direct access are raw data, for --dtype and --skip");
    }
    return std::move(best->list);
}

}  // namespace muster::formats::fortran
