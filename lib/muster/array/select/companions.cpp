#include <muster/array/select/companions.hpp>

#include <muster/array/conventions/recoding.hpp>
#include <muster/array/numbers.hpp>
#include <muster/array/select/coordinates.hpp>
#include <muster/array/subscript.hpp>
#include <muster/base/text/parse.hpp>

#include <fmt/ranges.h>

#include <deque>

namespace muster::array {
namespace {

constexpr std::array<std::string_view, 6> naming_attributes{"coordinates",   "bounds",       "climatology",
                                                            "cell_measures", "grid_mapping", "quantization"};

std::string_view without_group(std::string_view path) { return path.substr(path.rfind('/') + 1); }

struct Companion {
    std::size_t number = 0;
    /// For each of its axes, that of the variable which it describes. Any other stays whole.
    std::vector<std::optional<std::size_t>> axes;
};

Companion companion_of(const Dataset& dataset, std::size_t number, std::size_t described, bool is_bounds) {
    const Variable& own = dataset.variables()[number];
    const Variable& other = dataset.variables()[described];
    Companion companion{.number = number, .axes = std::vector<std::optional<std::size_t>>(own.axes)};
    if (const std::optional<Coordinate> coordinate =
            is_bounds ? std::nullopt : as_coordinate(dataset, number, described)) {
        companion.axes.assign(coordinate->axes.begin(), coordinate->axes.end());
        return companion;
    }
    for (std::size_t axis = 0; axis < own.axes && !other.local; ++axis) {
        const std::string name = own.axis_names.empty() ? "" : own.axis_names[axis];
        const auto namesake = name.empty() ? other.axis_names.end() : std::ranges::find(other.axis_names, name);
        if (namesake != other.axis_names.end()) {
            companion.axes[axis] = namesake - other.axis_names.begin();
        } else if (is_bounds && axis < other.axes && own.axes == other.axes + 1 &&
                   (name.empty() || other.axis_names.empty())) {
            companion.axes[axis] = axis;
        }
    }
    return companion;
}

std::vector<Companion> companions_of(const Dataset& dataset, std::size_t described) {
    std::vector<Companion> companions;
    for (const Coordinate& coordinate : coordinates_of(dataset, described)) {
        companions.push_back({coordinate.number, {coordinate.axes.begin(), coordinate.axes.end()}});
    }
    const Variable& variable = dataset.variables()[described];
    for (const std::string_view attribute : naming_attributes) {
        for (const std::string_view name : names_in(attribute, text_attribute(variable.attributes, attribute))) {
            const std::optional<std::size_t> number = find_near(dataset, variable.name, name);
            if (number && *number != described && !dataset.variables()[*number].local &&
                std::ranges::count(companions, *number, &Companion::number) == 0) {
                companions.push_back(
                    companion_of(dataset, *number, described, attribute == "bounds" || attribute == "climatology"));
            }
        }
    }
    if (const std::optional<std::size_t> bounds = unnamed_bounds_of(dataset, described)) {
        companions.push_back(companion_of(dataset, *bounds, described, true));
    }
    return companions;
}

class CompanionFinder {
public:
    CompanionFinder(const Dataset& dataset, const std::vector<bool>& excluded, std::vector<Choice>& choices)
        : dataset_(&dataset), excluded_(&excluded), choices_(&choices), chosen_(choices.size()) {}

    void run() {
        std::set<std::size_t> needed;
        for (const Choice& choice : *choices_) {
            for (const Companion& companion : companions_of(*dataset_, choice.number)) {
                needed.insert(companion.number);
            }
        }
        for (std::size_t i = 0; i < chosen_; ++i) {
            const Choice& choice = (*choices_)[i];
            if (choice.subscripts.empty() && needed.contains(choice.number)) {
                undecided_.emplace(choice.number, i);
            } else {
                enlist(i);
            }
        }
        while (!waiting_.empty() || !undecided_.empty()) {
            if (waiting_.empty()) {
                enlist(undecided_.extract(undecided_.begin()).mapped());
            }
            serve(waiting_.front());
            waiting_.pop_front();
        }
    }

private:
    /// Equal for subscripts that take the same cells. Empty for all of a variable.
    using Cut = std::vector<std::array<std::int64_t, 4>>;

