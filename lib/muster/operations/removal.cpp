#include <muster/operations/removal.hpp>

#include <muster/base/digest.hpp>
#include <muster/base/output_file.hpp>

#include <fmt/core.h>

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

namespace muster::operations {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view magic = "muster: inputs to remove\n";

std::string list_beside(const std::string& output) {
    constexpr std::size_t longest = 200;
    const fs::path path(output.substr(0, output.find_last_not_of('/') + 1));
    return path.parent_path() / fmt::format(".{}.removing", path.filename().native().substr(0, longest));
}

// Ties the list to one output, and shows damage to the list itself.
std::uint64_t seal_of(const std::string& output, ByteView list) {
    Bytes states;
    for (const FileState& part : states_of_parts(output)) {
        put(states, std::array{part.inode, part.size, static_cast<std::uint64_t>(part.modified)});
    }
    Digest digest;
    digest.add(states);
    digest.add(list);
    return digest.value();
}

// In a shared folder, anyone could leave a list that names this user's files.
bool is_own_file(const std::string& path) {
    struct stat status{};
    return ::lstat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == ::geteuid();
}

}  // namespace

Bytes encode_files(std::span<const FileState> files) {
    const fs::path here = fs::current_path();
    Bytes list;
    for (const FileState& file : files) {
        put_string(list, (here / file.path).native());
        put(list, file.is_folder);
        put_varint(list, file.inode);
        put_varint(list, file.size);
        put(list, file.modified);
    }
    return list;
}

std::vector<FileState> decode_files(ByteView list) {
    std::vector<FileState> files;
    for (ByteReader reader(list); !reader.at_end();) {
        files.push_back({.path = std::string(reader.string()),
                         .is_folder = reader.get<bool>(),
                         .inode = reader.varint(),
                         .size = reader.varint(),
                         .modified = reader.get<std::int64_t>()});
    }
    return files;
}

std::size_t remove_files(std::span<const FileState> files) {
    std::size_t changed = 0;
    for (const FileState& file : files) {
        // A link whose target is gone has nothing to lose.
        if (!file.still_holds() && status_of(file.path).type != FileStatus::Type::missing) {
            ++changed;
        } else if (std::error_code error;
                   !fs::remove(file.path, error) && error && error != std::errc::directory_not_empty) {
            throw_system_error(file.path, "remove this input, though the output is whole", error.value());
        }
    }
    return changed;
}

void begin_removal(const std::string& output, ByteView list) {
    end_removal(output);
    Bytes head(as_bytes(magic));
    put(head, seal_of(output, list));
    OutputFile file = OutputFile::atomic(list_beside(output), Overwrite::no);
    file.write(head);
    file.write(list);
    file.commit();
}

std::optional<Bytes> unfinished_removal(const std::string& output) {
    constexpr std::size_t head_size = magic.size() + sizeof(std::uint64_t);
    if (!is_own_file(list_beside(output))) {
        return std::nullopt;
    }
    InputFile file(list_beside(output));
    const Bytes bytes = file.head(file.size());
    if (bytes.size() < head_size || !as_text(bytes).starts_with(magic)) {
        return std::nullopt;
    }
    const ByteView list = ByteView(bytes).subspan(head_size);
    return load<std::uint64_t>(&bytes[magic.size()]) == seal_of(output, list) ? std::optional(Bytes(list))
                                                                              : std::nullopt;
}

void end_removal(const std::string& output) { ::unlink(list_beside(output).c_str()); }

}  // namespace muster::operations
