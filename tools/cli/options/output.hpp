#pragma once

// Make one of these before `Invocation::parse`, and ask it after.

#include <cli/invocation.hpp>
#include <cli/options/text_name.hpp>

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
    /// Throws unless each row can be read as soon as it is written.
    void require_lines() const;

protected:
    void offer_report(Invocation& call);
    /// Whether the command prints a JSON document of its own in the place of rows.
    [[nodiscard]] bool is_report() const {
        return wants_report_ || (has_report_ && columns_.empty() && name().is_json);
    }

private:
    [[nodiscard]] TextName name() const { return {path(), wants_report_ ? "json" : to()}; }

    Context* context_;
    std::vector<std::string> columns_;
    bool no_header_ = false;
    bool has_report_ = false;
    bool wants_report_ = false;
};

/// Text output that can be one JSON document instead.
class ReportOutput : public TextOutput {
public:
    explicit ReportOutput(Invocation& call) : TextOutput(call) { offer_report(call); }

    [[nodiscard]] bool json() const { return is_report(); }
};

}  // namespace muster::cli
