#include <muster/formats/zarr/metadata.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/input_list.hpp>
#include <muster/formats/fixed/plan.hpp>
#include <muster/formats/zarr/values.hpp>
#include <muster/formats/zarr/zarr.hpp>

#include <filesystem>

namespace muster::formats::zarr {
namespace {

namespace fs = std::filesystem;
using array::Coords;

constexpr std::int64_t largest_chunk = std::int64_t{1} << 31U;

// Valid Zarr that muster does not read.
struct Unsupported : std::runtime_error {
    using std::runtime_error::runtime_error;
};

std::string_view name_of(Json extension) {
    return std::string_view(extension.is_string() ? extension : extension["name"].value());
}

std::string_view setting(Json extension, const char* key, std::string_view otherwise) {
    std::string_view value;
    return extension["configuration"][key].get(value) == simdjson::SUCCESS ? value : otherwise;
}

std::vector<Json> items_of(simdjson::dom::array list) {
    std::vector<Json> items;
    for (const Json item : list) {
        items.push_back(item);
    }
    return items;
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
    std::vector<Codec> codecs;
    for (const Json codec : std::span(list).subspan(1)) {
        const std::string_view name = name_of(codec);
        if (name == "blosc" &&
            (setting(codec, "cname", "") != "zstd" || setting(codec, "shuffle", "") == "bitshuffle")) {
            throw Unsupported(fmt::format("the codec 'blosc' with {} and {}", setting(codec, "cname", "?"),
                                          setting(codec, "shuffle", "?")));
        }
        if (name != "blosc" && name != "zstd" && name != "crc32c") {
            throw Unsupported(fmt::format("the codec '{}'", name));
        }
        codecs.push_back(name == "blosc" ? Codec::blosc : (name == "zstd" ? Codec::zstd : Codec::crc32c));
    }
    return codecs;
}

void read_sharding(Json codec, StoredArray& array) {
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
        throw Unsupported("the chunk key encoding " + simdjson::minify(keys));
    }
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
        throw Unsupported("chunks of over 2 GiB");
    }
}

std::vector<array::Attribute> attributes_of(Json node, const std::optional<array::ElementType>& owner) {
    simdjson::dom::object object;
    return node["attributes"].get(object) == simdjson::SUCCESS ? read_attributes(object, owner)
                                                               : std::vector<array::Attribute>();
}

StoredArray read_array(Json node) {
    const std::optional<array::ElementType> type = read_type(node["data_type"]);
    if (!type) {
        throw Unsupported(fmt::format("the data type '{}'", name_of(node["data_type"])));
    }
    StoredArray array{.stored = {.type = *type}, .shape = coords_of(node["shape"])};
    if (!array::fits(array.shape, type->size)) {
        throw Unsupported("an array of the shape " + array::to_text(array.shape));
    }
    read_layout(node, array);
    array.fill = read_fill(node["fill_value"], *type);
    if (simdjson::dom::array names; node["dimension_names"].get(names) == simdjson::SUCCESS) {
        for (const Json name : names) {
            array.axis_names.emplace_back(name.is_null() ? "" : std::string_view(name));
        }
    }
    array.axis_names.resize(array.shape.size());
    array.attributes = attributes_of(node, type);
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

class Walker {
public:
    explicit Walker(const Context& context) : context_(&context) {}

    void visit(const fs::path& folder, const std::string& path) {
        const FileIdentity identity = status_of(folder).identity;
        if (!seen_.emplace(identity.device, identity.inode).second) {
            fail(Fault::damaged, "{}: is a link to another part of the store", folder.native());
        }
        if (!read_node(folder, path)) {
            return;
        }
        for (const std::string& name : entries_of(folder)) {
            if (status_of(folder / name).type != FileStatus::Type::directory) {
                continue;
            }
            if (is_node(folder / name)) {
                visit(folder / name, fixed::path_in(path, name));
            } else if (!name.starts_with('.')) {
                context_->omit(fmt::format("{}: has no {}; left out", (folder / name).native(), metadata_name));
            }
        }
    }

    StoreMetadata store;

private:
    void note_absent_members(Json group, const fs::path& folder) const {
        simdjson::dom::object members;
        if (group["consolidated_metadata"]["metadata"].get(members) != simdjson::SUCCESS) {
            return;
        }
        for (const simdjson::dom::key_value_pair member : members) {
            const fs::path inner = fs::path(member.key).relative_path();
            if (std::ranges::count(inner, "..") > 0 || !is_node(folder / inner)) {
                context_->omit(fmt::format("{}: lists '{}', which is not there", folder.native(), member.key));
            }
        }
    }

    // True for a group.
    bool read_node(const fs::path& folder, const std::string& path) {
        InputFile file(folder / metadata_name);
        try {
            const Json node = parser_.parse(quote_bare_numbers(as_text(file.head(file.size()))));
            if (const std::int64_t version = node["zarr_format"]; version != 3) {
                throw Unsupported(fmt::format("Zarr {}", version));
            }
            if (std::string_view(node["node_type"]) == "group") {
                for (array::Attribute& attribute : attributes_of(node, std::nullopt)) {
                    attribute.name = fixed::path_in(path, attribute.name);
                    store.attributes.push_back(std::move(attribute));
                }
                note_absent_members(node, folder);
                return true;
            }
            StoredArray& array = store.arrays.emplace_back(read_array(node));
            array.folder = folder;
            array.path = path.empty() ? fs::weakly_canonical(folder).stem().native() : path;
            return false;
        } catch (const Unsupported& what) {
            throw Error(Fault::wrong_format, fmt::format("{}: muster does not read {}", file.name(), what.what()),
                        "zarr-python can write it again with its default settings");
        } catch (const Malformed& cause) {
            fail(Fault::damaged, "{}: damaged: {}", file.name(), cause.what());
        } catch (const simdjson::simdjson_error& cause) {
            fail(Fault::damaged, "{}: is not the metadata of Zarr 3: {}", file.name(), cause.what());
        }
    }

    const Context* context_;
    simdjson::dom::parser parser_;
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
