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
#include <map>

namespace muster::formats::zarr {
namespace {

namespace fs = std::filesystem;
using array::Attribute;

constexpr std::string_view axes_attribute = "_ARRAY_DIMENSIONS";

void name_axes(Json names, StoredArray& array) {
    array.axis_texts.emplace();
    for (const Json name : simdjson::dom::array(names)) {
        const std::string_view text = name.is_null() ? "" : std::string_view(name);
        array.axis_names.emplace_back(held_token(text) ? "" : text);
        array.axis_texts->push_back(json_text(name));
    }
}

// Zarr 2 has no names for axes, so xarray keeps them in an attribute.
bool names_the_axes(Json names, const StoredArray& array) {
    const std::vector<Json> items = items_of(names);
    return names.is_array() && items.size() == array.shape.size() &&
           std::ranges::all_of(items, [](Json item) { return item.is_string(); });
}

bool has_file(const fs::path& folder, std::string_view name) {
    return status_of(folder / name).type == FileStatus::Type::regular;
}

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
bool has_place(Json attributes, const std::string& path, const std::string& name) {
    if (path.empty() && (name == "filename" || name == "file_name")) {
        const std::string value = json_text(attributes[name].value());
        return value != R"("")" && value != R"([""])";
    }
    return name.find('/') == std::string::npos && (path.empty() || (!name.empty() && name != marks::group));
}

class Walker {
public:
    Walker(const Context& context, const fs::path& root)
        : context_(&context), version_(has_file(root, metadata_name) ? 3 : 2) {
        if (version_ == 2 && has_file(root, zarr2::consolidated)) {
            read_copies(root / zarr2::consolidated);
        }
    }

    void visit(const fs::path& folder, const std::string& path) {
        const FileIdentity identity = status_of(folder).identity;
        if (!seen_.emplace(identity.device, identity.inode).second) {
            fail(Fault::damaged, "{}: is a link to another part of the store", folder.native());
        }
        const std::string_view name = main_file(folder, path);
        try {
            const std::unique_ptr<JsonDocument> document = load(folder, path, name);
            if (!document) {
                fail(Fault::damaged, "{}: is missing", (folder / name).native());
            }
            add_node(document->root(), folder, path, name);
        } catch (const Unsupported& what) {
            store.unread.push_back(what.in(folder / name));
        } catch (const Malformed& cause) {
            fail(Fault::damaged, "{}: damaged: {}", (folder / name).native(), cause.what());
        } catch (const simdjson::simdjson_error& cause) {
            throw_unparsed(folder / name, cause);
        }
    }

    StoreMetadata store;

private:
    [[noreturn]] void throw_unparsed(const fs::path& file, const simdjson::simdjson_error& cause) const {
        fail(Fault::damaged, "{}: is not the metadata of Zarr {}: {}", file.native(), version_, cause.what());
    }

    void read_copies(const fs::path& path) {
        InputFile file(path);
        try {
            consolidated_ = std::make_unique<JsonDocument>(as_text(file.head(file.size())));
            for (const auto& [key, value] : simdjson::dom::object(consolidated_->root()["metadata"])) {
                copies_.emplace(key, value);
            }
        } catch (const simdjson::simdjson_error&) {
            omit_stray(std::string(zarr2::consolidated), store.account);
        }
    }

    [[nodiscard]] bool has(const fs::path& folder, const std::string& path, std::string_view name) const {
        return has_file(folder, name) || copies_.contains(gridded::path_in(path, std::string(name)));
    }

    [[nodiscard]] std::string_view main_file(const fs::path& folder, const std::string& path) const {
        return version_ == 3 ? metadata_name : (has(folder, path, zarr2::array) ? zarr2::array : zarr2::group);
    }

    // Null if there is none. Copying by a pattern loses Zarr 2's hidden files, so a consolidated copy can stand in.
    [[nodiscard]] std::unique_ptr<JsonDocument> load(const fs::path& folder, const std::string& path,
                                                     std::string_view name) const {
        if (!has_file(folder, name)) {
            const auto copy = copies_.find(gridded::path_in(path, std::string(name)));
            return copy == copies_.end() ? nullptr : std::make_unique<JsonDocument>(json_text(copy->second));
        }
        InputFile file(folder / name);
        try {
            return std::make_unique<JsonDocument>(as_text(file.head(file.size())));
        } catch (const simdjson::simdjson_error& cause) {
            throw_unparsed(folder / name, cause);
        }
    }

    void add_node(Json node, const fs::path& folder, const std::string& path, std::string_view file) {
        const std::int64_t version = node["zarr_format"];
        if (version > 3) {
            throw Unsupported(fmt::format("Zarr {}", version));
        }
        if (version != version_) {
            malformed("a file of this name cannot be of Zarr {}", version);
        }
        const std::unique_ptr<JsonDocument> apart = version_ == 2 ? load(folder, path, zarr2::attributes) : nullptr;
        std::optional<Json> attributes = apart ? std::optional(apart->root()) : std::nullopt;
        if (Json within; version_ == 3 && node["attributes"].get(within) == simdjson::SUCCESS) {
            attributes = within;
        }
        attributes = attributes && attributes->is_null() ? std::nullopt : attributes;
        const std::string_view type =
            version_ == 3 ? std::string_view(node["node_type"]) : (file == zarr2::array ? "array" : "group");
        if (type == "group") {
            add_group(node, attributes, folder, path);
        } else if (type == "array") {
            add_array(node, attributes, folder, path);
        } else {
            throw Unsupported(fmt::format("a node of the type '{}'", type));
        }
    }

