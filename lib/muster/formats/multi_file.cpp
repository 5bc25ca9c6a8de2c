#include <muster/formats/multi_file.hpp>

#include <muster/base/fail.hpp>
#include <muster/formats/registry.hpp>

#include <filesystem>

namespace muster::formats {
namespace {

namespace fs = std::filesystem;

const std::vector<MultiFile>& all_rules() {
    static const std::vector<MultiFile> all = [] {
        std::vector<MultiFile> rules;
        for (const Half half : {Half::array, Half::trace}) {
            std::ranges::transform(formats_of(half), std::back_inserter(rules), &Format::multi_file);
        }
        return rules;
    }();
    return all;
}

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

// A file without an ending is a part only where there is no other, and only its format's `main_file_of` can tell.
bool is_bare_file(const MultiFile::Sibling& endings) { return endings.part.empty() && !endings.is_folder; }

std::string main_file_by(const MultiFile& rules, std::string_view path, bool is_folder, bool may_be_bare) {
    for (const std::string_view marker : rules.folder_markers) {
        if (std::string main = is_folder ? sibling(path, "", fmt::format("/{}", marker), false) : ""; !main.empty()) {
            return main;
        }
    }
    for (const MultiFile::Sibling& endings : rules.siblings) {
        if (!is_folder && path.ends_with(endings.main)) {
            return std::string(path);
        }
        if (std::string main = is_folder == endings.is_folder && !is_bare_file(endings) && !endings.goes_by_content
                                   ? sibling(path, endings.part, endings.main, false)
                                   : "";
            !main.empty()) {
            return main;
        }
    }
    if (rules.main_file_of == nullptr || (!may_be_bare && std::ranges::any_of(rules.siblings, is_bare_file))) {
        return "";
    }
    return rules.main_file_of(path, is_folder);
}

std::string main_file_of(const InputFile& file, bool may_be_bare) {
    const std::string_view path = std::string_view(file.name()).substr(0, file.name().find_last_not_of('/') + 1);
    for (const MultiFile& rules : all_rules()) {
        if (std::string main = main_file_by(rules, path, file.is_directory(), may_be_bare); !main.empty()) {
            return main;
        }
    }
    return "";
}

bool lies_in(const fs::path& inner, const fs::path& outer) {
    return std::ranges::mismatch(outer, inner).in1 == outer.end();
}

}  // namespace

std::vector<std::string> parts_of(const std::string& path) {
    const auto is_marker = [&](const MultiFile& rules) {
        return std::ranges::count(rules.folder_markers, leaf_of(path)) > 0;
    };
    if (std::ranges::any_of(all_rules(), is_marker)) {
        const fs::path file(path);
        // After a link, ".." does not lead back.
        const bool climbs = std::ranges::count(file, "..") > 0;
        return {climbs ? fs::weakly_canonical(file.parent_path())
                       : fs::absolute(file).lexically_normal().parent_path()};
    }
    std::vector<std::string> parts{path};
    for (const MultiFile& rules : all_rules()) {
        for (const MultiFile::Sibling& endings : rules.siblings) {
            if (std::string part = sibling(path, endings.main, endings.part, endings.is_folder);
                !part.empty() && (parts.size() == 1 || !is_bare_file(endings))) {
                parts.push_back(std::move(part));
            }
        }
    }
    return parts;
}

std::vector<Input> inputs_named(const Context& context, const std::string& name, const std::string& output) {
    const FileStatus::Type type = status_of(name).type;
    if (type == FileStatus::Type::missing) {
        return {};
    }
    const std::string argument = name.starts_with('@') ? "./" + name : name;
    try {
        return list_inputs(context, {&argument, 1}, output);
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
    const std::vector<std::string> replaced = parts_of(output);
    std::vector<FileIdentity> files_beside;
    for (const std::string& part : std::span(replaced).subspan(1)) {
        files_beside.push_back(status_of(part).identity);
    }
    for (const Input& input : inputs) {
        const std::string& name = input.file->name();
        if (std::ranges::count(files_beside, input.file->identity()) > 0) {
            fail(Fault::usage, "{}: writing it would harm the input {}", output, name);
        }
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
    return std::ranges::any_of(
        all_rules(), [&](const MultiFile& rules) { return rules.is_part_name != nullptr && rules.is_part_name(name); });
}

}  // namespace muster::formats

namespace muster {

std::vector<Input> list_inputs(const Context& context, std::span<const std::string> paths, const std::string& output) {
    std::vector<Input> inputs = list_files(context, paths, output, formats::main_file_of);
    formats::refuse_harm(inputs, output);
    return inputs;
}

}  // namespace muster
