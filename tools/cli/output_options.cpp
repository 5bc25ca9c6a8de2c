#include <cli/output_options.hpp>

#include <cli/screen.hpp>

#include <muster/base/file_writers.hpp>
#include <muster/base/parse.hpp>
#include <muster/formats/bundles.hpp>

namespace muster::cli {

OutputOptions::OutputOptions(Invocation& call, const std::string& formats, const std::string& formats_help) {
    call.group("Output");
    call.option("-o,--output", "FILE", "Where to write (default: standard output)", path_);
    call.option("--to", formats, formats_help, to_);
    call.flag("-f,--force", force_, "Replace FILE if it exists");
}

DataOutput::DataOutput(Invocation& call)
    : OutputOptions(call, "FORMAT", "Format of the output (default: by FILE's extension, or native)") {
    constexpr std::int64_t highest_level = 19;
    Context& context = call.context();
    call.option("--level", "N", "Level of compression, up to 19; 0 stores raw (default 1)",
                [&context](const std::string& text) {
                    context.level = static_cast<int>(parse_integer(text, "--level", 0, highest_level));
                });
    call.flag("--lossy", context.lossy, "Leave out what the output format cannot hold");
}

const formats::Format& DataOutput::format(formats::Half half) const {
    return formats::output_format(half, path(), to());
}

OutputFile DataOutput::open(const formats::Format& format) const {
    OutputFile file = format.open_output(path(), overwrite());
    // The commit would refuse too, but only after all the work.
    refuse_if_written(file.temporary().empty() ? std::vector<std::string>() : formats::parts_of(path()));
    if (format.is_own_folder != nullptr && overwrite() == Overwrite::no) {
        if (const auto parts = formats::parts_of(path()); parts.size() > 1) {
            throw Error(Fault::usage, parts.back() + ": already exists", "--force replaces it");
        }
    }
    if (file.is_terminal()) {
        throw Error(Fault::usage, "binary data is not written to a terminal",
                    "give -o FILE, or pipe it on; 'cat' and 'ls' print text");
    }
    return file;
}

TextOutput::TextOutput(Invocation& call)
    : OutputOptions(call, "tsv|csv|jsonl|table", "Default: table on a terminal, otherwise tsv"),
      context_(&call.context()) {
    call.repeated("--columns", "A,B", "The columns to print, in order", [this](const std::string& text) {
        for (const std::string_view name : split(text, ",")) {
            columns_.emplace_back(name);
        }
    });
    call.flag("--no-header", no_header_, "Leave out the line of column names");
}

TableOptions TextOutput::table_options() const {
    TableOptions options{.columns = columns_, .header = !no_header_};
    if (!is_given() && columns_.empty()) {
        options.screen = screen_size().ws_col;
    }
    for (const std::string_view extension : {".csv", ".jsonl"}) {
        if (lower_case(path()).ends_with(extension)) {
            options.style = parse_table_style(extension.substr(1));
        }
    }
    if (!to().empty()) {
        options.style = parse_table_style(to());
    }
    return options;
}

OutputFile TextOutput::open() const {
    OutputFile file = OutputFile::atomic(path(), overwrite());
    if (file.is_terminal()) {
        context_->on_progress = nullptr;  // The bar would be drawn over the rows.
    }
    return file;
}

ReportOutput::ReportOutput(Invocation& call) : TextOutput(call) {
    call.flag("--json", json_, "Print one JSON document");
}

}  // namespace muster::cli
