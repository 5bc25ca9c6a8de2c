#include <muster/formats/array/zarr/metadata.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/io/input_list.hpp>
#include <muster/formats/array/gridded/attributes.hpp>
#include <muster/formats/array/gridded/marks.hpp>
#include <muster/formats/array/zarr/attributes.hpp>
#include <muster/formats/array/zarr/chunk_files.hpp>
#include <muster/formats/array/zarr/marks.hpp>
#include <muster/formats/array/zarr/values.hpp>
#include <muster/formats/array/zarr/zarr.hpp>

#include <filesystem>

namespace muster::formats::zarr {
namespace {

namespace fs = std::filesystem;
using array::Coords;

// Valid Zarr that muster does not read.
struct Unsupported : std::runtime_error {
    explicit Unsupported(const std::string& what, Fault cause = Fault::too_new) : runtime_error(what), fault(cause) {}
    Fault fault;
};

using Keys = std::initializer_list<std::string_view>;

// Those that are not `known`. simdjson would take the first of two keys that are alike, and Python the last.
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

Coords chunk_shape_of(Json extension, const StoredArray& array) {
    Coords shape = coords_of(extension["configuration"]["chunk_shape"]);
    if (shape.size() != array.shape.size() || !array::fits(shape, array.stored.type.size) ||
        array::volume(shape) == 0) {
        malformed("a chunk cannot have the shape {}", array::to_text(shape));
    }
    return shape;
}

// Those after the first, which must be `first`.
std::vector<Codec> byte_codecs(const std::vector<Json>& list, std::string_view first) {
    if (list.empty()) {
        malformed("a list of codecs is empty");
    }
    if (name_of(list.front()) != first) {
        throw Unsupported(fmt::format("the codec '{}'", name_of(list.front())));
    }
    allow_settings(list.front(), {"endian"});
    if (const std::string_view order = setting(list.front(), "endian", "big"); order != "big" && order != "little") {
        malformed("there is no byte order '{}'", order);
    }
    std::vector<Codec> codecs;
    for (const Json codec : std::span(list).subspan(1)) {
        const std::string_view name = name_of(codec);
        const auto* const known = std::ranges::find(codec_names, name);
        if (known == codec_names.end()) {
            throw Unsupported(fmt::format("the codec '{}'", name));
        }
        allow_settings(codec, {"level", "checksum", "cname", "clevel", "shuffle", "typesize", "blocksize"});
        codecs.push_back(static_cast<Codec>(known - codec_names.begin()));
    }
    return codecs;
}

void read_sharding(Json codec, StoredArray& array) {
    allow_settings(codec, {"chunk_shape", "codecs", "index_codecs", "index_location"});
    const std::vector<Json> index = items_of(codec["configuration"]["index_codecs"]);
    const Sharding& sharding =
        array.sharding.emplace(Sharding{.shape = array.chunk,
                                        .index_codecs = byte_codecs(index, "bytes"),
                                        .index_is_first = setting(codec, "index_location", "end") == "start"});
    if (setting(index.front(), "endian", "little") != "little" ||
        std::ranges::count(sharding.index_codecs, Codec::crc32c) != std::ssize(sharding.index_codecs)) {
        throw Unsupported("shard indexes that are big-endian or compressed");
    }
    array.chunk = chunk_shape_of(codec, array);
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
    array.chunk = chunk_shape_of(node["chunk_grid"], array);
    std::vector<Json> codecs = items_of(node["codecs"]);
    if (codecs.size() == 1 && name_of(codecs.front()) == "sharding_indexed") {
        read_sharding(codecs.front(), array);
        codecs = items_of(codecs.front()["configuration"]["codecs"]);
    }
    array.codecs = byte_codecs(codecs, array.stored.type.kind == array::Kind::string ? "vlen-utf8" : "bytes");
    array.stored.big_endian = setting(codecs.front(), "endian", "little") == "big";
    if (array::volume(array.chunk) > largest_chunk / static_cast<std::int64_t>(array.stored.type.size)) {
        throw Unsupported("chunks of over 2 GiB", Fault::limit);
    }
}

void read_axis_names(Json node, StoredArray& array) {
    if (Json names; node["dimension_names"].get(names) == simdjson::SUCCESS && !names.is_null()) {
        array.axis_texts.emplace();
        for (const Json name : simdjson::dom::array(names)) {
            const std::string_view text = name.is_null() ? "" : std::string_view(name);
            array.axis_names.emplace_back(held_token(text) ? "" : text);
            array.axis_texts->push_back(json_text(name));
        }
    }
}

StoredArray read_array(Json node) {
    const std::optional<array::ElementType> type = read_type(node["data_type"]);
    if (!type) {
        throw Unsupported(fmt::format("the data type '{}'", name_of(node["data_type"])));
    }
    allow_settings(node["data_type"], {"length_bytes"});
    StoredArray array{.stored = {.type = *type}, .shape = coords_of(node["shape"])};
    if (!array::fits(array.shape, type->size)) {
        throw Unsupported("an array of the shape " + array::to_text(array.shape), Fault::limit);
    }
    read_layout(node, array);
    const std::optional<Bytes> fill = read_fill(node["fill_value"], *type);
    if (!fill) {
        malformed("the fill value is no {}", type->name());
    }
    array.fill = *fill;
    read_axis_names(node, array);
    return array;
}

bool is_node(const fs::path& folder) { return status_of(folder / metadata_name).type == FileStatus::Type::regular; }

std::vector<std::string> entries_of(const fs::path& folder) {
    std::vector<std::string> names;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
        names.push_back(entry->path().filename());
    }
    if (error) {
        throw_system_error(folder.native(), "list", error.value());
    }
    std::ranges::sort(names, naturally_before);
    return names;
}

std::string title_of(const std::string& path) { return path.empty() ? "the root" : fmt::format("'{}'", path); }

// The model tells a group's attributes by the slashes in their names, and an output puts its own name in an empty one.
bool has_place(Json group, const std::string& path, const std::string& name) {
    if (path.empty() && (name == "filename" || name == "file_name")) {
        const std::string value = json_text(group["attributes"][name].value());
        return value != R"("")" && value != R"([""])";
    }
    return name.find('/') == std::string::npos && (path.empty() || (!name.empty() && name != marks::group));
}

class Walker {
public:
    explicit Walker(const Context& context) : context_(&context) {}

