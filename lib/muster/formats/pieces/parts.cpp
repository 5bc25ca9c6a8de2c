#include <muster/formats/pieces/parts.hpp>

#include <muster/base/fail.hpp>
#include <muster/formats/marks.hpp>
#include <muster/formats/record_limit.hpp>

#include <numeric>

namespace muster::formats {
namespace {

using array::Attribute;
using array::Coords;
using array::Variable;

template <class T>
bool are_alike(const T& a, const T& b) {
    return a == b;
}

bool are_alike(const Variable& a, const Variable& b) {
    return a.type == b.type && a.axes == b.axes && a.constant == b.constant && a.axis_names == b.axis_names &&
           a.fill == b.fill && a.attributes == b.attributes;
}

bool starts_with_axis(const StoredArray& stored, std::string_view name) {
    return !name.empty() && !stored.variable.axis_names.empty() && stored.variable.axis_names.front() == name;
}

bool has_step_mark(const StoredArray& stored) {
    return !stored.shape.empty() && find_attribute(stored.variable.attributes, marks::steps) != nullptr;
}

// netCDF-4 may have several unlimited dimensions. The first that some variable begins with is taken; but not for its
// coordinate alone, if that describes variables which have it further in.
std::string record_axis(const Inventory& inventory) {
    for (const Dimension& dimension : inventory.dimensions) {
        const auto has_it_later = [&](const StoredArray& stored) {
            return !starts_with_axis(stored, dimension.name) &&
                   std::ranges::count(stored.variable.axis_names, dimension.name) > 0;
        };
        const bool is_inner = dimension.unlimited && std::ranges::any_of(inventory.arrays, has_it_later);
        const auto begins_with_it = [&](const StoredArray& stored) {
            return starts_with_axis(stored, dimension.name) && (!is_inner || stored.variable.name != dimension.name);
        };
        if (dimension.unlimited && std::ranges::any_of(inventory.arrays, begins_with_it)) {
            return dimension.name;
        }
    }
    return {};
}

Bytes fill_of(const Variable& variable) {
    for (const std::string_view name : {"_FillValue", "missing_value"}) {
        const Attribute* given = find_attribute(variable.attributes, name);
        if (given == nullptr || given->count() == 0 || given->type.is_text() != variable.type.is_text()) {
            continue;
        }
        const ByteView element = given->element(0);
        const bool is_flag = variable.type.kind == array::Kind::boolean && element.size() == 1 && element[0] <= 1;
        if (given->type.matches(variable.type) || is_flag) {
            return Bytes(element);
        }
        if (const std::optional<Bytes> fill = array::element_of(*given, variable.type)) {
            return *fill;
        }
    }
    return {};
}

std::vector<array::Step> steps_along_first_axis(Inventory& inventory, const StoredArray& stored) {
    const std::int64_t count = stored.shape.front();
    if (has_step_mark(stored)) {
        if (auto steps = marks::parse_steps(text_attribute(stored.variable.attributes, marks::steps), count)) {
            return std::move(*steps);
        }
        inventory.omissions.push_back(fmt::format(
            "the step numbers of '{}' do not fit its length, so its steps count from 0", stored.variable.name));
    }
    std::vector<array::Step> steps(count);
    std::iota(steps.begin(), steps.end(), 0);
    return steps;
}

void place_by_marks(const Inventory& inventory, const Variable& variable, Part& part) {
    if (find_attribute(variable.attributes, marks::offset) == nullptr) {
        return;
    }
    // netCDF spells texts out along one more axis, which the marks do not count.
    const auto mark = [&](std::string_view name, bool is_length) {
        std::optional<Coords> numbers = integers_attribute(variable.attributes, name);
        if (numbers && variable.type.kind == array::Kind::characters && numbers->size() + 1 == variable.axes) {
            numbers->push_back(is_length ? part.shape.back() : 0);
        }
        return numbers;
    };
    const std::optional<Coords> offset = mark(marks::offset, false);
    const std::optional<Coords> shape = mark(marks::shape, true);
    if (!offset || !shape || offset->size() != variable.axes || shape->size() != variable.axes) {
        fail(Fault::damaged, "{}: {} and {} of '{}' do not fit its {} axes", inventory.file->name(), marks::offset,
             marks::shape, variable.name, variable.axes);
    }
    if (mark(marks::count, true).value_or(part.shape) != part.shape) {
        fail(Fault::conflict, "{}: '{}' has been cut since it was split, so its {} no longer holds",
             inventory.file->name(), variable.name, marks::offset);
    }
    part.box.origin = *offset;
    part.shape = *shape;
    part.is_placed = true;
}

}  // namespace

template <class T>
std::shared_ptr<const T> PartMaker::share(Recent<T>& recent, T value) {
    constexpr std::size_t most_kept = 4;
    const std::scoped_lock lock(mutex_);
    for (const std::shared_ptr<const T>& known : recent) {
        if (are_alike(*known, value)) {
            return known;
        }
    }
    recent.resize(std::min(recent.size(), most_kept - 1));
    return *recent.insert(recent.begin(), std::make_shared<const T>(std::move(value)));
}

Part PartMaker::take_part(Inventory& inventory, StoredArray& stored, bool has_records) {
    Variable& variable = stored.variable;
    Part part{.elements = std::move(stored.elements), .unwritten = stored.unwritten, .shape = stored.shape};
    if (has_records) {
        part.steps = share(steps_, steps_along_first_axis(inventory, stored));
        part.shape.erase(part.shape.begin());
        if (!variable.axis_names.empty()) {
            variable.axis_names.erase(variable.axis_names.begin());
        }
    }
    if (std::ranges::all_of(variable.axis_names, &std::string::empty)) {
        variable.axis_names.clear();
    }
    part.box = array::Box::whole(part.shape);
    variable.axes = part.shape.size();
    variable.constant = !has_records;
    if (variable.type == array::type_of<std::int8_t>() && text_attribute(variable.attributes, "dtype") == "bool") {
        variable.type = array::type_of<bool>();
        drop_attribute(variable.attributes, "dtype");
    }
    // libnetcdf gives every dataset a fill value, which its user never asked for.
    if (Bytes stated = fill_of(variable); !stated.empty() || inventory.is_netcdf) {
        variable.fill = std::move(stated);
    }
    place_by_marks(inventory, variable, part);
    for (const std::string_view mark : {marks::steps, marks::offset, marks::count, marks::shape}) {
        drop_attribute(variable.attributes, mark);
    }
    if (const std::string flaw = flaw_in(variable); !flaw.empty()) {
        fail(Fault::damaged, "{}: {}", inventory.file->name(), flaw);
    }
    std::unique_lock lock(mutex_);
    Recent<Variable>& namesakes = variables_[variable.name];
    lock.unlock();
    part.variable = share(namesakes, std::move(variable));
    return part;
}

FileParts PartMaker::take_parts(Inventory& inventory) {
    FileParts file{.file = inventory.file, .is_netcdf = inventory.is_netcdf, .lacks_arrays = inventory.lacks_arrays};
    std::vector<Attribute>& attributes = inventory.attributes;
    file.identity = {.rank = integer_attribute(attributes, marks::rank).value_or(array::no_rank),
                     .writers = integer_attribute(attributes, marks::ranks).value_or(0)};
    file.writer = file.identity.rank;
    file.is_marked = file.writer != array::no_rank;
    drop_attribute(attributes, marks::rank);
    drop_attribute(attributes, marks::ranks);

    const std::string records = record_axis(inventory);
    std::string step_axis = records;
    file.parts.reserve(inventory.arrays.size());
    std::int64_t records_left = most_records_in(inventory.file->size());
    for (StoredArray& stored : inventory.arrays) {
        const bool is_marked = has_step_mark(stored);
        const bool has_records = is_marked || starts_with_axis(stored, records);
        if (has_records && stored.shape.front() > std::min(records_left, max_records)) {
            fail(Fault::limit, "{}: '{}' has {} records, past the limit for a file of {} bytes", file.name(),
                 stored.variable.name, stored.shape.front(), inventory.file->size());
        }
        records_left -= has_records ? stored.shape.front() : 0;
        if (is_marked && step_axis.empty() && !stored.variable.axis_names.empty()) {
            step_axis = stored.variable.axis_names.front();
        }
        file.parts.push_back(take_part(inventory, stored, has_records));
        file.is_marked = file.is_marked || is_marked || file.parts.back().is_placed;
    }
    if (!step_axis.empty()) {
        drop_attribute(attributes, array::step_axis_attribute);
        attributes.push_back(Attribute::text(std::string(array::step_axis_attribute), step_axis));
    }
    if (const std::string flaw = flaw_in(attributes) + flaw_in(file.identity); !flaw.empty()) {
        fail(Fault::damaged, "{}: {}", file.name(), flaw);
    }
    file.attributes = share(attributes_, std::move(attributes));
    return file;
}

}  // namespace muster::formats
