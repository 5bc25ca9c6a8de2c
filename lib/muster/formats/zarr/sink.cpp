#include <muster/formats/zarr/zarr.hpp>

#include <muster/array/grid.hpp>
#include <muster/base/escape.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/interruption.hpp>
#include <muster/base/parse.hpp>
#include <muster/formats/fixed/attributes.hpp>
#include <muster/formats/fixed/sink.hpp>
#include <muster/formats/zarr/codecs.hpp>
#include <muster/formats/zarr/values.hpp>

#include <fcntl.h>
#include <fmt/format.h>

#include <climits>
#include <filesystem>

namespace muster::formats::zarr {
namespace {

using array::Box;
using array::Coords;
using array::Kind;
using fixed::Array;

// zarr-python takes a backslash for a slash.
bool allows_name(std::string_view name) {
    return name.size() <= NAME_MAX && name.find_first_not_of('.') != std::string_view::npos &&
           !name.starts_with("__") && lower_case(name) != metadata_name &&
           name.find_first_of("\\\n") == std::string_view::npos && printable(name) == name;
}

// Chunks come in C order, so with shards that are runs of that order, few are unfinished at a time.
Coords shard_of(const Array& array) {
    constexpr std::int64_t most_chunks = 1024;
    constexpr std::int64_t largest = std::int64_t{1} << 28U;
    Coords grid = array.shape;
    std::ranges::transform(grid, array.chunk, grid.begin(), array::divide_up);
    const auto chunk_size = static_cast<std::int64_t>(array::volume(array.chunk) * array.type.size);
    Coords shard = array::slab_shape(grid, std::min(most_chunks, largest / chunk_size));
    std::ranges::transform(shard, array.chunk, shard.begin(), std::multiplies());
    return shard;
}

std::size_t shuffle_size(const Array& array) { return array.type.is_text() ? 1 : array.type.size; }

void write_numbers(JsonWriter& json, const Coords& numbers) {
    json.begin_array();
    for (const std::int64_t number : numbers) {
        json.number(number);
    }
    json.end_array();
}

JsonWriter& begin_named(JsonWriter& json, std::string_view name) {
    return json.begin_object().key("name").string(name).key("configuration").begin_object();
}

void end_named(JsonWriter& json) { json.end_object().end_object(); }

class ZarrStore final : public fixed::Store {
public:
    ZarrStore(const Context& context, const OutputFile& output)
        : context_(&context), root_(output.temporary()), name_(output.name()) {
        if (root_.empty() || output.is_seekable()) {
            fail(Fault::usage, "{}: a Zarr store is a folder, and needs an output of several files", name_);
        }
    }

    [[nodiscard]] fixed::Rules rules() const override {
        return {.title = "Zarr", .holds = holds, .allows_name = allows_name, .allows_axis_name = is_utf8};
    }

    void define(const fixed::Plan& plan) override {
        plan_ = &plan;
        std::map<std::string, std::string> nodes;
        for (const auto& [path, attributes] : plan.groups) {
            if (!path.empty()) {
                nodes[path] = group_metadata(path, nullptr);
            }
        }
        for (const Array& array : plan.arrays) {
            shards_.push_back(shard_of(array));
            nodes[array.path] = array_metadata(array, shards_.back());
        }
        add_node("", group_metadata("", &nodes));
        for (const auto& [path, metadata] : nodes) {
            add_node(path, metadata);
        }
        lost_.report(*context_, rules().title);
    }

    [[nodiscard]] ByteView padding(std::size_t array) const override { return plan_->arrays[array].fill; }

    [[nodiscard]] Bytes encode(std::size_t number, ByteView cells) const override {
        const Array& array = plan_->arrays[number];
        const int level = context_->level;
        if (array.type.kind != Kind::string) {
            return level > 0 ? encode_blosc(cells, shuffle_size(array), level) : Bytes(cells);
        }
        for (std::size_t at = 0; at < cells.size(); at += array.type.size) {
            if (!is_utf8(as_text(cells.subspan(at, array.type.size)))) {
                throw Error(Fault::limit,
                            fmt::format("{}: Zarr cannot hold '{}': a string is not UTF-8", name_, array.path),
                            "--exclude leaves it out; HDF5 holds it");
            }
        }
        const Bytes strings = encode_strings(cells, array.type.size);
        return level > 0 ? encode_zstd(strings, level) : strings;
    }

    void write(std::size_t number, const Box& box, ByteView encoded) override {
        const Array& array = plan_->arrays[number];
        if (array.shape.empty()) {
            write_file(array.path + "/c", encoded);
            return;
        }
        Box shard{.origin = box.origin, .shape = shards_[number]};
        std::string key = array.path + "/c";
        for (std::size_t axis = 0; axis < shard.axes(); ++axis) {
            key += fmt::format("/{}", box.origin[axis] / shard.shape[axis]);
            shard.origin[axis] -= box.origin[axis] % shard.shape[axis];
        }
        const auto [found, is_new] = unfinished_.try_emplace(key);
        Shard& state = found->second;
        if (is_new) {
            state.index.resize(array::cell_count(shard.shape, array.chunk) * index_entry_size);
            std::ranges::fill(state.index, static_cast<std::uint8_t>(absent_chunk));
            state.chunks_left = array::cell_count(intersection(shard, Box::whole(array.shape)).shape, array.chunk);
            make_folder(fixed::group_of(key));
        }
        std::uint8_t* entry = &state.index[array::cell_position(shard, array.chunk, box.origin) * index_entry_size];
        store<std::uint64_t>(entry, state.size);
        store<std::uint64_t>(entry + sizeof(std::uint64_t), encoded.size());
        open_shard(key).write(encoded);
        state.size += encoded.size();
        if (--state.chunks_left == 0) {
            append_crc32c(state.index);
            open_shard(key).write(state.index);
            close_shard();
            unfinished_.erase(found);
        }
    }

