#pragma once

// Make one of these before `Invocation::parse`, and ask it after.

#include <cli/invocation.hpp>

#include <muster/base/text_table.hpp>
#include <muster/formats/registry.hpp>

namespace muster::cli {

/// What data and text output share: where it goes, and in which format.
class OutputOptions {
public:
    OutputOptions(const OutputOptions&) = delete;
    OutputOptions& operator=(const OutputOptions&) = delete;

    /// "-" is standard output.
    [[nodiscard]] const std::string& path() const { return path_; }
    [[nodiscard]] const std::string& to() const { return to_; }
    [[nodiscard]] bool is_given() const { return path_ != "-" || !to_.empty(); }
    [[nodiscard]] Overwrite overwrite() const { return force_ ? Overwrite::yes : Overwrite::no; }

protected:
    OutputOptions(Invocation& call, const std::string& formats, const std::string& formats_help);
    ~OutputOptions() = default;

private:
    std::string path_ = "-";
    std::string to_;
    bool force_ = false;
};

class DataOutput : public OutputOptions {
public:
    explicit DataOutput(Invocation& call);

    [[nodiscard]] const formats::Format& format(formats::Half half) const;
    /// Refuses a terminal.
    [[nodiscard]] OutputFile open(const formats::Format& format) const;
};

class TextOutput : public OutputOptions {
public:
    explicit TextOutput(Invocation& call);

    [[nodiscard]] TableOptions table_options() const;
    [[nodiscard]] OutputFile open() const;

private:
    Context* context_;
    std::vector<std::string> columns_;
    bool no_header_ = false;
};

/// Text output that can be one JSON document instead.
class ReportOutput : public TextOutput {
public:
    explicit ReportOutput(Invocation& call);

    [[nodiscard]] bool json() const { return json_; }

private:
    bool json_ = false;
};

}  // namespace muster::cli