    // An extension may describe the chunks, which an output lays out anew; so even one that can be ignored is not
    // copied. In Zarr 2, all can be.
    void account_for_extensions(Json node, const std::string& path, Keys known) {
        for (const auto& [key, value] : other_members(node, known)) {
            bool is_needed = true;
            if (version_ == 3 && (value["must_understand"].get(is_needed) != simdjson::SUCCESS || is_needed)) {
                throw Unsupported(fmt::format("the extension '{}'", key));
            }
            store.account.omit(fmt::format("the extension '{}' of {} is left out", key, title_of(path)));
        }
    }

    StoredArray array_in(Json node, const std::string& path) {
        if (version_ == 2) {
            account_for_extensions(node, path,
                                   {"zarr_format", "shape", "chunks", "dtype", "fill_value", "order", "filters",
                                    "compressor", "dimension_separator"});
            return read_zarr2_array(node);
        }
        account_for_extensions(
            node, path,
            {"zarr_format", "node_type", "attributes", "shape", "data_type", "chunk_grid", "chunk_key_encoding",
             "fill_value", "codecs", "storage_transformers", "dimension_names"});
        StoredArray array = read_array(node);
        if (Json names; node["dimension_names"].get(names) == simdjson::SUCCESS && !names.is_null()) {
            name_axes(names, array);
        }
        return array;
    }

    void add_array(Json node, std::optional<Json> attributes, const fs::path& folder, const std::string& path) {
        StoredArray array = array_in(node, path);
        array.folder = folder;
        array.node = path;
        array.path = path.empty() ? fs::weakly_canonical(folder).stem().native() : path;
        if (array.axis_texts && array.axis_texts->size() != array.shape.size()) {
            store.account.omit(fmt::format("the dimension_names of '{}' do not fit its shape", array.path));
            array.axis_texts->resize(array.shape.size(), "null");
        }
        const std::vector<Attribute> implied =
            array.data_type.time ? array.data_type.time->attributes() : std::vector<Attribute>();
        if (attributes) {
            array.attributes = read_attributes(*attributes, array.type(), [&](const std::string& name) {
                return gridded::find_attribute(implied, name) == nullptr;
            });
        }
        array.attributes.insert(array.attributes.end(), implied.begin(), implied.end());
        if (Json names; version_ == 2 && attributes && (*attributes)[axes_attribute].get(names) == simdjson::SUCCESS &&
                        names_the_axes(names, array)) {
            name_axes(names, array);
            take_xarrays_attributes(array);
        }
        array.axis_names.resize(array.shape.size());
        if (const std::string_view change = array.data_type.change(); !change.empty()) {
            store.account.omit(fmt::format("in '{}', {}", array.path, change));
        }
        take_written_mark(array);
        account_for_files(array, store.account);
        store.arrays.push_back(std::move(array));
    }

    // In Zarr 2, xarray keeps `_FillValue` as the `fill_value`, which is null if no value stands for a missing one.
    void take_xarrays_attributes(StoredArray& array) {
        const auto take = [&](std::string_view name) {
            static_cast<void>(gridded::take_attribute(array.attributes, std::string(json_mark).append(name)));
            return gridded::take_attribute(array.attributes, name);
        };
        take(axes_attribute);
        if (array.type().is_text() || array.type().kind == array::Kind::boolean || array.data_type.time) {
            return;
        }
        const std::optional<Attribute> stated = take(gridded::fill_attribute);
        const Attribute fill{
            .name = std::string(gridded::fill_attribute), .type = array.type(), .elements = array.fill};
        if (stated || !array.fill.empty()) {
            array.attributes.push_back(array.fill.empty() ? *stated : fill);
        }
        if (stated && *stated != array.attributes.back()) {
            store.account.omit(fmt::format("the fill_value of '{}' replaces its {}", array.path, fill.name));
        }
    }

    void take_written_mark(StoredArray& array) {
        if (const std::optional<Attribute> mark = gridded::take_attribute(array.attributes, written_mark)) {
            const std::string_view text = array::text_of(mark->elements);
            // muster writes no Zarr 2, so there it is a copy.
            if (version_ == 3) {
                array.written =
                    WrittenFiles::parse(text, array.shape, array.file_shape(), fill_text(array.type(), array.fill));
            }
            if (!text.starts_with("shape=")) {
                store.account.omit(fmt::format("the attribute '{}' is muster's own, and is left out", written_mark));
            }
        }
    }

    void add_member(const fs::path& folder, const std::string& path) {
        try {
            visit(folder, path);
        } catch (const Error& error) {
            const bool needs_hint = error.is_loss() && error.hint().empty();
            context_->salvage_or_throw(
                needs_hint ? Error(error.fault(), error.what(), "--salvage reads the rest") : error, "left out");
        }
    }

