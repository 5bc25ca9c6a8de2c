#include <support/folder.hpp>

#include <muster/base/bytes.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <thread>

namespace muster::test {

// In memory where possible, since every finished output is synced.
Folder::Folder()
    : path_((::access("/dev/shm", W_OK) == 0 ? "/dev/shm" : std::filesystem::temp_directory_path()) /
            "muster-test-XXXXXX") {
    if (::mkdtemp(path_.data()) == nullptr) {
        throw_system_error(path_, "create", errno);
    }
}

Folder::~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::vector<std::string> Folder::names() const {
    std::vector<std::string> found;
    for (const auto& entry : std::filesystem::directory_iterator(path_)) {
        found.push_back(entry.path().filename());
    }
    std::ranges::sort(found);
    return found;
}

std::string read_file(const std::string& path) {
    std::ostringstream content;
    content << std::ifstream(path, std::ios::binary).rdbuf();
    return content.str();
}

void write_file(const std::string& path, const std::string& content) {
    std::ofstream(path, std::ios::binary) << content;
}

InputPointer pipe_of(const std::string& content) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0 || std::signal(SIGPIPE, SIG_IGN) == SIG_ERR) {
        throw_system_error("a pipe", "create", errno);
    }
    std::thread([content, end = Descriptor(ends[1], "a pipe")] {
        try {
            end.write(as_bytes(content));
        } catch (const Error&) {
            return;  // The reader stopped early, which is for its test to judge.
        }
    }).detach();
    return std::make_shared<InputFile>(Descriptor(ends[0], "a pipe"));
}

}  // namespace muster::test
