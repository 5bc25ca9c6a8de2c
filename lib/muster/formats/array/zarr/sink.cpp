#include <muster/formats/array/zarr/zarr.hpp>

#include <muster/array/grid.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/io/interruption.hpp>
#include <muster/base/text/escape.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/array/gridded/attributes.hpp>
#include <muster/formats/array/gridded/axes.hpp>
#include <muster/formats/array/gridded/write/store.hpp>
#include <muster/formats/array/zarr/attributes.hpp>
#include <muster/formats/array/zarr/codecs.hpp>
#include <muster/formats/array/zarr/marks.hpp>
#include <muster/formats/array/zarr/values.hpp>
#include <muster/formats/array/zarr/written_files.hpp>

#include <fcntl.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <climits>
#include <filesystem>

namespace muster::formats::zarr {
namespace {

using array::Attribute;
using array::Box;
using array::Coords;
using array::Kind;
using gridded::Array;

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

// Zarr's `fill_value`, as a whole element.
Bytes take_fill(const Array& array, std::vector<Attribute>& attributes) {
    const Attribute* mark = gridded::find_attribute(attributes, fill_mark);
    const std::unique_ptr<JsonDocument> marked = mark != nullptr ? json_in(*mark) : nullptr;
    if (const std::optional<Bytes> fill = marked ? read_fill(marked->root(), array.type) : std::nullopt) {
        static_cast<void>(gridded::take_attribute(attributes, fill_mark));
        return *fill;
    }
    const Attribute* stated = gridded::find_attribute(attributes, gridded::fill_attribute);
    return array.fill.empty() && stated != nullptr ? gridded::element_of(*stated, array.type).value_or(Bytes())
                                                   : array.fill;
}

// xarray wants every axis named, and one name for one axis, as netCDF does. Zarr does not, so arrays that were read
// from a store that way take no part.
std::vector<Array> with_named_axes(const Context& context, gridded::Plan plan, gridded::Rules rules) {
    std::string step_name;
    for (Array& array : plan.arrays) {
        step_name = array.is_unlimited ? array.axes.front().name : step_name;
        if (gridded::find_attribute(array.attributes, axes_mark) != nullptr) {
            std::ranges::for_each(array.axes, [](gridded::Axis& axis) { axis.name.clear(); });
        }
    }
    rules.allows_axis_name = is_utf8;
    gridded::name_axes(context, plan, rules, step_name);
    return std::move(plan.arrays);
}

// The value of `dimension_names`; empty for none. The mark no longer holds if a selection has dropped an axis.
std::string take_axis_names(const Array& array, const Array& named, std::vector<Attribute>& attributes) {
    const std::optional<Attribute> mark = gridded::take_attribute(attributes, axes_mark);
    std::vector<std::string> names;
    for (std::size_t axis = 0; axis < array.axes.size(); ++axis) {
        const bool is_steps = axis == 0 && !array.steps.empty();
        const std::string& name = (mark || is_steps ? array : named).axes[axis].name;
        names.push_back(name.empty() ? "null" : json_string(name));
    }
    const std::span own = std::span(names).subspan(array.steps.empty() ? 0 : 1);
    if (const std::unique_ptr<JsonDocument> marked = mark ? json_in(*mark) : nullptr) {
        const std::vector<Json> items = items_of(marked->root());
        if (marked->root().is_null() && array.steps.empty()) {
            return "";
        }
        const auto is_name = [](Json item) { return item.is_null() || item.is_string(); };
        if (items.size() == own.size() && std::ranges::all_of(items, is_name)) {
            std::ranges::transform(items, own.begin(), json_text);
        }
    }
    return fmt::format("[{}]", fmt::join(names, ","));
}

// Whether the cells are all `fill`. Like zarr-python, it takes any NaN for any other.
bool is_blank(const array::ElementType& type, ByteView cells, ByteView fill) {
    const auto is_nan = [&](ByteView element) {
        const auto number = element.empty() ? std::nullopt : array::to_number(type, element);
        return number && (std::isnan(number->real()) || std::isnan(number->imag()));
    };
    const bool has_nan = is_nan(fill);
    for (std::size_t at = 0; at < cells.size(); at += type.size) {
        const ByteView cell = cells.subspan(at, type.size);
        if (array::text_of(cell) != array::text_of(fill) && !(has_nan && is_nan(cell))) {
            return false;
        }
        if (at == 0 && std::ranges::equal(cells.subspan(type.size), cells.first(cells.size() - type.size))) {
            break;
        }
    }
    return true;
}

class ZarrStore final : public gridded::Store {
public:
    ZarrStore(const Context& context, const gridded::Site& site)
        : context_(&context), root_(site.temporary), name_(site.name), omissions_(context, name_, "Zarr") {
        if (root_.empty() || (site.output != nullptr && site.output->is_seekable())) {
            fail(Fault::usage, "{}: a Zarr store is a folder, and needs an output of several files", name_);
        }
    }

