#pragma once

#include <muster/base/io/input_list.hpp>
#include <muster/base/io/output_file.hpp>

#include <map>
#include <optional>

namespace muster::fuzz {

/// One input of a target, unpacked into a new working folder in $TMPDIR. It is lines of "OPTION VALUE",
/// and then files, each after "\n==> NAME\n". With the option "seal", checksums are made right first.
class Case {
public:
    explicit Case(ByteView bytes);
    Case(const Case&) = delete;
    Case& operator=(const Case&) = delete;
    ~Case();

    [[nodiscard]] std::optional<std::string> option(const std::string& name) const;
    [[nodiscard]] const std::map<std::string, std::string>& options() const { return options_; }
    /// By their paths.
    [[nodiscard]] const std::map<std::string, Bytes>& files() const { return files_; }
    /// The files and folders at the top, but for the tables that options would name.
    [[nodiscard]] std::vector<std::string> arguments() const;
    /// The name of a closed pipe that holds the first file.
    [[nodiscard]] std::string pipe();
    /// Whether to take the `number`th of `count` ways on. The size picks one; with $MUSTER_FUZZ_ALL, all are taken.
    [[nodiscard]] bool takes(std::size_t number, std::size_t count) const;

private:
    std::size_t size_;
    std::map<std::string, std::string> options_;
    std::map<std::string, Bytes> files_;
    std::vector<Descriptor> pipes_;
};

[[nodiscard]] OutputFile scratch_output();

/// Runs `body`, and returns the fault if it throws the library's error.
std::optional<Fault> attempt(const std::function<void()>& body);

/// Runs `body` strictly, and again with salvage if it met damage.
void with_and_without_salvage(const std::function<void(const Context&)>& body);

/// Ends the program if `read` refuses what muster has just written.
void must_read_back(const std::function<void(const Context&)>& read);

}  // namespace muster::fuzz