    [[nodiscard]] Cut cut_of(std::size_t number, const std::vector<Subscript>& subscripts) const {
        const Coords shape = subscripts.empty() ? Coords() : first_shape(*dataset_, number);
        Cut cut;
        bool is_whole = true;
        for (std::size_t axis = 0; axis < std::min(shape.size(), subscripts.size()); ++axis) {
            // One that passes the end is refused later.
            const IndexRange range =
                resolve(subscripts[axis], shape, Box::whole(shape), axis).value_or(IndexRange{.start = -1});
            cut.push_back({range.start, range.count, range.stride, subscripts[axis].is_index ? 1 : 0});
            is_whole &= cut.back() == std::array<std::int64_t, 4>{0, shape[axis], 1, 0};
        }
        return is_whole ? Cut() : cut;
    }

    void enlist(std::size_t position) {
        const Choice& choice = (*choices_)[position];
        copies_[choice.number].try_emplace(cut_of(choice.number, choice.subscripts), position);
        waiting_.push_back(position);
    }

    [[nodiscard]] std::string unused_suffix(const Variable& variable) const {
        for (int number = 2;; ++number) {
            const std::string name = fmt::format("{}_{}", variable.name, number);
            const auto uses_it = [&](const Choice& choice) {
                return choice.variable.name == name ||
                       std::ranges::count(choice.variable.axis_names, without_group(name)) > 0;
            };
            if (!dataset_->find(name) && std::ranges::none_of(*choices_, uses_it)) {
                return name.substr(variable.name.size());
            }
        }
    }

    // Returns the position of the choice that has this cut of it.
    std::size_t bring(std::size_t number, std::vector<Subscript> subscripts, const std::string& for_whom) {
        const Cut cut = cut_of(number, subscripts);
        if (const auto known = copies_[number].find(cut); known != copies_[number].end()) {
            return known->second;
        }
        subscripts.resize(cut.empty() ? 0 : subscripts.size());
        if (const auto chosen = undecided_.extract(number)) {
            (*choices_)[chosen.mapped()].subscripts = std::move(subscripts);
            enlist(chosen.mapped());
            return chosen.mapped();
        }
        Choice choice{.number = number, .variable = dataset_->variables()[number], .subscripts = std::move(subscripts)};
        if (!copies_[number].empty()) {
            const std::string suffix = unused_suffix(choice.variable);
            refer_to_copy(choice, number, suffix);
            dataset_->context().note(fmt::format("'{0}' needs another cut of '{1}', which becomes '{1}{2}'", for_whom,
                                                 choice.variable.name, suffix));
            choice.variable.name += suffix;
        }
        choices_->push_back(std::move(choice));
        enlist(choices_->size() - 1);
        return choices_->size() - 1;
    }

    // Has the choice's axes and attributes name the copy of a variable in the place of that variable.
    void refer_to_copy(Choice& choice, std::size_t number, const std::string& suffix) const {
        const Variable& original = dataset_->variables()[choice.number];
        const auto names_it = [&](std::string_view name) {
            return find_near(*dataset_, original.name, name) == number;
        };
        for (std::string& axis : choice.variable.axis_names) {
            axis += dataset_->variables()[number].axes == 1 && names_it(axis) ? suffix : "";
        }
        for (Attribute& attribute : choice.variable.attributes) {
            if (std::ranges::count(naming_attributes, attribute.name) == 0) {
                continue;
            }
            const std::string_view text = text_attribute(choice.variable.attributes, attribute.name);
            std::string changed(text);
            for (const std::string_view name : names_in(attribute.name, text)) {
                const std::size_t rest = text.size() - (name.data() - text.data()) - name.size();
                changed.insert(changed.size() - rest, names_it(name) ? suffix : "");
            }
            attribute = changed == text ? attribute : Attribute::text(attribute.name, changed);
        }
    }

    // An index leaves no axis for a reader to find the coordinate by.
    static void name_as_coordinate(Variable& variable, std::string_view name) {
        const std::string_view known = text_attribute(variable.attributes, "coordinates");
        if (std::ranges::count(names_in("coordinates", known), name) == 0) {
            Attribute longer =
                Attribute::text("coordinates", fmt::format("{}{}{}", known, known.empty() ? "" : " ", name));
            std::erase_if(variable.attributes,
                          [](const Attribute& attribute) { return attribute.name == "coordinates"; });
            variable.attributes.push_back(std::move(longer));
        }
    }

