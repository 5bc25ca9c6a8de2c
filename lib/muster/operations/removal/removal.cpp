#include <muster/operations/removal/removal.hpp>

#include <muster/base/digest.hpp>
#include <muster/base/io/output_file.hpp>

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
    for (const FileState& part : states_of_parts(fs::weakly_canonical(output))) {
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

Bytes encode_list(std::span<const PartStates> inputs) {
    const fs::path here = fs::current_path();
    Bytes list;
    for (const PartStates& parts : inputs) {
        put_varint(list, parts.size());
        for (const FileState& part : parts) {
            put_string(list, (here / part.path).native());
            put(list, part.is_folder);
            put_varint(list, part.inode);
            put_varint(list, part.size);
            put(list, part.modified);
        }
    }
    return list;
}

std::vector<PartStates> decode_list(ByteView list) {
    std::vector<PartStates> inputs;
    for (ByteReader reader(list); !reader.at_end();) {
        for (FileState& part : inputs.emplace_back(reader.count())) {
            part = {.path = std::string(reader.string()),
                    .is_folder = reader.get<bool>(),
                    .inode = reader.varint(),
                    .size = reader.varint(),
                    .modified = reader.get<std::int64_t>()};
        }
    }
    return inputs;
}

std::size_t remove_unchanged(std::span<const PartStates> inputs) {
    const auto has_changed = [](const FileState& part) {
        const FileStatus now = status_of(part.path);
        return now.type != FileStatus::Type::missing && FileState::of(part.path, now) != part;
    };
    std::size_t changed = 0;
    for (const PartStates& parts : inputs) {
        if (std::ranges::any_of(parts, has_changed)) {
            ++changed;
            continue;
        }
        for (const FileState& part : parts) {
            if (std::error_code error;
                !fs::remove(part.path, error) && error && error != std::errc::directory_not_empty) {
                throw_system_error(part.path, "remove this input, though the output is whole", error.value());
            }
        }
    }
    return changed;
}

std::unique_ptr<Temporary> begin_removal(const OutputFile& output, ByteView list) {
    end_removal(output.name());
    Bytes head(as_bytes(magic));
    put(head, seal_of(output.temporary(), list));
    auto statement = std::make_unique<Temporary>(list_beside(output.name()));
    OutputFile file = OutputFile::atomic(statement->path(), Overwrite::no);
    file.write(head);
    file.write(list);
    file.commit();
    return statement;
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
