#include <muster/base/io/input_list.hpp>

#include <muster/base/bytes.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/io/input_order.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/base/threads/parallel.hpp>

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <optional>
#include <set>

namespace muster {
namespace {

std::vector<std::string> read_list(const Context& context, const std::string& path, const std::string& output) {
    InputFile file(path);
    refuse_as_output(file, output);
    file.spool(context.tmpdir);
    const Bytes bytes = file.head(file.size());
    const std::string_view text = without_byte_order_mark(as_text(bytes));
    if (text.find('\0') != std::string_view::npos) {
        fail(Fault::usage, "{}: is not a list of names: it should be UTF-8 text, one name on each line", file.name());
    }
    std::vector<std::string> names;
    for (const std::string_view line : split(text, "\r\n")) {
        if (const std::string name(trim(line)); !name.empty()) {
            // Spaces around a name are a slip, unless there is such a file.
            const bool exact = name != line && status_of(std::string(line)).type != FileStatus::Type::missing;
            names.emplace_back(exact ? line : name);
        }
    }
    if (names.empty()) {
        fail(Fault::usage, "{}: lists no files", file.name());
    }
    return names;
}

std::vector<std::string> visible_entries(const std::string& directory) {
    std::vector<std::string> paths;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(directory, error), end; entry != end; entry.increment(error)) {
        if (const std::string& path = entry->path().native(); path[path.rfind('/') + 1] != '.') {
            paths.push_back(path);
        }
    }
    if (error) {
        throw_system_error(directory, "list", error.value());
    }
    std::ranges::sort(paths, naturally_before);
    return paths;
}

std::optional<FileIdentity> identity_of_output(const std::string& output) {
    if (output.empty()) {
        return std::nullopt;
    }
    const FileStatus status =
        output == "-" ? Descriptor::duplicate(STDOUT_FILENO, "standard output").status() : status_of(output);
    return status.type == FileStatus::Type::regular || status.type == FileStatus::Type::directory
               ? std::optional(status.identity)
               : std::nullopt;
}

void refuse_same(const InputFile& input, std::optional<FileIdentity> output) {
    if (input.identity() == output) {
        fail(Fault::usage, "{}: is both an input and the output", input.name());
    }
}

std::vector<std::string> names_as_given(const Context& context, std::span<const std::string> arguments,
                                        const std::string& output) {
    std::vector<std::string> names;
    for (const std::string& argument : arguments) {
        if (argument.starts_with('@')) {
            std::ranges::move(read_list(context, argument.substr(1), output), std::back_inserter(names));
        } else {
            names.push_back(argument);
        }
    }
    if (std::ranges::count(names, "-") + std::ranges::count(arguments, "@-") > 1) {
        fail(Fault::usage, "standard input is named more than once");
    }
    return names;
}

class Lister {
public:
    Lister(const Context& context, const std::string& output, MainFile main_file)
        : context_(&context), output_(identity_of_output(output)), main_file_(main_file) {}

    void add(const std::vector<std::string>& given) {
        std::vector<std::string> names = given;
        sort_globbed_names(names);
        for (std::size_t at = 0; Found & found : look_at(names)) {
            const bool has_moved = names[at] != given[at];
            ++at;
            const InputPointer file = open(std::move(found));
            if (file && file->is_directory()) {
                add_directory(file->name());
            } else if (file) {
                refuse_same(*file, output_);
                inputs.push_back({.file = file, .position = inputs.size(), .is_reordered = has_moved});
            }
        }
    }

    std::vector<Input> inputs;

private:
    struct Found {
        InputPointer file;
        /// Empty unless the file is one of the parts of an input.
        std::string main;
    };

    // On a parallel file system, each look waits for a server.
    [[nodiscard]] std::vector<Found> look_at(const std::vector<std::string>& names,
                                             bool are_all_of_a_folder = false) const {
        std::vector<std::size_t> stems;
        constexpr std::hash<std::string_view> hash;
        for (const std::string_view name : are_all_of_a_folder ? std::span(names) : std::span<const std::string>()) {
            stems.push_back(hash(name.substr(0, name.rfind('.'))));
        }
        std::ranges::sort(stems);
        constexpr std::size_t at_a_time = 256;
        std::vector<Found> found(names.size());
        parallel_for(*context_, (names.size() + at_a_time - 1) / at_a_time, [&](std::size_t batch) {
            for (std::size_t i = batch * at_a_time; i < std::min(names.size(), (batch + 1) * at_a_time); ++i) {
                found[i].file = std::make_shared<InputFile>(names[i]);
                const bool may_be_bare = !are_all_of_a_folder || std::ranges::binary_search(stems, hash(names[i]));
                found[i].main = main_file_ == nullptr || names[i] == "-" ? "" : main_file_(*found[i].file, may_be_bare);
            }
        });
        return found;
    }

    // Null for another part of an input that is listed already.
    InputPointer open(Found found) {
        if (found.main.empty()) {
            return std::move(found.file);
        }
        return mains_.insert(found.main).second ? std::make_shared<InputFile>(found.main) : nullptr;
    }

    // Some profilers give each rank a folder, as in "rank0/trace.json". It stands for its JSON files, if it has any.
    [[nodiscard]] std::vector<Found> with_rank_folders_opened(std::vector<Found> entries) const {
        std::vector<Found> all;
        for (Found& entry : entries) {
            const std::string& path = entry.file->name();
            const bool is_rank = entry.file->is_directory() && entry.main.empty() &&
                                 rank_in_name(std::string_view(path).substr(path.rfind('/') + 1));
            std::vector<std::string> inner = is_rank ? visible_entries(path) : std::vector<std::string>();
            std::erase_if(inner, [](const std::string& name) {
                return !lower_case(name).ends_with(".json") && !lower_case(name).ends_with(".json.gz");
            });
            if (inner.empty()) {
                all.push_back(std::move(entry));
            } else {
                std::ranges::move(look_at(inner), std::back_inserter(all));
            }
        }
        return all;
    }

    void add_directory(const std::string& directory) {
        const std::size_t before = inputs.size();
        for (Found& found : with_rank_folders_opened(look_at(visible_entries(directory), true))) {
            const std::string path = found.file->name();
            const InputPointer file = open(std::move(found));
            if (file && (file->is_directory() || file->is_pipe())) {
                context_->note(path + ": left out: not a regular file");
            } else if (file && file->identity() != output_ &&
                       (file->name() == path || status_of(path).identity != output_)) {
                inputs.push_back({.file = file, .from_directory = true, .position = inputs.size()});
            }
        }
        if (inputs.size() == before) {
            fail(Fault::usage, "{}: holds no files", directory);
        }
    }

    const Context* context_;
    std::optional<FileIdentity> output_;
    MainFile main_file_;
    std::set<std::string> mains_;
};

}  // namespace

void refuse_as_output(const InputFile& input, const std::string& output) {
    refuse_same(input, identity_of_output(output));
}

std::vector<std::string> expand_lists(const Context& context, std::span<const std::string> arguments,
                                      const std::string& output) {
    std::vector<std::string> names = names_as_given(context, arguments, output);
    sort_globbed_names(names);
    return names;
}

std::vector<Input> list_files(const Context& context, std::span<const std::string> arguments, const std::string& output,
                              MainFile main_file) {
    Lister lister(context, output, main_file);
    lister.add(names_as_given(context, arguments, output));
    expect_input_files(lister.inputs.size());
    return std::move(lister.inputs);
}

}  // namespace muster
