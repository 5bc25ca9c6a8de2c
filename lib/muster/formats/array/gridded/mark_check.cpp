#include <muster/formats/array/gridded/mark_check.hpp>

#include <muster/array/subscript.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/array/gridded/inventory.hpp>
#include <muster/formats/array/gridded/marks.hpp>
#include <muster/formats/array/gridded/quantization.hpp>
#include <muster/formats/array/record_limit.hpp>

#include <fmt/ranges.h>

#include <map>
#include <set>

namespace muster::formats::marks {
namespace {

using array::Attribute;
using array::Coords;
using FirstAxis = MarkedArray::FirstAxis;
using Names = std::vector<std::string>;

bool has_mark(const MarkedArray& array, std::string_view mark) {
    return find_attribute(*array.attributes, mark) != nullptr;
}

void set_mark(const MarkedArray& array, Attribute mark) {
    drop_attribute(*array.attributes, mark.name);
    array.attributes->push_back(std::move(mark));
}

Names without_commas(std::span<const std::string> given) {
    Names names(given.begin(), given.end());
    for (std::string& name : names) {
        std::ranges::replace_if(name, [](char c) { return c == ',' || c == '\0'; }, '_');
    }
    return names;
}

Names present_axes(const MarkedArray& array) {
    Names names = without_commas(array.axes);
    names.resize(array.shape.size());
    return names;
}

// Nothing in a file that an older muster wrote.
std::optional<Names> stated_axes(const MarkedArray& array) {
    if (!has_mark(array, dimensions)) {
        return std::nullopt;
    }
    const std::vector<std::string_view> names = split(text_attribute(*array.attributes, dimensions), ",");
    return names.empty() ? Names(1) : Names(names.begin(), names.end());
}

// For each present axis, its position among the stated ones. Axes that were only renamed keep theirs.
std::vector<std::optional<std::size_t>> trace_axes(std::span<const std::string> present,
                                                   std::span<const std::string> stated) {
    std::vector<std::optional<std::size_t>> origins;
    bool has_moved = present.size() != stated.size();
    for (const std::string& name : present) {
        const auto found = name.empty() ? stated.end() : std::ranges::find(stated, name);
        has_moved = has_moved || (found != stated.end() && stated[origins.size()] != name);
        origins.push_back(found == stated.end() ? std::nullopt : std::optional<std::size_t>(found - stated.begin()));
    }
    for (std::size_t axis = 0; !has_moved && axis < origins.size(); ++axis) {
        origins[axis] = axis;
    }
    return origins;
}

// Without the mark `dimensions`, only netCDF tells anything: there the steps were unlimited, or had a name like
// "time_2".
bool begins_with_its_steps(const MarkedArray& array) {
    const Names present = present_axes(array);
    if (present.empty()) {
        return false;
    }
    if (const std::optional<Names> stated = stated_axes(array)) {
        return trace_axes(present, *stated).front() == 0;
    }
    const auto is_usual = [](const std::string& name) {
        return name == "step" || lower_case(name).starts_with("time");
    };
    const bool is_numbered = to_integer(present.front().substr(present.front().rfind('_') + 1)).has_value();
    return array.first_axis == FirstAxis::unknown || is_usual(present.front()) ||
           ((array.first_axis != FirstAxis::fixed || is_numbered) && std::ranges::none_of(present, is_usual));
}

class MarkChecker {
public:
    explicit MarkChecker(std::span<const MarkedArray> arrays) : arrays_(arrays) {}

