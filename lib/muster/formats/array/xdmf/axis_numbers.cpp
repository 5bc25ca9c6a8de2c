#include <muster/formats/array/xdmf/axis_numbers.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>

#include <charconv>
#include <cmath>

namespace muster::formats::xdmf {

AxisNumbers::AxisNumbers(std::string_view text, std::string_view option) : option_(option) {
    for (std::string_view item : text.empty() ? std::vector<std::string_view>() : split(text, ",")) {
        if (const std::size_t sign = item.rfind('='); sign != std::string_view::npos) {
            names_.emplace_back(trim(item.substr(0, sign)));
            item.remove_prefix(sign + 1);
        }
        item = trim(item);
        double number = 0;
        const auto [end, error] = std::from_chars(item.data(), item.data() + item.size(), number);
        if (error != std::errc() || end != item.data() + item.size() || !std::isfinite(number)) {
            fail(Fault::usage, "{}: '{}' is not a number", option, item);
        }
        numbers_.push_back(number);
    }
    if (!names_.empty() && std::set(names_.begin(), names_.end()).size() != numbers_.size()) {
        fail(Fault::usage, "{}: name each axis once, or none", option);
    }
}

std::optional<double> AxisNumbers::number_for(const array::Choice& choice, std::span<const std::size_t> kept,
                                              std::size_t axis) {
    const array::Variable& variable = choice.variable;
    most_axes_ = std::max(most_axes_, variable.axes);
    std::size_t at = 0;
    if (!names_.empty()) {
        at = variable.axis_names.empty() ? names_.size()
                                         : std::ranges::find(names_, variable.axis_names[kept[axis]]) - names_.begin();
    } else if (numbers_.size() >= variable.axes) {
        at = numbers_.size() - variable.axes + kept[axis];
    } else if (numbers_.size() == kept.size()) {
        at = axis;
    } else if (numbers_.size() > 1) {
        fail(Fault::usage, "{}: has {} numbers, and '{}' has {} axes", option_, numbers_.size(), variable.name,
             variable.axes);
    }
    if (at == numbers_.size()) {
        return std::nullopt;
    }
    used_.insert(at);
    return numbers_[at];
}

void AxisNumbers::check_use(const Context& context) const {
    for (std::size_t i = 0; i < names_.size(); ++i) {
        if (!used_.contains(i)) {
            throw Error(Fault::usage,
                        fmt::format("{}: no grid has an axis '{}' that lacks coordinates", option_, names_[i]),
                        "'muster array ls' shows the axes");
        }
    }
    if (!numbers_.empty() && used_.empty()) {
        context.note(fmt::format("{} is not used, since all axes have coordinates", option_));
    } else if (names_.empty() && numbers_.size() > most_axes_) {
        fail(Fault::usage, "{}: has {} numbers, and no grid has so many axes", option_, numbers_.size());
    }
}

}  // namespace muster::formats::xdmf