    void serve(std::size_t position) {
        const std::size_t described = (*choices_)[position].number;
        const std::vector<Subscript> own = (*choices_)[position].subscripts;
        for (const Companion& companion : companions_of(*dataset_, described)) {
            if ((*excluded_)[companion.number]) {
                continue;
            }
            std::vector<Subscript> subscripts;
            for (std::size_t i = 0; i < companion.axes.size() && !own.empty(); ++i) {
                const std::optional<std::size_t> axis = companion.axes[i];
                subscripts.push_back(axis ? own[*axis] : Subscript());
            }
            const bool is_point = subscripts.size() == 1 && subscripts.front().is_index;
            const std::size_t copy =
                bring(companion.number, std::move(subscripts), (*choices_)[position].variable.name);
            const std::string name = (*choices_)[copy].variable.name;
            const Variable& original = dataset_->variables()[companion.number];
            if (name != original.name) {
                refer_to_copy((*choices_)[position], companion.number, name.substr(original.name.size()));
            }
            if (is_point && position < chosen_ &&
                std::ranges::count(dataset_->variables()[described].axis_names, without_group(original.name)) > 0) {
                name_as_coordinate((*choices_)[position].variable, without_group(name));
            }
        }
    }

    const Dataset* dataset_;
    const std::vector<bool>* excluded_;
    std::vector<Choice>* choices_;
    /// So many of the first choices are the user's own.
    std::size_t chosen_;
    /// For each variable, the positions of its choices.
    std::map<std::size_t, std::map<Cut, std::size_t>> copies_;
    /// The same for those chosen whole, which take the first cut that another needs.
    std::map<std::size_t, std::size_t> undecided_;
    /// The positions of the choices that have yet to get their companions.
    std::deque<std::size_t> waiting_;
};

}  // namespace

std::vector<std::string_view> names_in(std::string_view attribute, std::string_view text) {
    std::vector<std::string_view> names;
    for (const std::string_view word : split(text, " ,\t\n")) {
        const std::size_t colon = word.find(':');
        if (attribute == "grid_mapping" && colon != std::string_view::npos) {
            names.push_back(word.substr(0, colon));
        }
        const bool has_keys =
            attribute == "grid_mapping" || attribute == "cell_measures" || attribute == "formula_terms";
        names.push_back(has_keys ? word.substr(colon + 1) : word);
    }
    std::erase(names, "");
    return names;
}

std::optional<std::size_t> unnamed_bounds_of(const Dataset& dataset, std::size_t coordinate) {
    const Variable& own = dataset.variables()[coordinate];
    if (own.axes > 1 || find_attribute(own.attributes, "bounds") != nullptr ||
        find_attribute(own.attributes, "climatology") != nullptr) {
        return std::nullopt;
    }
    for (const char* ending : {"_bnds", "_bounds"}) {
        const std::optional<std::size_t> found = dataset.find(own.name + ending);
        if (found && dataset.variables()[*found].constant == own.constant && !dataset.variables()[*found].local) {
            Coords shape = first_shape(dataset, coordinate);
            shape.push_back(2);
            if (first_shape(dataset, *found) == shape) {
                return found;
            }
        }
    }
    return std::nullopt;
}

std::vector<std::string> drop_references(Variable& variable, const std::function<bool(std::string_view)>& is_gone) {
    const auto names = [&](std::string_view attribute) {
        return names_in(attribute, text_attribute(variable.attributes, attribute));
    };
    if (std::vector<std::string_view> kept = names("ancillary_variables"); std::erase_if(kept, is_gone) > 0) {
        const std::string text = fmt::format("{}", fmt::join(kept, " "));
        remove_attribute(variable, "ancillary_variables");
        if (!text.empty()) {
            variable.attributes.push_back(Attribute::text("ancillary_variables", text));
        }
    }
    std::vector<std::string> terms;
    for (const std::string_view name : names("formula_terms")) {
        if (is_gone(name)) {
            terms.emplace_back(name);
        }
    }
    if (!terms.empty()) {
        remove_attribute(variable, "formula_terms");
    }
    return terms;
}

void drop_references_to_others(const Dataset& dataset, std::vector<Choice>& choices) {
    std::vector<bool> is_chosen(dataset.variables().size());
    for (const Choice& choice : choices) {
        is_chosen[choice.number] = true;
    }
    for (Choice& choice : choices) {
        const std::vector<std::string> terms = drop_references(choice.variable, [&](std::string_view name) {
            const std::optional<std::size_t> other = find_near(dataset, choice.variable.name, name);
            return other && !is_chosen[*other];
        });
        if (!terms.empty()) {
            dataset.context().note(fmt::format("'{}' loses its formula_terms, since these are not selected: {}",
                                               choice.variable.name, fmt::join(terms, ", ")));
        }
    }
}

void add_companions(const Dataset& dataset, const std::vector<bool>& excluded, std::vector<Choice>& choices) {
    CompanionFinder(dataset, excluded, choices).run();
}

}  // namespace muster::array