    Findings run(std::vector<Attribute>& of_file, const ReadList& read_list) {
        for (std::size_t i = 0; i < arrays_.size(); ++i) {
            if ((has_mark(arrays_[i], step_numbers) && take_step_numbers(i, read_list)) ||
                gridded::is_quantization_variable(arrays_[i], arrays_)) {
                findings_.made_by_sink.insert(findings_.made_by_sink.begin(), i);
            }
            drop_attribute(*arrays_[i].attributes, step_numbers);
            if (has_mark(arrays_[i], added_axis) && text_attribute(*arrays_[i].attributes, "axis") == "T") {
                drop_attribute(*arrays_[i].attributes, "axis");
                drop_attribute(*arrays_[i].attributes, added_axis);
            }
        }
        check_steps();
        check_boxes(of_file);
        for (const MarkedArray& array : arrays_) {
            drop_attribute(*array.attributes, dimensions);
        }
        return std::move(findings_);
    }

private:
    // A coordinate is cut and joined with its axis, so it is right where the marks beside it are not.
    bool take_step_numbers(std::size_t number, const ReadList& read_list) {
        const MarkedArray& own = arrays_[number];
        const auto is_ours = [&](const Attribute& attribute) {
            return attribute.name == steps || attribute.name == dimensions || attribute.name == step_numbers ||
                   (attribute.name == "axis" && text_attribute(*own.attributes, "axis") == "T");
        };
        if (own.axes.size() != 1 || own.shape.front() == 0 || own.shape.front() > max_records ||
            !std::ranges::all_of(*own.attributes, is_ours)) {
            return false;
        }
        std::vector<const MarkedArray*> users;
        for (const MarkedArray& array : arrays_) {
            const auto uses = std::ranges::count(array.axes, own.axes.front());
            if (uses > 0 &&
                (uses > 1 || array.axes.front() != own.axes.front() || array.shape.front() != own.shape.front())) {
                return false;
            }
            users.resize(users.size() + uses, &array);
        }
        const std::optional<Coords> values = users.size() > 1 ? read_list(number) : std::nullopt;
        if (!values || values->front() == array::no_step ||
            std::ranges::adjacent_find(*values, std::greater_equal()) != values->end()) {
            doubted_axes_.insert(own.axes.front());
            return false;
        }
        const Attribute mark = Attribute::text(std::string(steps), array::steps_text(*values));
        for (const MarkedArray* array : users) {
            set_mark(*array, mark);
            numbered_.insert(array);
        }
        return true;
    }

    void check_steps() {
        for (const MarkedArray& array : arrays_) {
            const std::optional<Names> stated = has_mark(array, steps) ? stated_axes(array) : std::nullopt;
            // Once an array has the axis further in, it is no longer that of the steps for any.
            if (stated && !begins_with_its_steps(array) &&
                std::ranges::count(present_axes(array), stated->front()) > 0) {
                doubted_axes_.insert(stated->front());
            }
        }
        const MarkedArray* stale = nullptr;
        std::map<std::int64_t, Attribute> of_records;
        for (const MarkedArray& array : arrays_) {
            if (!has_mark(array, steps)) {
                continue;
            }
            if (!numbered_.contains(&array) && !has_its_steps(array)) {
                stale = stale == nullptr ? &array : stale;
                drop_attribute(*array.attributes, steps);
            } else if (array.first_axis == FirstAxis::records && array.path.find('/') == std::string_view::npos) {
                of_records.emplace(array.shape.front(), *find_attribute(*array.attributes, steps));
            }
        }
        // A variable that another program has added lies on the same records.
        for (const MarkedArray& array : arrays_) {
            if (array.first_axis == FirstAxis::records && !has_mark(array, steps) &&
                of_records.contains(array.shape.front()) && array.path.find('/') == std::string_view::npos) {
                set_mark(array, of_records.at(array.shape.front()));
            }
        }
        if (stale != nullptr) {
            findings_.has_stale_steps = true;
            findings_.omissions.push_back(
                fmt::format("the attribute '{}' no longer fits '{}', and is ignored", steps, stale->path));
        }
    }

    [[nodiscard]] bool has_its_steps(const MarkedArray& array) {
        if (!begins_with_its_steps(array) || doubted_axes_.contains(present_axes(array).front())) {
            return false;
        }
        // So many are refused by the reader's limits, and are not worth counting.
        numbers_left_ -= std::min(array.shape.front(), max_records + 1);
        return numbers_left_ < 0 ||
               parse_steps(text_attribute(*array.attributes, steps), array.shape.front()).has_value();
    }

