#include <muster/formats/marks.hpp>

#include <muster/base/parse.hpp>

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

}  // namespace muster::formats::marks