    [[nodiscard]] gridded::Rules rules() const override {
        return {.title = "Zarr", .holds = holds, .allows_name = allows_name, .has_coordinates = true};
    }

    void define(const gridded::Plan& plan) override {
        plan_ = &plan;
        for (const auto& [path, attributes] : plan.groups) {
            group_attributes_[path] = members_of(path, attributes, std::nullopt);
        }
        const std::vector<Array> named = with_named_axes(*context_, plan, rules());
        for (const Array& array : plan.arrays) {
            std::vector<Attribute> attributes = array.attributes;
            const Coords shard = shard_of(array);
            const Bytes fill = take_fill(array, attributes);
            nodes_.push_back({.shard = shard,
                              .fill = fill,
                              .written = {array.shape, shard, fill_text(array.type, fill)},
                              .axis_names = take_axis_names(array, named[nodes_.size()], attributes),
                              .attributes = members_of(array.path, attributes, array.type)});
        }
        omissions_.report();
    }

    // A string's fill value may be longer than all that the array holds.
    [[nodiscard]] ByteView padding(std::size_t array) const override {
        const Bytes& fill = nodes_[array].fill;
        return fill.size() <= plan_->arrays[array].type.size ? ByteView(fill) : ByteView();
    }

    // After the chunk comes a byte for `write`, which says whether it is blank.
    [[nodiscard]] Bytes encode(std::size_t number, ByteView cells) const override {
        const Array& array = plan_->arrays[number];
        Bytes chunk = compressed(array, cells);
        append_crc32c(chunk);
        put(chunk, is_blank(array.type, cells, nodes_[number].fill));
        return chunk;
    }

    void write(std::size_t number, const Box& box, ByteView encoded) override {
        const Array& array = plan_->arrays[number];
        const bool is_blank = encoded.back() != 0;
        encoded = encoded.first(encoded.size() - 1);
        if (array.shape.empty()) {
            make_folder(array.path);
            write_file(array.path + "/c", encoded);
            end_file(array.path + "/c", number, box, is_blank);
            return;
        }
        Box shard{.origin = box.origin, .shape = nodes_[number].shard};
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
            make_folder(gridded::group_of(key));
        }
        std::uint8_t* entry = &state.index[array::cell_position(shard, array.chunk, box.origin) * index_entry_size];
        store<std::uint64_t>(entry, state.size);
        store<std::uint64_t>(entry + sizeof(std::uint64_t), encoded.size());
        open_shard(key).write(encoded);
        state.size += encoded.size();
        state.is_blank = state.is_blank && is_blank;
        if (--state.chunks_left == 0) {
            append_crc32c(state.index);
            open_shard(key).write(state.index);
            close_shard();
            end_file(key, number, box, state.is_blank);
            unfinished_.erase(found);
        }
    }

    // The metadata comes last, since it tells which shards are blank.
    void finish() override {
        std::map<std::string, std::string> nodes;
        for (const auto& [path, attributes] : plan_->groups) {
            if (!path.empty()) {
                nodes[path] = group_metadata(path, nullptr);
            }
        }
        for (std::size_t i = 0; i < nodes_.size(); ++i) {
            nodes[plan_->arrays[i].path] = array_metadata(plan_->arrays[i], nodes_[i]);
        }
        add_node("", group_metadata("", &nodes));
        for (const auto& [path, metadata] : nodes) {
            add_node(path, metadata);
        }
    }

    void follow(const gridded::Plan& plan, ByteView /*settings*/) override {
        is_follower_ = true;
        define(plan);
    }

    [[nodiscard]] std::vector<Coords> shards() const override {
        std::vector<Coords> shapes;
        std::ranges::transform(nodes_, std::back_inserter(shapes), &Node::shard);
        return shapes;
    }

    // The root's sync does not reach the caches of other machines.
    [[nodiscard]] Bytes hand_over() override {
        if (unsynced_.size() > most_single_syncs) {
            if (::syncfs(Descriptor::open(root_, O_RDONLY, name_).number()) != 0) {
                throw_system_error(name_, "sync", errno);
            }
        } else {
            for (const std::string& key : unsynced_) {
                Descriptor::open(root_ / key, O_RDONLY, gridded::path_in(name_, key)).sync();
            }
        }
        return std::move(blank_files_);
    }

    void take_over(ByteView report) override {
        for (ByteReader reader(report); !reader.at_end();) {
            Node& node = nodes_.at(reader.varint());
            Coords cell = node.shard;
            std::ranges::generate(cell, [&] { return reader.signed_varint(); });
            node.written.add_blank(cell);
        }
    }

private:
    // For more files than this, syncing their whole file system is quicker.
    static constexpr std::size_t most_single_syncs = 256;

    // What Zarr says of an array beyond the plan.
    struct Node {
        Coords shard;
        Bytes fill;
        WrittenFiles written;
        std::string axis_names;
        std::vector<std::string> attributes;
    };

