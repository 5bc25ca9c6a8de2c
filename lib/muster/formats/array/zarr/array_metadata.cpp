#include <muster/formats/array/zarr/array_metadata.hpp>

#include <muster/base/fail.hpp>

#include <numeric>
#include <set>

namespace muster::formats::zarr {
namespace {

using array::Coords;

std::string_view name_of(Json extension) {
    return std::string_view(extension.is_string() ? extension : extension["name"].value());
}

// A setting that we do not know may change what the bytes mean.
void allow_settings(Json extension, Keys known) {
    std::vector<simdjson::dom::key_value_pair> others;
    if (extension.is_object()) {
        others = other_members(extension, {"name", "configuration", "must_understand"});
    }
    if (simdjson::dom::object settings;
        others.empty() && extension["configuration"].get(settings) == simdjson::SUCCESS) {
        others = other_members(settings, known);
    }
    if (!others.empty()) {
        throw Unsupported(fmt::format("the setting '{}' of '{}'", others.front().key, name_of(extension)));
    }
}

std::string_view setting(Json extension, const char* key, std::string_view otherwise) {
    std::string_view value;
    return extension["configuration"][key].get(value) == simdjson::SUCCESS ? value : otherwise;
}

Coords coords_of(simdjson::dom::array list) {
    Coords coords;
    for (const Json number : list) {
        coords.push_back(static_cast<std::int64_t>(number));
    }
    return coords;
}

Coords chunk_shape_of(Json list, const StoredArray& array) {
    Coords shape = coords_of(list);
    // An array without cells may have chunks without any.
    for (std::size_t axis = 0; axis < std::min(shape.size(), array.shape.size()); ++axis) {
        shape[axis] = shape[axis] == 0 && array.shape[axis] == 0 ? 1 : shape[axis];
    }
    if (shape.size() != array.shape.size() || !array::fits(shape, array.type().size) || array::volume(shape) == 0) {
        malformed("a chunk cannot have the shape {}", array::to_text(shape));
    }
    return shape;
}

// A codec with its settings. Zarr 2 has them beside its name, and Zarr 3 in an object of their own.
class CodecEntry {
public:
    CodecEntry(Json entry, int version)
        : entry_(entry), is_old_(version == 2), name_(is_old_ ? std::string_view(entry["id"]) : name_of(entry)) {}

    // Zarr 3 has the codecs of Zarr 2 under a prefix.
    [[nodiscard]] std::string_view name() const {
        constexpr std::string_view prefix = "numcodecs.";
        return name_.substr(name_.starts_with(prefix) ? prefix.size() : 0);
    }

    void allow(Keys known) const {
        if (!is_old_) {
            allow_settings(entry_, known);
            return;
        }
        for (const simdjson::dom::key_value_pair member : other_members(entry_, known)) {
            if (member.key != "id") {
                throw Unsupported(fmt::format("the setting '{}' of '{}'", member.key, name_));
            }
        }
    }

    [[nodiscard]] simdjson::simdjson_result<Json> operator[](const char* key) const {
        return is_old_ ? entry_[key] : entry_["configuration"][key];
    }

    [[nodiscard]] std::string_view text(const char* key, std::string_view otherwise) const {
        std::string_view value;
        return (*this)[key].get(value) == simdjson::SUCCESS ? value : otherwise;
    }