    // A box still holds after any change to the axes that were not divided.
    bool fit_box(const MarkedArray& array) {
        const std::optional<Names> stated = stated_axes(array);
        const std::optional<Coords> offsets = integers_attribute(*array.attributes, offset);
        const std::optional<Coords> counts = integers_attribute(*array.attributes, count);
        const std::optional<Coords> wholes = integers_attribute(*array.attributes, shape);
        if (!stated || !offsets || !counts || !wholes || offsets->size() > stated->size() ||
            counts->size() != offsets->size() || wholes->size() != offsets->size()) {
            return true;  // Its reader refuses it unless it fits as it is.
        }
        const std::size_t first = has_mark(array, steps) || array.first_axis == FirstAxis::records ? 1 : 0;
        const Names present = present_axes(array);
        const auto origins = trace_axes(std::span(present).subspan(first), std::span(*stated).last(offsets->size()));
        const Coords lengths(array.shape.begin() + static_cast<std::ptrdiff_t>(first), array.shape.end());
        Coords new_offsets(lengths.size(), 0);
        Coords new_wholes = lengths;
        bool holds = true;
        for (std::size_t origin = 0; origin < offsets->size(); ++origin) {
            if ((*counts)[origin] == (*wholes)[origin]) {
                continue;
            }
            const std::size_t axis = std::ranges::find(origins, origin) - origins.begin();
            if (axis < lengths.size() && lengths[axis] == (*counts)[origin]) {
                new_offsets[axis] = (*offsets)[origin];
                new_wholes[axis] = (*wholes)[origin];
            } else {
                holds = false;
            }
            is_partial_ |= axis == lengths.size() || lengths[axis] != (*wholes)[origin];
        }
        for (const auto& [mark, numbers] : {std::pair(offset, new_offsets), {count, lengths}, {shape, new_wholes}}) {
            drop_attribute(*array.attributes, mark);
            if (!numbers.empty()) {
                array.attributes->push_back(Attribute::numbers(std::string(mark), numbers));
            }
        }
        return holds;
    }

    void check_boxes(std::vector<Attribute>& of_file) {
        const MarkedArray* stale = nullptr;
        bool has_boxes = false;
        for (const MarkedArray& array : arrays_) {
            has_boxes |= has_mark(array, offset);
            stale = has_mark(array, offset) && !fit_box(array) && stale == nullptr ? &array : stale;
        }
        if (stale != nullptr) {
            for (const MarkedArray& array : arrays_) {
                std::ranges::for_each(std::array{offset, count, shape},
                                      [&](std::string_view mark) { drop_attribute(*array.attributes, mark); });
            }
            findings_.omissions.push_back(
                fmt::format("'{}' has been cut or joined since it was split, so '{}' is ignored", stale->path, offset));
            findings_.is_stray_piece = is_partial_;
        } else if (!has_boxes && find_attribute(of_file, rank) != nullptr) {
            findings_.omissions.push_back(fmt::format("no array says where it belongs, so '{}' is ignored", rank));
            findings_.is_stray_piece = true;
        } else {
            return;
        }
        drop_attribute(of_file, rank);
        drop_attribute(of_file, ranks);
    }

    std::span<const MarkedArray> arrays_;
    Findings findings_;
    /// Those whose steps a coordinate has given.
    std::set<const MarkedArray*> numbered_;
    /// Whatever their marks say, these are no steps.
    std::set<std::string> doubted_axes_;
    std::int64_t numbers_left_ = max_records;
    /// Some axis that was divided is not whole.
    bool is_partial_ = false;
};

}  // namespace

Findings check_marks(std::vector<Attribute>& of_file, std::span<const MarkedArray> arrays, const ReadList& read_list) {
    return MarkChecker(arrays).run(of_file, read_list);
}

Attribute dimensions_attribute(std::span<const std::string> names) {
    return Attribute::text(std::string(dimensions), fmt::format("{}", fmt::join(without_commas(names), ",")));
}

}  // namespace muster::formats::marks