    void add_group(Json node, std::optional<Json> own, const fs::path& folder, const std::string& path) {
        account_for_extensions(node, path, {"zarr_format", "node_type", "attributes", "consolidated_metadata"});
        std::vector<Attribute> attributes;
        if (own) {
            attributes = read_attributes(*own, std::nullopt,
                                         [&](const std::string& name) { return has_place(*own, path, name); });
        }
        if (!path.empty()) {
            store.groups.insert(path);
        }
        const std::size_t nodes = seen_.size();
        const std::ptrdiff_t place = std::ssize(store.attributes);
        for (const std::string& name : entries_of(folder)) {
            const fs::path entry = folder / name;
            const std::string member = gridded::path_in(path, name);
            const bool is_folder = status_of(entry).type == FileStatus::Type::directory;
            if (is_folder && has(entry, member, main_file(entry, member))) {
                add_member(entry, member);
            } else if (is_folder && !name.starts_with('.')) {
                context_->omit(fmt::format("{}: has no {}; left out", entry.native(),
                                           version_ == 3 ? metadata_name : ".zarray or .zgroup"));
            } else if (is_folder || !is_metadata(name, version_)) {
                omit_stray(member, store.account);
            }
        }
        check_members(node, folder);
        if (path.empty()) {
            check_copies(folder);
        } else if (attributes.empty() && nodes == seen_.size()) {
            attributes.push_back(Attribute::text(std::string(marks::group), ""));
        }
        for (Attribute& attribute : attributes) {
            attribute.name = gridded::path_in(path, attribute.name);
        }
        store.attributes.insert(store.attributes.begin() + place, attributes.begin(), attributes.end());
    }

    // Consolidated metadata is a copy that may be out of date, so it only serves to show a lost node.
    void check_members(Json group, const fs::path& folder) const {
        simdjson::dom::object members;
        if (version_ == 2 || group["consolidated_metadata"]["metadata"].get(members) != simdjson::SUCCESS) {
            return;
        }
        for (const simdjson::dom::key_value_pair member : members) {
            const fs::path inner(member.key);
            if (is_within(inner) && has_file(folder / inner, metadata_name)) {
                continue;
            }
            const std::string message = not_there(folder, member.key);
            if (is_within(inner) && member.value["attributes"][written_mark].error() == simdjson::SUCCESS) {
                context_->salvage_or_throw(
                    {Fault::damaged, message,
                     "--salvage reads the rest; if it was deleted on purpose, run zarr.consolidate_metadata"},
                    "left out");
            } else {
                context_->omit(message);
            }
        }
    }

    // The same for Zarr 2.
    void check_copies(const fs::path& root) const {
        for (const auto& [key, copy] : copies_) {
            const std::string node = gridded::group_of(key);
            if (!key.ends_with(zarr2::attributes) &&
                (!is_within(node) || status_of(root / node).type != FileStatus::Type::directory)) {
                context_->omit(not_there(root, node));
            }
        }
    }

    static bool is_within(const fs::path& inner) { return inner.is_relative() && std::ranges::count(inner, "..") == 0; }

    static std::string not_there(const fs::path& group, std::string_view node) {
        return fmt::format("{}: lists '{}', which is not there", group.native(), node);
    }

    const Context* context_;
    int version_;
    std::unique_ptr<JsonDocument> consolidated_;
    /// Of Zarr 2's files, by their paths in the store.
    std::map<std::string, Json> copies_;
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
    Walker walker(context, folder);
    walker.visit(folder, "");
    return std::move(walker.store);
}

bool recognise(ByteView head) {
    const std::string_view text = as_text(head);
    // zarr-python puts a group's attributes first, and they can be longer than the head.
    const bool has_attributes_first = text.substr(std::min(text.find('"'), text.size())).starts_with(R"("attributes")");
    return text.starts_with('{') && (has_attributes_first || text.find(R"("zarr_format")") != std::string_view::npos ||
                                     text.find(R"("chunk_grid")") != std::string_view::npos ||
                                     text.find(R"(".zattrs")") != std::string_view::npos);
}

// An empty folder passes too: nothing is lost with it.
bool is_store(const std::string& path) {
    const fs::path folder(path);
    const int version = has_file(folder, metadata_name) ? 3 : 2;
    const bool is_zarr2_array = version == 2 && has_file(folder, zarr2::array);
    const bool is_node = version == 3 || is_zarr2_array || has_file(folder, zarr2::group);
    return std::ranges::all_of(entries_of(folder), [&](const std::string& name) {
        const std::string_view stem = without_end_number(name);
        const bool is_key = is_zarr2_array ? stem.empty() : name == "c" || (stem == "c" && name.starts_with("c."));
        return is_node && (is_metadata(name, version) || (is_key && holds_only_chunks(folder / name)) ||
                           (fs::is_directory(fs::symlink_status(folder / name)) && is_store(folder / name)));
    });
}

}  // namespace muster::formats::zarr
