#include <cli/options/output.hpp>

#include <cli/screen.hpp>

#include <muster/base/io/file_writers.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/multi_file.hpp>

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
    const formats::Format& format = formats::output_format(half, path(), to());
    if (lower_case(path()).ends_with(".gz") && format.extensions.find(".gz") == std::string_view::npos) {
        throw Error(Fault::usage, path() + ": this format is not written with gzip",
                    "'cat' writes text so; or pipe the output to gzip");
    }
    return format;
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
    : OutputOptions(call, "tsv|csv|json|jsonl|table", "Default: by FILE's extension, or tsv; table on a terminal"),
      context_(&call.context()) {
    call.after_parsing([this] { static_cast<void>(name()); });
    call.repeated("--columns", "A,B", "The columns to print, in order", [this](const std::string& text) {
        for (const std::string_view name : split(text, ",")) {
            columns_.emplace_back(name);
        }
    });
    call.flag("--no-header", no_header_, "Leave out the line of column names");
}

TableOptions TextOutput::table_options() const {
    TableOptions options{.style = name().style, .columns = columns_, .header = !no_header_};
    if (!is_given() && columns_.empty()) {
        options.screen = screen_size().ws_col;
    }
    return options;
}

OutputFile TextOutput::open() const {
    OutputFile file = OutputFile::atomic(path(), overwrite());
    name().apply_to(file, !is_report());
    if (file.is_terminal()) {
        context_->on_progress = nullptr;  // The bar would be drawn over the rows.
    }
    return file;
}

void TextOutput::require_lines() const {
    if (name().is_json || name().is_gzipped) {
        throw Error(Fault::usage, "--follow writes line by line, which one JSON document and gzip do not allow",
                    "JSON Lines (.jsonl) does");
    }
}

void TextOutput::offer_report(Invocation& call) {
    has_report_ = true;
    call.flag("--json", wants_report_, "Print one JSON document");
}

}  // namespace muster::cli
