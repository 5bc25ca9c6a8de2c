#include <muster/formats/array/zarr/written_files.hpp>

#include <muster/array/grid.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/array/zarr/codecs.hpp>

#include <fmt/ranges.h>

namespace muster::formats::zarr {
namespace {

using array::Coords;

// -1 stands for what is no number.
Coords numbers_in(std::string_view text, std::string_view separators) {
    Coords numbers;
    for (const std::string_view part : text.empty() ? std::vector<std::string_view>() : split(text, separators)) {
        numbers.push_back(to_integer(part).value_or(-1));
    }
    return numbers;
}

}  // namespace

WrittenFiles::WrittenFiles(Coords shape, Coords file_shape, std::string_view fill)
    : shape_(std::move(shape)),
      file_shape_(std::move(file_shape)),
      layout_(fmt::format("{:08x}", crc32c(as_bytes(fmt::format("{} {}", fmt::join(file_shape_, "x"), fill))))) {}

std::optional<WrittenFiles> WrittenFiles::parse(std::string_view text, const Coords& shape, const Coords& file_shape,
                                                std::string_view fill) {
    const std::vector<std::string_view> words = split(text, "= ");
    if (words.size() != 6) {
        return std::nullopt;
    }
    WrittenFiles files(numbers_in(words[1], "x"), file_shape, fill);
    const Coords bounds = numbers_in(words[5], ":,");
    for (std::size_t i = 0; i + 1 < bounds.size(); i += 2) {
        files.blank_[bounds[i]] = bounds[i + 1];
    }
    const bool fits = files.shape_.size() == shape.size() && array::Box::whole(files.shape_).lies_in(shape);
    return fits && files.text() == text ? std::optional(files) : std::nullopt;
}

std::string WrittenFiles::text() const {
    std::vector<std::string> runs;
    runs.reserve(blank_.size());
    for (const auto& [first, end] : blank_) {
        runs.push_back(fmt::format("{}:{}", first, end));
    }
    return fmt::format("shape={} layout={} blank={}", fmt::join(shape_, "x"), layout_, fmt::join(runs, ","));
}

void WrittenFiles::add_blank(const Coords& cell) {
    const std::int64_t position = position_of(cell);
    const auto next = blank_.extract(position + 1);
    const std::int64_t end = next ? next.mapped() : position + 1;
    const auto after = blank_.upper_bound(position);
    const bool goes_on = after != blank_.begin() && std::prev(after)->second == position;
    (goes_on ? std::prev(after)->second : blank_[position]) = end;
}

bool WrittenFiles::must_have(const Coords& cell) const {
    if (!std::ranges::equal(cell, shape_, std::less())) {
        return false;
    }
    const std::int64_t position = position_of(cell);
    const auto after = blank_.upper_bound(position);
    return after == blank_.begin() || std::prev(after)->second <= position;
}

std::int64_t WrittenFiles::position_of(const Coords& cell) const {
    return array::cell_position(array::Box::whole(shape_), file_shape_, cell);
}

}  // namespace muster::formats::zarr
