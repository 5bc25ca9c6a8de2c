#include <muster/formats/array/zarr/chunk_files.hpp>

#include <muster/array/grid.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/array/gridded/plan.hpp>
#include <muster/formats/array/zarr/marks.hpp>
#include <muster/formats/array/zarr/values.hpp>

#include <filesystem>

namespace muster::formats::zarr {
namespace {

namespace fs = std::filesystem;
using array::Box;
using array::Coords;

std::string key_of(const StoredArray& array, const Coords& position) {
    std::string key = array.has_old_keys ? "" : "c";
    for (const std::int64_t index : position) {
        key.append(key.empty() ? 0 : 1, array.separator) += std::to_string(index);
    }
    return key.empty() ? "0" : key;
}

bool is_key(const StoredArray& array, const std::string& key) {
    const std::vector<std::string_view> parts = split(key, "./");
    const std::size_t axes = array.shape.size();
    if (parts.size() < axes) {
        return false;
    }
    Coords position;
    for (const std::string_view part : std::span(parts).last(axes)) {
        const std::size_t axis = position.size();
        position.push_back(to_integer(part).value_or(-1));
        if (position[axis] < 0 || position[axis] >= array::divide_up(array.shape[axis], array.file_shape()[axis])) {
            return false;
        }
    }
    return key == key_of(array, position);
}

// Only folders that can lead to a key are entered, which also ends a circle of links.
void account_for_folder(const StoredArray& array, const std::string& folder, Account& account) {
    const std::size_t depth = folder.empty() ? 0 : std::ranges::count(folder, '/') + 1;
    const bool has_folders = array.separator == '/' && depth + (array.has_old_keys ? 1 : 0) < array.shape.size();
    const fs::path path = fs::path(array.folder) / folder;
    std::error_code error;
    for (fs::directory_iterator entry(path, error), end; entry != end; entry.increment(error)) {
        const std::string name = entry->path().filename();
        const std::string key = gridded::path_in(folder, name);
        std::error_code unknown_type;
        if (has_folders && (key == "c" || to_integer(name)) && entry->is_directory(unknown_type)) {
            account_for_folder(array, key, account);
        } else if (!entry->is_regular_file(unknown_type) || (!is_metadata(key, array.version) && !is_key(array, key))) {
            omit_stray(gridded::path_in(array.node, key), account);
        }
    }
    if (error) {
        throw_system_error(path.native(), "list", error.value());
    }
}

}  // namespace

Box file_box(const StoredArray& array, const Coords& origin) {
    Box box{.origin = origin, .shape = array.file_shape()};
    for (std::size_t axis = 0; axis < box.axes(); ++axis) {
        box.origin[axis] -= origin[axis] % box.shape[axis];
    }
    return box;
}

std::string path_of(const StoredArray& array, const Box& file) {
    Coords position = file.origin;
    std::ranges::transform(position, file.shape, position.begin(), std::divides());
    return array.folder + '/' + key_of(array, position);
}

void account_for_files(const StoredArray& array, Account& account) { account_for_folder(array, "", account); }

void omit_stray(const std::string& path, Account& account) {
    account.omit(fmt::format("'{}' is no part of any array or group, and is left out", path));
}

Error lost_file(const std::string& path) {
    return {Fault::damaged, path + ": is missing, though muster wrote it",
            fmt::format("--salvage reads the rest; if another program emptied it, delete the array's attribute {}",
                        written_mark)};
}

}  // namespace muster::formats::zarr
