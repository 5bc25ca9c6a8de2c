#include <muster/formats/array/gridded/marks.hpp>

#include <muster/base/text/parse.hpp>

#include <fmt/core.h>

#include <array>

namespace muster::formats::marks {

std::optional<std::vector<array::Step>> parse_steps(std::string_view text, std::int64_t length) {
    std::vector<array::Step> numbers;
    for (const std::string_view item : text.empty() ? std::vector<std::string_view>() : split(text, ",")) {
        const std::vector<std::string_view> parts = split(item, ":");
        const std::optional<array::Step> first = to_integer(parts[0]);
        const std::optional<array::Step> end = parts.size() > 1 ? to_integer(parts[1]) : first;
        const std::int64_t stride = parts.size() > 2 ? to_integer(parts[2]).value_or(0) : 1;
        if (!first || !end || stride < 1 || *first <= (numbers.empty() ? array::no_step : numbers.back())) {
            return std::nullopt;
        }
        array::Step step = *first;
        do {
            numbers.push_back(step);
        } while (std::ssize(numbers) <= length && !__builtin_add_overflow(step, stride, &step) && step < *end);
    }
    return std::ssize(numbers) == length ? std::optional(numbers) : std::nullopt;
}

std::string name_for(std::string_view mark, std::string_view path) {
    return std::string(path).insert(path.rfind('/') + 1, mark);
}

std::optional<std::string> subject_of(std::string_view mark, std::string_view name) {
    const std::size_t leaf = name.rfind('/') + 1;
    return name.substr(leaf).starts_with(mark) ? std::optional(std::string(name).erase(leaf, mark.size()))
                                               : std::nullopt;
}

bool belongs_to_hdf5(std::string_view name) {
    constexpr std::array all{named_type, link,       type,    same_as, unwritten, axes,
                             scale,      null_space, comment, type_of, shape_of};
    return std::ranges::any_of(all, [&](std::string_view mark) {
        return mark.ends_with('_') ? subject_of(mark, name).has_value() : name == mark;
    });
}

std::vector<AxisFact> parse_axes(std::string_view text) {
    std::vector<AxisFact> facts;
    for (const std::string_view line : split(text, "\n")) {
        const std::vector<std::string_view> words = split(line, " ");
        if (const std::int64_t axis = words.size() > 1 ? to_integer(words[0]).value_or(-1) : -1; axis >= 0) {
            const std::size_t rest = std::min(words[0].size() + words[1].size() + 2, line.size());
            facts.push_back({static_cast<std::size_t>(axis), std::string(words[1]), std::string(line.substr(rest))});
        }
    }
    return facts;
}

array::Attribute axes_attribute(const std::vector<AxisFact>& facts) {
    std::string text;
    for (const AxisFact& fact : facts) {
        text += fmt::format("{}{} {}{}{}", text.empty() ? "" : "\n", fact.axis, fact.word,
                            fact.value.empty() ? "" : " ", fact.value);
    }
    return array::Attribute::text(std::string(axes), text);
}

}  // namespace muster::formats::marks
