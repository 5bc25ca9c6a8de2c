#include <muster/array/shared_lists.hpp>

#include <tuple>

namespace muster::array {
namespace {

auto all_of_variable(const Variable& variable) {
    return std::tie(variable.name, variable.type, variable.axes, variable.axis_names, variable.fill,
                    variable.attributes, variable.constant, variable.local, variable.repeats_definition);
}

// Of two lists with one hash, the later is remembered.
template <class Item, class Projection>
std::shared_ptr<const std::vector<Item>> share_list(std::weak_ptr<const std::vector<Item>>& known,
                                                    std::vector<Item> list, const Projection& projection) {
    auto shared = known.lock();
    if (!shared || !std::ranges::equal(*shared, list, {}, projection, projection)) {
        list.shrink_to_fit();
        known = shared = std::make_shared<const std::vector<Item>>(std::move(list));
    }
    return shared;
}

}  // namespace

SharedVariables SharedLists::share(std::vector<Variable> variables) {
    std::size_t hash = 0;
    const auto add = [&](std::string_view text) { hash = hash * 31 + std::hash<std::string_view>()(text); };
    for (const Variable& variable : variables) {
        add(variable.name);
        for (const Attribute& attribute : variable.attributes) {
            add(as_text(attribute.elements));
        }
    }
    const std::scoped_lock lock(mutex_);
    return share_list(variables_[hash], std::move(variables), all_of_variable);
}

SharedSteps SharedLists::share(std::vector<Step> steps) {
    const std::size_t hash =
        std::hash<std::string_view>()({reinterpret_cast<const char*>(steps.data()), steps.size() * sizeof(Step)});
    const std::scoped_lock lock(mutex_);
    return share_list(steps_[hash], std::move(steps), std::identity());
}

}  // namespace muster::array
