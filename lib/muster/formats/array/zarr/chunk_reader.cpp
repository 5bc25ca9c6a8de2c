#include <muster/formats/array/zarr/chunk_reader.hpp>

#include <muster/array/grid.hpp>
#include <muster/array/view.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/io/input_file.hpp>
#include <muster/base/memory/ledger.hpp>
#include <muster/formats/array/zarr/chunk_files.hpp>

namespace muster::formats::zarr {
namespace {

using array::Box;
using array::Coords;

struct Span {
    std::uint64_t offset;
    std::uint64_t size;
};

Span span_in_shard(array::TileCache& indexes, const StoredArray& array, InputFile& file, const Box& shard,
                   const Coords& origin) {
    const Sharding& sharding = *array.sharding;
    const auto chunks = static_cast<std::uint64_t>(array::cell_count(shard.shape, array.chunk));
    const std::size_t checksums = sharding.index_codecs.size() * crc32c_size;
    if (file.size() < checksums || (file.size() - checksums) / index_entry_size < chunks) {
        malformed("the shard is shorter than its index");
    }
    const std::size_t size = chunks * index_entry_size;
    const std::int64_t number = array::cell_position(Box::whole(array.shape), shard.shape, shard.origin);
    const auto read_index = [&](ByteSpan into) {
        Bytes stored(size + checksums);
        file.read(sharding.index_is_first ? 0 : file.size() - stored.size(), stored);
        std::ranges::copy(decode(sharding.index_codecs, std::move(stored), size), into.begin());
    };
    Span span{};
    indexes.read(
        {{&array, number}, Box::whole({static_cast<std::int64_t>(chunks)}), index_entry_size, INT64_MAX, read_index},
        array::View::dense(&span, index_entry_size, {{array::cell_position(shard, array.chunk, origin)}, {1}}));
    return span;
}

// The most bytes that an element takes at any stage of decoding.
std::size_t widest_element(const StoredArray& array) {
    std::size_t size = array.data_type.is_string() ? sizeof(ByteView) : array.type().size;
    for (const Codec& codec : array.codecs) {
        if (codec.kind == Codec::Kind::numbers) {
            size = std::max({size, codec.numbers.encoded.type.size, codec.numbers.decoded.type.size});
        }
    }
    return std::max(size, array.data_type.utf32_size);
}

Bytes strings_in(const StoredArray& array, ByteView texts) {
    const DataType& type = array.data_type;
    if (const std::size_t size = array::volume(array.chunk) * type.utf32_size; texts.size() != size) {
        malformed("a chunk has {} bytes, not {}", texts.size(), size);
    }
    std::optional<Bytes> strings = strings_of_utf32(texts, type.utf32_size, type.stored.big_endian);
    if (!strings) {
        throw Unsupported("texts that are not Unicode", Fault::limit);
    }
    return std::move(*strings);
}

// `cells` are in the order in which the chunk stores them.
void put_in_c_order(const StoredArray& array, ByteSpan cells, std::size_t element_size, ByteSpan into) {
    const array::View target = array::View::dense(into.data(), element_size, Box::whole(array.chunk));
    array::View source = target;
    source.data = cells.data();
    auto stride = static_cast<std::int64_t>(element_size);
    for (const std::int64_t axis : array::reversed(array.axis_order)) {
        source.strides[axis] = std::exchange(stride, stride * array.chunk[axis]);
    }
    copy(source, target);
}

}  // namespace

bool ChunkReader::has_file(const StoredArray& array, const Coords& origin) {
    const Box box = file_box(array, origin);
    const std::string path = path_of(array, box);
    const bool is_there = status_of(path).type != FileStatus::Type::missing;
    if (!is_there && array.written && array.written->must_have(box.origin)) {
        throw lost_file(path);
    }
    if (!is_there && !has_noted_absence_.exchange(true)) {
        context_->note(path +
                       ": is not there; its cells, and those of any other such file, read as the array's fill_value");
    }
    return is_there;
}

std::size_t ChunkReader::chunk_size(const StoredArray& array, std::size_t element_size) const {
    const std::size_t size = array::volume(array.chunk) * element_size;
    if (size > largest_whole(*context_)) {
        throw Error(Fault::limit,
                    fmt::format("{}: a chunk of {} bytes is past the limit of half of --memory", array.folder, size),
                    "raise --memory");
    }
    return size;
}

bool ChunkReader::decode_chunk(const StoredArray& array, const Coords& origin, const std::function<void(Bytes&)>& use) {
    constexpr std::size_t framing = 4096;
    if (!has_file(array, origin)) {
        return false;
    }
    const Box box = file_box(array, origin);
    const std::string path = path_of(array, box);
    const std::size_t size = chunk_size(array, widest_element(array));
    const std::size_t most =
        array.data_type.serialiser() == "bytes" ? size + size / 8 + framing : largest_whole(*context_) / 2;
    InputFile file(path);
    Span span{0, file.size()};
    try {
        span = array.sharding ? span_in_shard(indexes_, array, file, box, origin) : span;
        if (span.offset == absent_chunk && span.size == absent_chunk) {
            return false;
        }
        if (span.size > std::min<std::uint64_t>(file.size(), most) || span.offset > file.size() - span.size) {
            malformed("a chunk cannot have {} bytes at byte {}", span.size, span.offset);
        }
        Bytes bytes(span.size);
        file.read(span.offset, bytes);
        bytes = decode(array.codecs, std::move(bytes), most);
        if (array.data_type.utf32_size > 0) {
            bytes = strings_in(array, bytes);
        }
        use(bytes);
    } catch (const Malformed& cause) {
        fail(Fault::damaged, "{}: damaged or truncated: {}", path, cause.what());
    }
    return true;
}

void ChunkReader::read(const StoredArray& array, const Coords& origin, std::size_t element_size, ByteSpan into) {
    const bool is_there = decode_chunk(array, origin, [&](Bytes& bytes) {
        if (array.data_type.is_string()) {
            Bytes padded(into.size());
            std::ranges::fill(padded, 0);
            std::uint8_t* element = padded.data();
            for (const ByteView text : decode_strings(bytes, array::volume(array.chunk))) {
                if (text.size() > element_size) {
                    malformed("it has changed since it was opened");
                }
                std::ranges::copy(text, std::exchange(element, element + element_size));
            }
            bytes = std::move(padded);
        } else if (bytes.size() != into.size()) {
            malformed("a chunk has {} bytes, not {}", bytes.size(), into.size());
        } else {
            normalise(bytes, array.data_type.stored);
        }
        if (array.data_type.time) {
            array.data_type.time->convert(bytes);
        }
        put_in_c_order(array, bytes, element_size, into);
    });
    if (!is_there) {
        fill(array::View::dense(into.data(), element_size, Box::whole(array.chunk)), array.fill);
    }
}

std::size_t ChunkReader::longest_string(const StoredArray& array, const Coords& origin) {
    std::size_t longest = 0;
    decode_chunk(array, origin, [&](Bytes& bytes) {
        for (const ByteView text : decode_strings(bytes, array::volume(array.chunk))) {
            if (std::ranges::count(text, 0) > 0) {
                throw Unsupported("a string that holds a NUL", Fault::limit);
            }
            longest = std::max(longest, text.size());
        }
    });
    return longest;
}

}  // namespace muster::formats::zarr
