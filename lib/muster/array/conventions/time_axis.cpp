#include <muster/array/conventions/time_axis.hpp>

#include <muster/array/model.hpp>
#include <muster/base/text/parse.hpp>

namespace muster::array {

std::string_view group_prefix(std::string_view name) {
    name = bare_name(name);
    return name.substr(0, name.rfind('/') + 1);
}

void TimeFinder::consider(std::size_t number, const Variable& variable) {
    if (variable.axes > 0 || variable.local) {
        return;
    }
    constexpr std::array<std::string_view, 6> usual_names{"time",       "time_counter", "t",
                                                          "ocean_time", "scrum_time",   "xtime"};
    const std::string_view group = group_prefix(variable.name);
    const std::string_view leaf = bare_name(variable.name).substr(group.size());
    const std::array signs{step_axes_->contains(leaf), text_attribute(variable.attributes, "axis") == "T",
                           std::ranges::count(usual_names, lower_case(leaf)) > 0,
                           text_attribute(variable.attributes, "standard_name") == "time"};
    const auto* const surest = std::ranges::find(signs, true);
    if (const std::optional<TimeUnits> units = surest == signs.end() ? std::nullopt : TimeUnits::of(variable)) {
        // A date says more than a length of time, whatever its name.
        const std::pair own(static_cast<int>(surest - signs.begin() + (units->epoch().has_origin() ? 0 : signs.size())),
                            number);
        auto& best = best_.try_emplace(std::string(group), own).first->second;
        best = std::min(best, own);
    }
}

std::map<std::string, std::size_t, std::less<>> TimeFinder::found() const {
    std::map<std::string, std::size_t, std::less<>> numbers;
    for (const auto& [group, best] : best_) {
        numbers.emplace(group, best.second);
    }
    return numbers;
}

}  // namespace muster::array