    void visit(const fs::path& folder, const std::string& path) {
        const FileIdentity identity = status_of(folder).identity;
        if (!seen_.emplace(identity.device, identity.inode).second) {
            fail(Fault::damaged, "{}: is a link to another part of the store", folder.native());
        }
        InputFile file(folder / metadata_name);
        try {
            const JsonDocument document(as_text(file.head(file.size())));
            const Json node = document.root();
            if (const std::int64_t version = node["zarr_format"]; version != 3) {
                throw Unsupported(fmt::format("Zarr {}", version), version > 3 ? Fault::too_new : Fault::wrong_format);
            }
            if (const std::string_view type(node["node_type"]); type == "group") {
                add_group(node, folder, path);
            } else if (type == "array") {
                add_array(node, folder, path);
            } else {
                throw Unsupported(fmt::format("a node of the type '{}'", type));
            }
        } catch (const Unsupported& what) {
            const bool is_new = what.fault == Fault::too_new;
            throw Error(
                what.fault,
                fmt::format("{}: {}muster does not read {}", file.name(), is_new ? "too new: " : "", what.what()),
                "zarr-python can write it again with its default settings");
        } catch (const Malformed& cause) {
            fail(Fault::damaged, "{}: damaged: {}", file.name(), cause.what());
        } catch (const simdjson::simdjson_error& cause) {
            fail(Fault::damaged, "{}: is not the metadata of Zarr 3: {}", file.name(), cause.what());
        }
    }

    StoreMetadata store;

private:
    // An extension may describe the chunks, which an output lays out anew; so even one that can be ignored is not
    // copied.
    void account_for_extensions(Json node, const std::string& path, Keys known) {
        for (const auto& [key, value] : other_members(node, known)) {
            if (bool is_needed = true; value["must_understand"].get(is_needed) != simdjson::SUCCESS || is_needed) {
                throw Unsupported(fmt::format("the extension '{}'", key));
            }
            store.account.omit(fmt::format("the extension '{}' of {} is left out", key, title_of(path)));
        }
    }

    static std::vector<array::Attribute> attributes_of(Json node, const Owner& owner,
                                                       const std::function<bool(const std::string&)>& has_place) {
        Json object;
        const bool has_any = node["attributes"].get(object) == simdjson::SUCCESS && !object.is_null();
        return has_any ? read_attributes(object, owner, has_place) : std::vector<array::Attribute>();
    }

    void add_array(Json node, const fs::path& folder, const std::string& path) {
        account_for_extensions(
            node, path,
            {"zarr_format", "node_type", "attributes", "shape", "data_type", "chunk_grid", "chunk_key_encoding",
             "fill_value", "codecs", "storage_transformers", "dimension_names"});
        StoredArray& array = store.arrays.emplace_back(read_array(node));
        array.folder = folder;
        array.node = path;
        array.path = path.empty() ? fs::weakly_canonical(folder).stem().native() : path;
        if (array.axis_texts && array.axis_texts->size() != array.shape.size()) {
            store.account.omit(fmt::format("the dimension_names of '{}' do not fit its shape", array.path));
            array.axis_texts->resize(array.shape.size(), "null");
        }
        array.axis_names.resize(array.shape.size());
        array.attributes = attributes_of(node, array.stored.type, [](const std::string&) { return true; });
        if (const std::optional<array::Attribute> mark = gridded::take_attribute(array.attributes, written_mark)) {
            const std::string_view text = array::text_of(mark->elements);
            array.written =
                WrittenFiles::parse(text, array.shape, array.file_shape(), fill_text(array.stored.type, array.fill));
            if (!text.starts_with("shape=")) {
                store.account.omit(fmt::format("the attribute '{}' is muster's own, and is left out", written_mark));
            }
        }
        account_for_files(array, store.account);
    }

