#include <cli/options/numbered_outputs.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/multi_file.hpp>

namespace muster::cli {

NumberedOutputs::NumberedOutputs(const DataOutput& output, char letter, formats::Half half) : output_(&output) {
    const std::string& path = output.path();
    const std::size_t sign = path.rfind('%');
    const std::size_t end = sign == std::string::npos ? sign : path.find_first_not_of("0123456789", sign + 1);
    if (end == std::string::npos || path[end] != letter) {
        throw Error(Fault::usage, fmt::format("-o needs %{} for each file's number", letter),
                    fmt::format("as in -o 'part.%{0}.EXT', or %04{0} for four digits", letter));
    }
    before_ = path.substr(0, sign);
    width_ = end == sign + 1 ? 0 : parse_integer(path.substr(sign + 1, end - sign - 1), "-o", 0, 20);
    after_ = path.substr(end + 1);
    // Tiles are often named ocean.nc.0007.
    format_ = &formats::output_format(
        half, after_.empty() ? before_.substr(0, before_.find_last_not_of("._-") + 1) : path, output.to());
}

std::string NumberedOutputs::path_of(std::int64_t number) const {
    return fmt::format("{}{:0{}}{}", before_, number, std::max<std::size_t>(width_, 1), after_);
}

OutputFile& NumberedOutputs::open(std::int64_t number, std::span<const Input> inputs) {
    const std::string path = path_of(last_number_ = number);
    formats::refuse_harm(inputs, path);
    return files_.emplace_back(format_->open_output(path, output_->overwrite()));
}

void NumberedOutputs::commit(const Context& context) {
    std::vector<OutputFile*> all;
    std::ranges::transform(files_, std::back_inserter(all), [](OutputFile& file) { return &file; });
    OutputFile::commit_together(all);
    if (const std::string next = path_of(last_number_ + 1); status_of(next).type != FileStatus::Type::missing) {
        context.note(next + ": is left from before, and is no part of this set");
    }
}

}  // namespace muster::cli