    [[noreturn]] void refuse(std::string_view how = "") const {
        throw Unsupported(fmt::format("the codec '{}'{}", name_, how));
    }

private:
    Json entry_;
    bool is_old_;
    std::string_view name_;
};

// Nothing if it is of another kind.
std::optional<Codec> byte_codec(const CodecEntry& entry) {
    // In the order of their kinds.
    constexpr auto names =
        std::to_array<std::string_view>({"zstd", "gzip", "zlib", "blosc", "crc32c", "crc32", "adler32", "shuffle"});
    const auto* const known = std::ranges::find(names, entry.name());
    if (known == names.end()) {
        return std::nullopt;
    }
    Codec codec{.kind = static_cast<Codec::Kind>(known - names.begin())};
    if (codec.kind == Codec::Kind::shuffle) {
        entry.allow({"elementsize"});
        std::int64_t size = 0;
        size = entry["elementsize"].get(size) == simdjson::SUCCESS ? size : 4;
        codec.element_size = std::clamp<std::int64_t>(size, 1, largest_chunk);
    } else if (codec.kind >= Codec::Kind::crc32c) {
        entry.allow({"location"});
        codec.is_checksum_first =
            entry.text("location", codec.kind == Codec::Kind::crc32c ? "end" : "start") == "start";
    } else {
        entry.allow({"level", "checksum", "cname", "clevel", "shuffle", "typesize", "blocksize"});
    }
    return codec;
}

array::StoredType filtered_type(const CodecEntry& entry, const char* key, const array::StoredType& otherwise) {
    const std::string_view name = entry.text(key, "");
    const std::optional<array::StoredType> type = name.empty() ? otherwise : numpy_type(name);
    if (!type || !can_filter(type->type)) {
        entry.refuse(" on numbers of this type");
    }
    return *type;
}

// One that makes other elements of elements of the type `given`. Nothing if reading has nothing to undo.
std::optional<Codec> element_codec(const CodecEntry& entry, const array::StoredType& given) {
    const std::string_view name = entry.name();
    if (name == "bitround") {
        entry.allow({"keepbits"});
        return std::nullopt;
    }
    if (name == "packbits") {
        entry.allow({});
        return Codec{.kind = Codec::Kind::packbits};
    }
    NumberFilter filter{.is_delta = name == "delta", .is_scaled = name == "fixedscaleoffset"};
    if (name == "astype") {
        entry.allow({"encode_dtype", "decode_dtype"});
    } else if (filter.is_scaled) {
        entry.allow({"dtype", "astype", "scale", "offset"});
        filter.scale = entry["scale"];
        filter.offset = entry["offset"];
    } else if (filter.is_delta || name == "quantize") {
        entry.allow({"dtype", "astype", "digits"});
    } else {
        entry.refuse();
    }
    filter.decoded = filtered_type(entry, name == "astype" ? "decode_dtype" : "dtype", given);
    filter.encoded = filtered_type(entry, name == "astype" ? "encode_dtype" : "astype", filter.decoded);
    return Codec{.kind = Codec::Kind::numbers, .numbers = filter};
}

Coords c_order(std::size_t axes) {
    Coords order(axes);
    std::iota(order.begin(), order.end(), 0);
    return order;
}

void transpose(const CodecEntry& entry, StoredArray& array) {
    entry.allow({"order"});
    Coords order = coords_of(entry["order"]);
    if (!std::ranges::is_permutation(order, c_order(array.shape.size()))) {
        malformed("its axes cannot have the order {}", array::to_text(order));
    }
    for (std::int64_t& axis : order) {
        axis = array.axis_order.empty() ? axis : array.axis_order[axis];
    }
    array.axis_order = std::move(order);
}

void add_element_codec(const CodecEntry& entry, StoredArray& array) {
    const bool follows_filter = !array.codecs.empty() && array.codecs.back().kind == Codec::Kind::numbers;
    const array::StoredType given = follows_filter ? array.codecs.back().numbers.encoded : array.data_type.stored;
    const std::optional<Codec> codec = element_codec(entry, given);
    if (!codec) {
        return;
    }
    // Zarr 3 hands these filters arrays and not bytes. What they make of one of another type or order is not laid down.
    const NumberFilter& filter = codec->numbers;
    const bool fits = codec->kind == Codec::Kind::packbits
                          ? given.type.kind == array::Kind::boolean && array.axis_order.empty()
                          : filter.decoded.type == given.type && !filter.decoded.big_endian &&
                                !filter.encoded.big_endian && !(filter.is_delta && !array.axis_order.empty());
    if (!fits) {
        entry.refuse(" in this place");
    }
    array.codecs.push_back(*codec);
}

// Those from arrays to arrays, then one to bytes, then those from bytes to bytes.
void read_codecs(const std::vector<Json>& list, StoredArray& array) {
    bool has_bytes = false;
    for (const Json item : list) {
        const CodecEntry entry(item, 3);
        if (has_bytes) {
            const std::optional<Codec> codec = byte_codec(entry);
            if (!codec) {
                entry.refuse();
            }
            array.codecs.push_back(*codec);
        } else if (entry.name() == array.data_type.serialiser()) {
            entry.allow({"endian"});
            const std::string_view order = entry.text("endian", "little");
            if (order != "big" && order != "little") {
                malformed("there is no byte order '{}'", order);
            }
            (array.codecs.empty() ? array.data_type.stored : array.codecs.back().numbers.encoded).big_endian =
                order == "big";
            has_bytes = true;
        } else if (entry.name() == "transpose" && array.codecs.empty()) {
            transpose(entry, array);
        } else {
            add_element_codec(entry, array);
        }
    }
    if (!has_bytes) {
        malformed("a list of codecs has none that gives bytes");
    }
}

void read_sharding(Json codec, StoredArray& array) {
    allow_settings(codec, {"chunk_shape", "codecs", "index_codecs", "index_location"});
    StoredArray index{.data_type = {.stored = {array::type_of<std::uint64_t>()}}, .shape = array.shape};
    index.shape.push_back(2);
    read_codecs(items_of(codec["configuration"]["index_codecs"]), index);
    if (index.data_type.stored.big_endian || !index.axis_order.empty() ||
        std::ranges::count(index.codecs, Codec::Kind::crc32c, &Codec::kind) != std::ssize(index.codecs)) {
        throw Unsupported("shard indexes that are big-endian, transposed or compressed");
    }
    const Sharding& sharding =
        array.sharding.emplace(Sharding{.shape = array.chunk,
                                        .index_codecs = index.codecs,
                                        .index_is_first = setting(codec, "index_location", "end") == "start"});
    array.chunk = chunk_shape_of(codec["configuration"]["chunk_shape"], array);
    for (std::size_t axis = 0; axis < array.chunk.size(); ++axis) {
        if (sharding.shape[axis] % array.chunk[axis] != 0) {
            malformed("its chunks do not divide its shards");
        }
    }
}

void read_layout(Json node, StoredArray& array) {
    if (const std::string_view grid = name_of(node["chunk_grid"]); grid != "regular") {
        throw Unsupported(fmt::format("the chunk grid '{}'", grid));
    }
    if (simdjson::dom::array list; node["storage_transformers"].get(list) == simdjson::SUCCESS && list.size() > 0) {
        throw Unsupported("storage transformers");
    }
    const Json keys = node["chunk_key_encoding"];
    array.has_old_keys = name_of(keys) == "v2";
    const std::string_view separator = setting(keys, "separator", array.has_old_keys ? "." : "/");
    if ((!array.has_old_keys && name_of(keys) != "default") || (separator != "." && separator != "/")) {
        throw Unsupported("the chunk key encoding " + json_text(keys));
    }
    allow_settings(keys, {"separator"});
    allow_settings(node["chunk_grid"], {"chunk_shape"});
    array.separator = separator.front();
    array.chunk = chunk_shape_of(node["chunk_grid"]["configuration"]["chunk_shape"], array);
    std::vector<Json> codecs = items_of(node["codecs"]);
    if (codecs.size() == 1 && name_of(codecs.front()) == "sharding_indexed") {
        read_sharding(codecs.front(), array);
        codecs = items_of(codecs.front()["configuration"]["codecs"]);
    }
    read_codecs(codecs, array);
}

StoredArray with_type_and_shape(const DataType& type, Json node) {
    StoredArray array{.data_type = type, .shape = coords_of(node["shape"])};
    if (!array::fits(array.shape, array.type().size)) {
        throw Unsupported("an array of the shape " + array::to_text(array.shape), Fault::limit);
    }
    return array;
}

void check_chunk_size(const StoredArray& array) {
    const std::size_t size = std::max(array.type().size, array.data_type.utf32_size);
    if (array::volume(array.chunk) > largest_chunk / static_cast<std::int64_t>(size)) {
        throw Unsupported("chunks of over 2 GiB", Fault::limit);
    }
}

// Its filters, and then its compressor.
std::vector<CodecEntry> zarr2_codecs(Json node) {
    std::vector<CodecEntry> entries;
    for (const char* key : {"filters", "compressor"}) {
        if (Json value; node[key].get(value) == simdjson::SUCCESS && !value.is_null()) {
            for (const Json item : items_of(value)) {
                entries.emplace_back(item, 2);
            }
        }
    }
    return entries;
}

}  // namespace

std::vector<simdjson::dom::key_value_pair> other_members(simdjson::dom::object object, Keys known) {
    std::vector<simdjson::dom::key_value_pair> others;
    std::set<std::string_view> seen;
    for (const simdjson::dom::key_value_pair member : object) {
        if (!seen.insert(member.key).second) {
            malformed("'{}' is given twice", member.key);
        }
        if (std::ranges::count(known, member.key) == 0) {
            others.push_back(member);
        }
    }
    return others;
}

StoredArray read_array(Json node) {
    StoredArray array = with_type_and_shape(DataType::of(node["data_type"]), node);
    allow_settings(node["data_type"], {"length_bytes", "unit", "scale_factor"});
    read_layout(node, array);
    check_chunk_size(array);
    array.fill = array.data_type.fill_of(node["fill_value"]);
    return array;
}

StoredArray read_zarr2_array(Json node) {
    const std::vector<CodecEntry> entries = zarr2_codecs(node);
    StoredArray array =
        with_type_and_shape(DataType::of_dtype(node["dtype"], entries.empty() ? "" : entries.front().name()), node);
    array.version = 2;
    array.has_old_keys = true;
    std::string_view separator;
    separator = node["dimension_separator"].get(separator) == simdjson::SUCCESS ? separator : ".";
    const std::string_view order = node["order"];
    if ((separator != "." && separator != "/") || (order != "C" && order != "F")) {
        malformed("it cannot have the separator '{}' and the order '{}'", separator, order);
    }
    array.separator = separator.front();
    array.axis_order = order == "F" ? array::reversed(c_order(array.shape.size())) : Coords();
    array.chunk = chunk_shape_of(node["chunks"], array);
    check_chunk_size(array);
    for (const CodecEntry& entry : std::span(entries).subspan(array.data_type.serialiser() == "bytes" ? 0 : 1)) {
        std::optional<Codec> codec = byte_codec(entry);
        codec = codec ? codec : element_codec(entry, array.data_type.stored);
        if (codec) {
            array.codecs.push_back(*codec);
        }
    }
    if (const Json fill = node["fill_value"]; !fill.is_null()) {
        array.fill = array.data_type.fill_of(fill);
    }
    return array;
}

}  // namespace muster::formats::zarr