    void add_group(Json node, const fs::path& folder, const std::string& path) {
        account_for_extensions(node, path, {"zarr_format", "node_type", "attributes", "consolidated_metadata"});
        if (!path.empty()) {
            store.groups.insert(path);
        }
        const std::size_t nodes = seen_.size();
        const std::ptrdiff_t place = std::ssize(store.attributes);
        for (const std::string& name : entries_of(folder)) {
            const bool is_folder = status_of(folder / name).type == FileStatus::Type::directory;
            if (is_folder && is_node(folder / name)) {
                visit(folder / name, gridded::path_in(path, name));
            } else if (is_folder && !name.starts_with('.')) {
                context_->omit(fmt::format("{}: has no {}; left out", (folder / name).native(), metadata_name));
            } else if (name != metadata_name) {
                omit_stray(gridded::path_in(path, name), store.account);
            }
        }
        check_members(node, folder);
        std::vector<array::Attribute> attributes =
            attributes_of(node, std::nullopt, [&](const std::string& name) { return has_place(node, path, name); });
        if (!path.empty() && attributes.empty() && nodes == seen_.size()) {
            attributes.push_back(array::Attribute::text(std::string(marks::group), ""));
        }
        for (array::Attribute& attribute : attributes) {
            attribute.name = gridded::path_in(path, attribute.name);
        }
        store.attributes.insert(store.attributes.begin() + place, attributes.begin(), attributes.end());
    }

    // Consolidated metadata is a copy that may be out of date, so it only serves to show a lost node.
    void check_members(Json group, const fs::path& folder) const {
        simdjson::dom::object members;
        if (group["consolidated_metadata"]["metadata"].get(members) != simdjson::SUCCESS) {
            return;
        }
        for (const simdjson::dom::key_value_pair member : members) {
            const fs::path inner(member.key);
            const bool is_within = inner.is_relative() && std::ranges::count(inner, "..") == 0;
            if (is_within && is_node(folder / inner)) {
                continue;
            }
            const std::string message = fmt::format("{}: lists '{}', which is not there", folder.native(), member.key);
            if (is_within && member.value["attributes"][written_mark].error() == simdjson::SUCCESS) {
                context_->salvage_or_throw(
                    {Fault::damaged, message,
                     "--salvage reads the rest; if it was deleted on purpose, run zarr.consolidate_metadata"},
                    "left out");
            } else {
                context_->omit(message);
            }
        }
    }

    const Context* context_;
    std::set<std::pair<std::uint64_t, std::uint64_t>> seen_;
};

bool holds_only_chunks(const fs::path& path) {
    return !fs::is_directory(fs::symlink_status(path)) ||
           std::ranges::all_of(entries_of(path), [&](const std::string& name) {
               return name.find_first_not_of("0123456789") == std::string::npos && holds_only_chunks(path / name);
           });
}

}  // namespace

StoreMetadata read_metadata(const Context& context, const std::string& folder) {
    Walker walker(context);
    walker.visit(folder, "");
    return std::move(walker.store);
}

bool recognise(ByteView head) {
    const std::string_view text = as_text(head);
    // zarr-python puts a group's attributes first, and they can be longer than the head.
    const bool has_attributes_first = text.substr(std::min(text.find('"'), text.size())).starts_with(R"("attributes")");
    return text.starts_with('{') && (has_attributes_first || text.find(R"("zarr_format")") != std::string_view::npos ||
                                     text.find(R"("chunk_grid")") != std::string_view::npos);
}

// An empty folder passes too: nothing is lost with it.
bool is_store(const std::string& path) {
    const fs::path folder(path);
    return std::ranges::all_of(entries_of(folder), [&](const std::string& name) {
        const bool is_chunks =
            (name == "c" && holds_only_chunks(folder / name)) ||
            (name.starts_with("c.") && name.find_first_not_of(".0123456789", 1) == std::string::npos);
        return is_node(folder) && (name == metadata_name || is_chunks ||
                                   (fs::is_directory(fs::symlink_status(folder / name)) && is_store(folder / name)));
    });
}

}  // namespace muster::formats::zarr
