#include <muster/array/subscript.hpp>

#include <muster/array/grid.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>

#include <fmt/ranges.h>

namespace muster::array {
namespace {

std::vector<Subscript> by_name(const std::vector<std::string_view>& items, const Variable& variable,
                               const std::string& what) {
    std::vector<Subscript> subscripts(variable.axes);
    std::vector<bool> given(variable.axes);
    for (const std::string_view item : items) {
        const std::size_t sign = item.find('=');
        if (sign == std::string_view::npos) {
            if (trim(item) != "...") {
                fail(Fault::usage, "{}: give every axis by name, or none", what);
            }
            continue;
        }
        const std::string_view name = trim(item.substr(0, sign));
        const auto& names = variable.axis_names;
        const std::optional<std::size_t> position = name.starts_with('#') ? to_integer(name.substr(1)) : std::nullopt;
        if (position ? *position >= variable.axes : std::ranges::count(names, name) != 1) {
            throw Error(Fault::usage, fmt::format("{}: '{}' is not the name of one axis", what, name),
                        names.empty()
                            ? "its axes have no names: select by position"
                            : fmt::format("its axes are {}; steps go by --step or --time", fmt::join(names, ", ")));
        }
        const std::size_t axis = position.value_or(std::ranges::find(names, name) - names.begin());
        if (given[axis]) {
            fail(Fault::usage, "{}: axis '{}' is given twice", what, names.empty() ? name : names[axis]);
        }
        given[axis] = true;
        subscripts[axis] = parse_subscript(item.substr(sign + 1), what);
    }
    return subscripts;
}

std::vector<Subscript> by_position(const std::vector<std::string_view>& items, const Variable& variable,
                                   const std::string& what) {
    const auto ellipses = static_cast<std::size_t>(std::ranges::count(items, "...", trim));
    const std::size_t given = items.size() - ellipses;
    if (ellipses > 1) {
        fail(Fault::usage, "{}: '...' may come only once", what);
    }
    if (given > variable.axes || (given < variable.axes && ellipses == 0)) {
        throw Error(Fault::usage, fmt::format("{}: gives {} axes, and the variable has {}", what, given, variable.axes),
                    "'...' stands for the other axes; steps are no axis, and go by --step or --time");
    }
    std::vector<Subscript> subscripts;
    for (const std::string_view item : items) {
        if (trim(item) == "...") {
            subscripts.resize(subscripts.size() + variable.axes - given);
        } else {
            subscripts.push_back(parse_subscript(item, what));
        }
    }
    return subscripts;
}

}  // namespace

Subscript parse_subscript(std::string_view text, std::string_view what) {
    const std::vector<std::string_view> parts = split(text, ":");
    const auto number = [&](std::size_t part) -> std::optional<std::int64_t> {
        if (part >= parts.size() || (parts.size() > 1 && trim(parts[part]).empty())) {
            return std::nullopt;
        }
        return parse_integer(trim(parts[part]), what, no_step + 1);
    };
    const Subscript subscript{
        .start = number(0), .stop = number(1), .stride = number(2), .is_index = parts.size() == 1};
    if (parts.size() > 3 || subscript.stride == 0) {
        fail(Fault::usage, "{}: '{}' is not START:STOP:STRIDE with a stride other than 0", what, trim(text));
    }
    return subscript;
}

std::vector<Subscript> parse_subscripts(std::string_view text, const Variable& variable, const std::string& what) {
    std::vector<std::string_view> items = split(text, ",");
    if (trim(items.back()).empty()) {
        items.pop_back();
    }
    return text.find('=') != std::string_view::npos ? by_name(items, variable, what)
                                                    : by_position(items, variable, what);
}

std::pair<std::int64_t, std::int64_t> IndexRange::positions_in(std::int64_t begin, std::int64_t end) const {
    const std::int64_t first = stride > 0 ? divide_up(begin - start, stride) : divide_up(start - end + 1, -stride);
    const std::int64_t last = stride > 0 ? divide_up(end - start, stride) : divide_up(start - begin + 1, -stride);
    return {std::clamp<std::int64_t>(first, 0, count), std::clamp<std::int64_t>(last, 0, count)};
}

std::optional<IndexRange> resolve(const Subscript& subscript, const Coords& shape, const Box& window,
                                  std::size_t axis) {
    const std::int64_t length = shape[axis];
    const std::int64_t stride = subscript.stride.value_or(1);
    bool inside = true;
    const auto bound = [&](std::optional<std::int64_t> given, std::int64_t open_end, std::int64_t most) {
        if (!given) {
            return open_end;
        }
        inside = inside && *given >= -length && *given <= most;
        return *given < 0 ? *given + length : *given;
    };
    const bool upward = stride > 0;
    const std::int64_t start = bound(subscript.start, upward ? window.origin[axis] : window.end(axis) - 1,
                                     upward && !subscript.is_index ? length : length - 1);
    const std::int64_t stop = bound(subscript.stop, upward ? window.end(axis) : window.origin[axis] - 1, length);
    if (!inside) {
        return std::nullopt;
    }
    const std::int64_t count =
        upward ? divide_up(stop - start + (subscript.wraps ? length : 0), stride) : divide_up(start - stop, -stride);
    IndexRange range{.start = start, .count = subscript.is_index ? 1 : std::max<std::int64_t>(count, 0)};
    // A stride that is never taken could be large enough to overflow a product.
    range.stride = range.count > 1 ? stride : 1;
    return range;
}

std::string to_text(const Subscript& subscript) {
    const auto text = [](std::optional<std::int64_t> number) { return number ? std::to_string(*number) : ""; };
    return text(subscript.start) + (subscript.is_index ? "" : ":") + text(subscript.stop) +
           (subscript.stride ? ":" : "") + text(subscript.stride);
}

std::string steps_text(const std::vector<Step>& steps) {
    std::vector<std::string> items;
    for (std::size_t first = 0; first < steps.size();) {
        const auto gap = [&](std::size_t at) { return wrapping_subtract(steps[at], steps[at - 1]); };
        std::size_t end = first + 1;
        while (end < steps.size() && gap(end) == gap(first + 1) && steps[end] < std::numeric_limits<Step>::max()) {
            ++end;
        }
        constexpr std::size_t shortest_range = 4;
        if (end - first < shortest_range) {
            items.push_back(std::to_string(steps[first++]));
        } else {
            const std::string stride = gap(first + 1) == 1 ? "" : fmt::format(":{}", gap(first + 1));
            items.push_back(fmt::format("{}:{}{}", steps[first], steps[end - 1] + 1, stride));
            first = end;
        }
    }
    return fmt::format("{}", fmt::join(items, ","));
}

}  // namespace muster::array
