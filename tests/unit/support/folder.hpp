#pragma once

#include <muster/base/io/input_list.hpp>

#include <string>
#include <vector>

namespace muster::test {

/// A temporary folder that goes with everything in it.
class Folder {
public:
    Folder();
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder();

    [[nodiscard]] const std::string& path() const { return path_; }
    [[nodiscard]] std::string operator/(const std::string& name) const { return path_ + "/" + name; }
    /// Hidden ones too, sorted.
    [[nodiscard]] std::vector<std::string> names() const;

private:
    std::string path_;
};

[[nodiscard]] std::string read_file(const std::string& path);
void write_file(const std::string& path, const std::string& content);

/// An input that delivers `content` through a real pipe.
[[nodiscard]] InputPointer pipe_of(const std::string& content);

}  // namespace muster::test
