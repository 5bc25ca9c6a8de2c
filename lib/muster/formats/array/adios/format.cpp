#include <muster/base/io/input_file.hpp>
#include <muster/formats/array/adios/adios.hpp>

#include <array>
#include <filesystem>

namespace muster::formats::adios {

namespace {

namespace fs = std::filesystem;

// BP4 and BP5 are a folder. BP3 is a file, and perhaps a folder beside it.
constexpr std::array<std::string_view, 1> folder_markers{"md.idx"};
constexpr std::array siblings{MultiFile::Sibling{.main = ".bp", .part = ".bp.dir", .is_folder = true}};

// Such as data.3 and run.bp.3.
bool is_part_name(std::string_view name) {
    const std::string_view stem = without_end_number(name);
    return name == "md.idx" || name == "profiling.json" ||
           (stem != name && (stem == "data" || stem == "md" || stem == "mmd" || stem.ends_with(".bp")));
}

// For a file inside a BP set, or a set's folder that has lost its main file, which opening will then report.
std::string main_file_of(std::string_view name, bool is_folder) {
    const auto has = [](const fs::path& file) { return status_of(file).type == FileStatus::Type::regular; };
    if (is_folder) {
        return has(fs::path(name) / "md.0") ? fs::path(name) / "md.idx" : "";
    }
    // Taking a path apart costs as much as looking at its file.
    if (!is_part_name(name.substr(name.rfind('/') + 1)) && name.find(".bp.dir/") == std::string_view::npos) {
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

}  // namespace

const ArrayFormat format{{.name = "bp",
                          .title = "ADIOS BP3, BP4 and BP5",
                          .recognise = recognise,
                          .module = &helper_program,
                          .multi_file = {.folder_markers = folder_markers,
                                         .siblings = siblings,
                                         .main_file_of = main_file_of,
                                         .is_part_name = is_part_name}},
                         {.open_set = open}};

}  // namespace muster::formats::adios
