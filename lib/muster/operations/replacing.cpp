#include <muster/operations/replacing.hpp>

#include <muster/base/io/input_order.hpp>
#include <muster/formats/multi_file.hpp>
#include <muster/operations/array_comparison.hpp>
#include <muster/operations/array_merge.hpp>
#include <muster/operations/removal/input_state.hpp>
#include <muster/operations/trace_comparison.hpp>
#include <muster/operations/verification.hpp>

#include <fmt/core.h>

#include <filesystem>

namespace muster::operations {
namespace {

namespace fs = std::filesystem;

bool have_same_bytes(const FileState& a, const FileState& b) {
    constexpr std::size_t stretch = std::size_t{1} << 20U;
    if (a.is_folder || b.is_folder || a.size != b.size) {
        return a.is_folder && b.is_folder;
    }
    std::array<InputFile, 2> files{InputFile(a.path), InputFile(b.path)};
    std::array<Bytes, 2> bytes;
    for (std::uint64_t at = 0; at < a.size && bytes[0] == bytes[1]; at += stretch) {
        for (const std::size_t side : {0, 1}) {
            bytes.at(side).resize(std::min<std::uint64_t>(stretch, a.size - at));
            files.at(side).read(at, bytes.at(side));
        }
    }
    return bytes[0] == bytes[1];
}

// In words; empty if there is nothing.
std::string what_is_lost(const Context& context, const Output& output, std::span<const Input> later) {
    Audit audit(context);
    const std::vector<Input> earlier = list_inputs(context, std::array{fs::absolute(output.path).string()});
    std::string lack;
    if (output.format->half == formats::Half::array) {
        const array::Dataset arrays = open_output(audit.context(), *output.format, earlier);
        audit.read(accounts_of(arrays));
        lack = lacking_from(arrays, open_output(context, *output.format, later));
    } else {
        const formats::TraceOpenOptions options{.from = std::string(output.format->name), .notes_gaps = false};
        const trace::Trace events = formats::open_trace(audit.context(), earlier, options);
        audit.read(events.parts().accounts());
        lack = lacking_from(events, formats::open_trace(context, later, options));
    }
    if (!lack.empty()) {
        return "it holds what the new output lacks: " + lack;
    }
    return audit.objection().empty() ? ""
                                     : fmt::format("it cannot be compared with the new output ({})", audit.objection());
}

}  // namespace

bool lies_among(const std::string& output, std::span<const Input> inputs) {
    if (output == "-" || status_of(output).type == FileStatus::Type::missing ||
        status_of(output).type == FileStatus::Type::other) {
        return false;
    }
    // A folder's listing passes over the output under any of its names.
    const FileIdentity identity = status_of(output).identity;
    std::string last;
    for (const Input& input : inputs) {
        const std::string folder =
            input.from_directory ? fs::path(formats::parts_of(input.file->name()).front()).parent_path() : "";
        if (folder.empty() || std::exchange(last, folder) == folder) {
            continue;
        }
        for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
            if (!entry.path().filename().native().starts_with('.') && status_of(entry.path()).identity == identity) {
                return true;
            }
        }
    }
    return false;
}

void refuse_member_as_output(const std::string& output, std::span<const Input> inputs) {
    if (!lies_among(output, inputs)) {
        return;
    }
    const std::string name = fs::canonical(output).filename();
    for (const Input& input : inputs) {
        if (differ_only_in_numbers(name, fs::path(input.file->name()).filename().native())) {
            throw Error(
                Fault::usage,
                fmt::format("{}: is not replaced, since it is one of a set with {}", output, input.file->name()),
                "choose another name, or delete it yourself");
        }
    }
}

void require_nothing_lost(const Context& context, const Output& output, OutputFile& file) {
    const FileStatus earlier = status_of(output.path);
    const bool is_empty = earlier.type == FileStatus::Type::regular
                              ? earlier.size == 0
                              : earlier.type != FileStatus::Type::directory || fs::is_empty(output.path);
    if (is_empty || !output.format->reads || file.temporary().empty()) {
        return;
    }
    const Context quiet = for_reading_back(context);
    const std::vector<Input> later = reopen(quiet, file);
    if (std::ranges::equal(states_of_parts(output.path), states_of_parts(file.temporary()), have_same_bytes)) {
        return;
    }
    std::string reason;
    try {
        reason = what_is_lost(quiet, output, later);
    } catch (const Error& error) {
        reason = fmt::format("it cannot be compared with the new output ({})", error.what());
    }
    if (!reason.empty()) {
        throw Error(Fault::conflict, fmt::format("{}: is not replaced, since {}", output.path, reason),
                    "nothing was written or deleted. Choose another name, and give this file as one more input to keep "
                    "both; or delete it yourself");
    }
}

}  // namespace muster::operations
