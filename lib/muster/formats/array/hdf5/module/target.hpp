#pragma once

#include <muster/base/io/output_file.hpp>

#include <optional>

namespace muster::formats::hdf5::writer {

/// A file that a library can open by name and seek in: the output's temporary, or a spool if the output is a pipe.
class Target {
public:
    /// Without an output, there is no file.
    Target(const Context& context, OutputFile* output);

    /// Absolute, so that libnetcdf takes it for no URL.
    [[nodiscard]] const std::string& path() const { return path_; }
    /// For messages.
    [[nodiscard]] const std::string& name() const { return file_.name(); }
    /// When the library has closed the file.
    void deliver();

private:
    OutputFile* output_;
    std::optional<Temporary> spool_;
    std::string path_;
    Descriptor file_;
    unsigned permissions_ = 0;
};

}  // namespace muster::formats::hdf5::writer
