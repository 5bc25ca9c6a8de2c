#include "case.hpp"

#include "sealing.hpp"

#include <muster/base/bytes.hpp>
#include <muster/base/text/parse.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <iostream>
#include <set>

namespace muster::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view file_mark = "\n==> ";
constexpr std::size_t most_files = 64;

// Such a name cannot leave the folder, nor be taken for "-" or a list.
bool is_plain(std::string_view path) {
    const auto is_plain_part = [](std::string_view part) {
        return !part.empty() && std::isalnum(static_cast<unsigned char>(part.front())) != 0 &&
               std::ranges::all_of(
                   part, [](unsigned char c) { return std::isalnum(c) != 0 || c == '.' || c == '_' || c == '-'; });
    };
    return path.size() < 100 && std::ranges::all_of(split(path, "/"), is_plain_part);
}

std::string_view take_until(std::string_view& text, std::string_view mark) {
    const std::string_view taken = text.substr(0, text.find(mark));
    text.remove_prefix(std::min(text.size(), taken.size() + mark.size()));
    return taken;
}

std::string top_of(const std::string& path) { return path.substr(0, path.find('/')); }

// Two levels deep, so that ".." is ours too.
class ScratchFolder {
public:
    ScratchFolder() : root_(fs::absolute(fs::temp_directory_path()) / "muster-fuzz-XXXXXX") {
        if (::mkdtemp(root_.data()) == nullptr) {
            throw_system_error(root_, "create", errno);
        }
        fs::create_directory(root_ + "/case");
    }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder() {
        std::error_code ignored;
        fs::remove_all(root_, ignored);
    }

    [[nodiscard]] const std::string& root() const { return root_; }
    [[nodiscard]] fs::path path(const std::string& name) const { return root_ + "/case/" + name; }

private:
    std::string root_;
};

const ScratchFolder& scratch() {
    static const ScratchFolder folder;
    return folder;
}

}  // namespace

Case::Case(ByteView bytes) : size_(bytes.size()) {
    std::string_view text = as_text(bytes);
    for (std::string_view line : split(take_until(text, file_mark), "\n")) {
        const std::string_view name = take_until(line, " ");
        options_.emplace(name, line);
    }
    while (!text.empty() && files_.size() < most_files) {
        std::string_view content = take_until(text, file_mark);
        if (const std::string_view name = take_until(content, "\n"); is_plain(name)) {
            files_.emplace(name, option("seal") ? sealed(name, as_bytes(content)) : Bytes(as_bytes(content)));
        }
    }
    for (const auto& [name, content] : files_) {
        // One name may be given to both a file and a folder.
        const fs::path path = scratch().path(name);
        std::error_code ignored;
        fs::create_directories(path.parent_path(), ignored);
        attempt([&] { Descriptor::open(path, O_WRONLY | O_CREAT | O_EXCL, name).write(content); });
    }
    // libFuzzer's own paths are absolute.
    fs::current_path(scratch().path(""));
}

Case::~Case() {
    for (const auto& file : files_) {
        std::error_code ignored;
        fs::remove_all(scratch().path(top_of(file.first)), ignored);
    }
}

std::optional<std::string> Case::option(const std::string& name) const {
    const auto found = options_.find(name);
    return found == options_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<std::string> Case::arguments() const {
    std::set<std::string> names;
    for (const auto& file : files_) {
        names.insert(top_of(file.first));
    }
    for (const char* table : {"manifest", "offsets", "list"}) {
        names.erase(table);
    }
    return {names.begin(), names.end()};
}

std::string Case::pipe() {
    constexpr int capacity = 1 << 20;
    std::array<int, 2> ends{};
    if (::pipe(ends.data()) != 0) {
        throw std::system_error(errno, std::generic_category());
    }
    pipes_.emplace_back(ends[0], "pipe");
    const Descriptor writer(ends[1], "pipe");
    const ByteView content = files_.empty() ? ByteView() : ByteView(files_.begin()->second);
    ::fcntl(ends[1], F_SETPIPE_SZ, std::min<int>(capacity, static_cast<int>(content.size())));
    writer.write(content.first(std::min<std::size_t>(content.size(), ::fcntl(ends[1], F_GETPIPE_SZ))));
    return "/dev/fd/" + std::to_string(ends[0]);
}

bool Case::takes(std::size_t number, std::size_t count) const {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): there is one thread.
    static const bool takes_all = std::getenv("MUSTER_FUZZ_ALL") != nullptr;
    return takes_all || size_ % count == number;
}

OutputFile scratch_output() { return OutputFile::scratch(scratch().root(), 1U << 20U); }

std::optional<Fault> attempt(const std::function<void()>& body) {
    try {
        body();
    } catch (const Error& error) {
        return error.fault();
    }
    return std::nullopt;
}

void with_and_without_salvage(const std::function<void(const Context&)>& body) {
    Context context{.threads = 1, .memory = 16U << 20U, .tmpdir = scratch().root(), .lossy = true};
    if (const std::optional<Fault> fault = attempt([&] { body(context); });
        fault == Fault::damaged || fault == Fault::truncated) {
        context.salvage = true;
        attempt([&] { body(context); });
    }
}

void must_read_back(const std::function<void(const Context&)>& read) {
    try {
        read({.threads = 1, .tmpdir = scratch().root()});
    } catch (const Error& error) {
        std::cerr << "muster refuses its own output: " << error.what() << '\n';
        std::abort();
    }
}

}  // namespace muster::fuzz