    struct Shard {
        Bytes index;
        std::uint64_t size = 0;
        std::int64_t chunks_left = 0;
        bool is_blank = true;
    };

    // `chunk` is any of the file's.
    void end_file(const std::string& key, std::size_t number, const Box& chunk, bool is_blank) {
        if (is_blank && is_follower_) {
            put_varint(blank_files_, number);
            std::ranges::for_each(chunk.origin, [&](std::int64_t index) { put_signed(blank_files_, index); });
        } else if (is_blank) {
            nodes_[number].written.add_blank(chunk.origin);
        }
        if (is_follower_ && unsynced_.size() <= most_single_syncs) {
            unsynced_.push_back(key);
        }
    }

    [[nodiscard]] Bytes compressed(const Array& array, ByteView cells) const {
        const int level = context_->level;
        if (array.type.kind != Kind::string) {
            return level > 0 ? encode_blosc(cells, shuffle_size(array), level) : encode_plainly(cells);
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

    std::vector<std::string> members_of(const std::string& path, const std::vector<Attribute>& attributes,
                                        const Owner& owner) {
        WrittenAttributes written = write_attributes(attributes, owner);
        for (const std::string& name : written.lost) {
            omissions_.drop_attribute(path, name);
        }
        for (const std::string& name : written.changed) {
            context_->omit(
                fmt::format("Zarr cannot hold the exact value of the attribute '{}'", gridded::path_in(path, name)));
        }
        return std::move(written.members);
    }

    static void put_attributes(JsonWriter& json, const std::vector<std::string>& members) {
        json.key("attributes").raw(fmt::format("{{{}}}", fmt::join(members, ",")));
    }

    // The root repeats every node's metadata, so that a reader needs one request.
    std::string group_metadata(const std::string& path, const std::map<std::string, std::string>* nodes) const {
        std::string text;
        JsonWriter json(text);
        json.begin_object().key("zarr_format").number(3).key("node_type").string("group");
        put_attributes(json, group_attributes_.at(path));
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
        const bool is_string = array.type.kind == Kind::string;
        json.key("codecs").begin_array();
        end_named(is_string ? begin_named(json, "vlen-utf8")
                            : begin_named(json, "bytes").key("endian").string("little"));
        if (context_->level > 0 && is_string) {
            end_named(begin_named(json, "zstd").key("level").number(context_->level).key("checksum").boolean(false));
        } else if (context_->level > 0) {
            begin_named(json, "blosc").key("cname").string("zstd");
            json.key("clevel").number(blosc_level(context_->level)).key("shuffle").string("shuffle");
            end_named(json.key("typesize").number(shuffle_size(array)).key("blocksize").number(0));
        }
        json.raw(R"({"name":"crc32c"})").end_array();
    }

    std::string array_metadata(const Array& array, const Node& node) const {
        std::string text;
        JsonWriter json(text);
        json.begin_object().key("zarr_format").number(3).key("node_type").string("array");
        write_numbers(json.key("shape"), array.shape);
        write_type(json.key("data_type"), array.type);
        write_numbers(begin_named(json.key("chunk_grid"), "regular").key("chunk_shape"), node.shard);
        end_named(json);
        end_named(begin_named(json.key("chunk_key_encoding"), "default").key("separator").string("/"));
        json.key("fill_value").raw(fill_text(array.type, node.fill));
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
        if (!node.axis_names.empty()) {
            json.key("dimension_names").raw(node.axis_names);
        }
        std::vector<std::string> attributes = node.attributes;
        attributes.push_back(json_string(written_mark) + ':' + json_string(node.written.text()));
        put_attributes(json, attributes);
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
        Descriptor file = Descriptor::open(root_ / key, O_WRONLY | O_CREAT | O_EXCL, gridded::path_in(name_, key));
        file.write(bytes);
        file.close();
    }

    void add_node(const std::string& path, const std::string& metadata) const {
        make_folder(path);
        write_file(gridded::path_in(path, std::string(metadata_name)), as_bytes(metadata));
    }

    const Descriptor& open_shard(const std::string& key) {
        if (key != open_key_) {
            close_shard();
            open_ = Descriptor::open(root_ / key, O_WRONLY | O_CREAT | O_APPEND, gridded::path_in(name_, key));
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
    const gridded::Plan* plan_ = nullptr;
    std::vector<Node> nodes_;
    std::map<std::string, std::vector<std::string>> group_attributes_;
    std::map<std::string, Shard> unfinished_;
    Descriptor open_;
    std::string open_key_;
    Omissions omissions_;
    /// Another process writes the metadata and commits the store. The next two are for `hand_over`.
    bool is_follower_ = false;
    Bytes blank_files_;
    std::vector<std::string> unsynced_;
};

}  // namespace

std::unique_ptr<gridded::Store> create(const Context& context, const gridded::Site& site) {
    return std::make_unique<ZarrStore>(context, site);
}

}  // namespace muster::formats::zarr
