#pragma once

#include <muster/base/io/output_file.hpp>

#include <optional>

namespace muster {

/// A command's claim on a file that it will write in place once its inputs have proved good. Until `begin`, an earlier
/// file stays as it was, a new one goes with the claim, other writers are kept out, and followers wait.
class MUSTER_INTERNAL LiveOutput {
public:
    /// Throws what `OutputFile::live` would, and if any process is seen to have the file open for writing.
    LiveOutput(std::string path, Overwrite overwrite);
    /// For an output with nothing to lose, such as a pipe.
    LiveOutput(OutputFile file) : name_(file.name()), ready_(std::move(file)) {}

    [[nodiscard]] const std::string& name() const { return name_; }
    /// Empties the file. Call it once.
    [[nodiscard]] OutputFile begin();

private:
    std::string name_;
    std::optional<OutputFile> ready_;
    int number_ = -1;
    Descriptor claim_;
    std::unique_ptr<Temporary> created_;
};

}  // namespace muster
