#include <cli/options/text_name.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/io/encodings.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/registry.hpp>

#include <filesystem>

namespace muster::cli {
namespace {

// Any other ending, such as .txt or a job's number, may be that of a text.
bool promises_another_format(std::string_view extension) {
    std::vector<std::string_view> known = split(
        ".parquet .arrow .feather .orc .avro .xlsx .xls .ods .npz .mat .pkl .rds .db .sqlite .xml .html .yaml .yml "
        ".png .svg .pdf .jpg .jpeg .gif .tif .tiff .vtk .vti .vtu .grib .grib2 .fits .bp .hdf .cdf "
        ".zst .bz2 .xz .lz4 .zip .tar .tgz .7z",
        " ");
    for (const formats::Half half : {formats::Half::array, formats::Half::trace}) {
        for (const formats::Format* format : formats::formats_of(half)) {
            std::ranges::copy(split(format->extensions, " "), std::back_inserter(known));
        }
    }
    return !extension.empty() && std::ranges::count(known, extension) > 0;
}

}  // namespace

TextName::TextName(const std::string& path, const std::string& to) {
    std::filesystem::path name = lower_case(path);
    is_gzipped = name.extension() == ".gz";
    const std::string extension = (is_gzipped ? name.stem() : name).extension();
    const std::string format = to.empty() ? extension.substr(extension.empty() ? 0 : 1) : lower_case(to);
    is_json = format == "json";
    if (is_json || format == "ndjson") {
        style = TableStyle::jsonl;
    } else if (!to.empty() || format == "tsv" || format == "csv" || format == "jsonl") {
        style = parse_table_style(format);
    } else if (promises_another_format(extension)) {
        throw Error(Fault::usage, fmt::format("{}: this command writes text, and no {} file", path, extension),
                    "end the name in .tsv, .csv, .json or .jsonl, and perhaps .gz; 'merge' and 'extract' write data");
    }
}

void TextName::apply_to(OutputFile& file, bool has_rows) const {
    if (is_gzipped) {
        file.encode(gzip_encoding());
    }
    if (is_json && has_rows) {
        file.encode(json_array_encoding());
    }
}

}  // namespace muster::cli
