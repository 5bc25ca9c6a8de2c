#include <muster/formats/multi_file.hpp>

#include <muster/base/fail.hpp>
#include <muster/formats/trace/otf2/otf2.hpp>

#include <array>
#include <filesystem>

namespace muster::formats {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 4> folder_markers{"md.idx", "zarr.json", ".zgroup", ".zarray"};

/// How the names of a main file and of a part beside it end.
struct Endings {
    std::string_view main;
    std::string_view part;
    bool part_is_folder;
};
constexpr std::array<Endings, 4> siblings{
    {{".meta", ".data", false}, {".bp", ".bp.dir", true}, {".otf2", ".def", false}, {".otf2", "", true}}};

// Empty unless `path` has the one ending, and there is a file or folder with the other.
std::string sibling(std::string_view path, std::string_view ending, std::string_view other, bool is_folder) {
    if (!path.ends_with(ending)) {
        return "";
    }
    std::string name = std::string(path.substr(0, path.size() - ending.size())).append(other);
    return status_of(name).type == (is_folder ? FileStatus::Type::directory : FileStatus::Type::regular) ? name : "";
}

// What follows the last slash.
std::string_view leaf_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }

// For a file inside a BP set, or a set's folder that has lost its main file, which opening will then report.
std::string main_file_of_bp(std::string_view name, bool is_folder) {
    const auto has = [](const fs::path& file) { return status_of(file).type == FileStatus::Type::regular; };
    if (is_folder) {
        return has(fs::path(name) / "md.0") ? fs::path(name) / "md.idx" : "";
    }
    // Taking a path apart costs as much as looking at its file.
    if (!is_part_name(leaf_of(name)) && name.find(".bp.dir/") == std::string_view::npos) {
        return "";
    }
    const fs::path path(name);
    const fs::path folder = path.parent_path();
    if (folder.native().ends_with(".bp.dir") && path.stem() == folder.stem()) {
        return fs::path(folder).replace_extension();
    }
    const bool is_numbered = path.extension().native().find_last_not_of("0123456789") == 0;
    const bool is_part = (is_numbered && path.stem() == "data") || path.stem() == "md" || path.stem() == "mmd" ||
                         path.filename() == "profiling.json";
    return is_part && has(folder / "md.idx") ? folder / "md.idx" : "";
}

std::string main_file_of(const InputFile& file) {
    const std::string_view path = std::string_view(file.name()).substr(0, file.name().find_last_not_of('/') + 1);
    if (std::string main = main_file_of_bp(path, file.is_directory()); !main.empty()) {
        return main;
    }
    for (const std::string_view marker : folder_markers) {
        if (std::string main = file.is_directory() ? sibling(path, "", fmt::format("/{}", marker), false) : "";
            !main.empty()) {
            return main;
        }
    }
    for (const Endings& endings : siblings) {
        if (!file.is_directory() && path.ends_with(endings.main)) {
            return file.name();
        }
        if (std::string main =
                file.is_directory() == endings.part_is_folder ? sibling(path, endings.part, endings.main, false) : "";
            !main.empty()) {
            return main;
        }
    }
    // A killed job leaves the folder of an OTF2 archive alone, which opening will then report.
    return file.is_directory() ? otf2::event_file_in(file.name()) : "";
}

bool lies_in(const fs::path& inner, const fs::path& outer) {
    return std::ranges::mismatch(outer, inner).in1 == outer.end();
}

}  // namespace

std::vector<std::string> parts_of(const std::string& path) {
    if (std::ranges::count(folder_markers, leaf_of(path)) > 0) {
        const fs::path file(path);
        // After a link, ".." does not lead back.
        const bool climbs = std::ranges::count(file, "..") > 0;
        return {climbs ? fs::weakly_canonical(file.parent_path())
                       : fs::absolute(file).lexically_normal().parent_path()};
    }
    std::vector<std::string> parts{path};
    for (const Endings& endings : siblings) {
        if (std::string part = sibling(path, endings.main, endings.part, endings.part_is_folder); !part.empty()) {
            parts.push_back(std::move(part));
        }
    }
    return parts;
}

std::vector<Input> find_inputs(const Context& context, std::span<const std::string> arguments,
                               const std::string& output) {
    std::vector<Input> inputs = list_inputs(context, arguments, output, main_file_of);
    refuse_harm(inputs, output);
    return inputs;
}

std::vector<Input> inputs_named(const Context& context, const std::string& name, const std::string& output) {
    const FileStatus::Type type = status_of(name).type;
    if (type == FileStatus::Type::missing) {
        return {};
    }
    const std::string argument = name.starts_with('@') ? "./" + name : name;
    try {
        return find_inputs(context, {&argument, 1}, output);
    } catch (const Error& error) {
        if (type != FileStatus::Type::directory || error.fault() != Fault::usage) {
            throw;
        }
        return {};
    }
}

void refuse_harm(std::span<const Input> inputs, const std::string& output) {
    if (output.empty() || output == "-") {
        return;
    }
    const FileStatus existing = status_of(output);
    const fs::path target = fs::weakly_canonical(fs::absolute(output));
    for (const Input& input : inputs) {
        const std::string& name = input.file->name();
        for (const std::string& part : input.file->is_pipe() ? std::vector<std::string>() : parts_of(name)) {
            if (part == name && existing.type != FileStatus::Type::directory &&
                input.file->identity() != existing.identity) {
                continue;
            }
            if (const fs::path own = fs::weakly_canonical(part); lies_in(target, own) || lies_in(own, target)) {
                fail(Fault::usage, "{}: writing it would harm the input {}", output, part);
            }
        }
    }
}

bool is_part_name(std::string_view name) {
    // Such as data.3, run.bp.3, 3.evt, and the chunks c/0/3 and c.0.3.
    if (name.ends_with(".evt") || name.ends_with(".def") || name.ends_with(".snap")) {
        name = name.substr(0, name.rfind('.'));
    }
    const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789.") + 1);
    const bool is_numbered = stem != name;
    return name == "zarr.json" || name == "md.idx" || name == "profiling.json" || stem == "c" ||
           (is_numbered && (stem.empty() || stem == "data" || stem == "md" || stem == "mmd" || stem.ends_with(".bp")));
}

}  // namespace muster::formats