    void finish() override {}

private:
    struct Shard {
        Bytes index;
        std::uint64_t size = 0;
        std::int64_t chunks_left = 0;
    };

    void put_attributes(JsonWriter& json, const std::string& path, const std::vector<array::Attribute>& attributes,
                        const std::optional<array::ElementType>& type) {
        for (const std::string& name : write_attributes(json.key("attributes"), attributes, type)) {
            lost_.add(path, name);
        }
    }

    // The root repeats every node's metadata, so that a reader needs one request.
    std::string group_metadata(const std::string& path, const std::map<std::string, std::string>* nodes) {
        std::string text;
        JsonWriter json(text);
        json.begin_object().key("zarr_format").number(3).key("node_type").string("group");
        put_attributes(json, path, plan_->groups.at(path), std::nullopt);
        if (nodes != nullptr) {
            json.key("consolidated_metadata").begin_object().key("kind").string("inline");
            json.key("must_understand").boolean(false).key("metadata").begin_object();
            for (const auto& [name, metadata] : *nodes) {
                json.key(name).raw(metadata);
            }
            json.end_object().end_object();
        }
        json.end_object();
        return text;
    }

    void put_chunk_codecs(JsonWriter& json, const Array& array) const {
        constexpr int highest_blosc_level = 9;
        const bool is_string = array.type.kind == Kind::string;
        json.key("codecs").begin_array();
        end_named(is_string ? begin_named(json, "vlen-utf8")
                            : begin_named(json, "bytes").key("endian").string("little"));
        if (context_->level > 0 && is_string) {
            end_named(begin_named(json, "zstd").key("level").number(context_->level).key("checksum").boolean(false));
        } else if (context_->level > 0) {
            begin_named(json, "blosc").key("cname").string("zstd");
            json.key("clevel").number(std::min(context_->level, highest_blosc_level)).key("shuffle").string("shuffle");
            end_named(json.key("typesize").number(shuffle_size(array)).key("blocksize").number(0));
        }
        json.end_array();
    }

    std::string array_metadata(const Array& array, const Coords& shard) {
        std::string text;
        JsonWriter json(text);
        json.begin_object().key("zarr_format").number(3).key("node_type").string("array");
        write_numbers(json.key("shape"), array.shape);
        write_type(json.key("data_type"), array.type);
        write_numbers(begin_named(json.key("chunk_grid"), "regular").key("chunk_shape"), shard);
        end_named(json);
        end_named(begin_named(json.key("chunk_key_encoding"), "default").key("separator").string("/"));
        const array::Attribute* stated = fixed::find_attribute(array.attributes, fixed::fill_attribute);
        const bool is_stated = array.fill.empty() && stated != nullptr;
        write_fill(json.key("fill_value"), array.type,
                   is_stated ? fixed::element_of(*stated, array.type).value_or(Bytes()) : array.fill);
        if (array.shape.empty()) {
            put_chunk_codecs(json, array);
        } else {
            write_numbers(begin_named(json.key("codecs").begin_array(), "sharding_indexed").key("chunk_shape"),
                          array.chunk);
            put_chunk_codecs(json, array);
            json.key("index_codecs").raw(R"([{"name":"bytes","configuration":{"endian":"little"}},{"name":"crc32c"}])");
            end_named(json.key("index_location").string("end"));
            json.end_array();
        }
        json.key("dimension_names").begin_array();
        for (const fixed::Axis& axis : array.axes) {
            json.string(axis.name);
        }
        json.end_array();
        put_attributes(json, array.path, array.attributes, array.type);
        json.end_object();
        return text;
    }

    void make_folder(const std::string& key) const {
        // This would make the temporary anew behind a signal handler.
        const Uninterrupted until_created;
        std::error_code error;
        std::filesystem::create_directories(root_ / key, error);
        if (error) {
            throw_system_error(name_, "create " + key, error.value());
        }
    }

    // Exclusive, so that a file system that ignores case cannot mix two arrays.
    void write_file(const std::string& key, ByteView bytes) const {
        Descriptor file = Descriptor::open(root_ / key, O_WRONLY | O_CREAT | O_EXCL, fixed::path_in(name_, key));
        file.write(bytes);
        file.close();
    }

    void add_node(const std::string& path, const std::string& metadata) const {
        make_folder(path);
        write_file(fixed::path_in(path, std::string(metadata_name)), as_bytes(metadata));
    }

    const Descriptor& open_shard(const std::string& key) {
        if (key != open_key_) {
            close_shard();
            open_ = Descriptor::open(root_ / key, O_WRONLY | O_CREAT | O_APPEND, fixed::path_in(name_, key));
            open_key_ = key;
        }
        return open_;
    }

    void close_shard() {
        if (!std::exchange(open_key_, {}).empty()) {
            open_.close();
        }
    }

    const Context* context_;
    std::filesystem::path root_;
    std::string name_;
    const fixed::Plan* plan_ = nullptr;
    std::vector<Coords> shards_;
    std::map<std::string, Shard> unfinished_;
    Descriptor open_;
    std::string open_key_;
    fixed::LostAttributes lost_;
};

}  // namespace

std::unique_ptr<array::Sink> create(const Context& context, OutputFile& output) {
    return fixed::create_sink(output, std::make_unique<ZarrStore>(context, output));
}

}  // namespace muster::formats::zarr
