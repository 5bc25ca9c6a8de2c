#include <muster/formats/array/gridded/parts.hpp>

#include <muster/base/fail.hpp>
#include <muster/formats/array/gridded/mark_check.hpp>
#include <muster/formats/array/gridded/marks.hpp>
#include <muster/formats/array/gridded/paths.hpp>
#include <muster/formats/array/record_limit.hpp>

#include <numeric>
#include <set>

namespace muster::formats {
namespace {

using array::Attribute;
using array::Coords;
using array::Variable;

template <class T>
bool are_alike(const T& a, const T& b) {
    return a == b;
}

bool has_step_mark(const StoredArray& stored) {
    return !stored.shape.empty() && find_attribute(stored.variable.attributes, marks::steps) != nullptr;
}

// Only the groups that no array or attribute implies keep their marks.
void drop_needless_group_marks(Inventory& inventory) {
    std::set<std::string> implied;
    const auto imply = [&](const std::string& path) {
        for (std::string group = gridded::group_of(path); !group.empty() && implied.insert(group).second;) {
            group = gridded::group_of(group);
        }
    };
    const auto is_mark = [](const Attribute& attribute) {
        return marks::subject_of(marks::group, attribute.name).value_or("").ends_with('/');
    };
    for (const StoredArray& stored : inventory.arrays) {
        imply(stored.variable.name);
    }
    for (const Attribute& attribute : inventory.attributes) {
        imply(is_mark(attribute) ? gridded::group_of(attribute.name) : attribute.name);
    }
    std::erase_if(inventory.attributes, [&](const Attribute& attribute) {
        return is_mark(attribute) && implied.contains(gridded::group_of(attribute.name));
    });
}

// One that is of no use is no mark of ours.
void drop_mark(Inventory& inventory, std::vector<Attribute>& attributes, std::string_view mark, bool was_used) {
    if (!was_used && find_attribute(attributes, mark) != nullptr) {
        inventory.account.omit(reserved_name_text(mark));
    }
    drop_attribute(attributes, mark);
}

marks::MarkedArray::FirstAxis first_axis_of(const Inventory& inventory, const StoredArray& stored,
                                            const std::string& records) {
    using FirstAxis = marks::MarkedArray::FirstAxis;
    const std::vector<std::string>& axes = stored.variable.axis_names;
    const Dimension* dimension =
        axes.empty() ? nullptr : dimension_seen_from(inventory, gridded::group_of(stored.variable.name), axes.front());
    if (dimension == nullptr) {
        return FirstAxis::unknown;
    }
    return has_records(inventory, stored, records) ? FirstAxis::records
           : dimension->unlimited                  ? FirstAxis::unlimited
                                                   : FirstAxis::fixed;
}

// Returns whether the file is a piece that has lost its place.
bool check_marks(Inventory& inventory, const std::string& records) {
    const auto is_marked = [](const std::vector<Attribute>& attributes) {
        return std::ranges::any_of(attributes,
                                   [](const Attribute& attribute) { return attribute.name.starts_with("muster_"); });
    };
    if (find_attribute(inventory.attributes, marks::rank) == nullptr &&
        std::ranges::none_of(inventory.arrays,
                             [&](const StoredArray& stored) { return is_marked(stored.variable.attributes); })) {
        return false;
    }
    std::vector<marks::MarkedArray> arrays;
    arrays.reserve(inventory.arrays.size());
    for (StoredArray& stored : inventory.arrays) {
        arrays.push_back({.path = stored.variable.name,
                          .attributes = &stored.variable.attributes,
                          .axes = stored.variable.axis_names,
                          .shape = stored.shape,
                          .first_axis = first_axis_of(inventory, stored, records)});
    }
    marks::Findings findings =
        marks::check_marks(inventory.attributes, arrays, [&](std::size_t number) -> std::optional<Coords> {
            const StoredArray& stored = inventory.arrays[number];
            if (stored.variable.type != array::type_of<std::int64_t>() ||
                stored.shape.front() > most_records_in(inventory.file->size())) {
                return std::nullopt;
            }
            const array::Box all = array::Box::whole(stored.shape);
            Coords values(stored.shape.front());
            stored.elements->read(array::View::dense(values.data(), sizeof(std::int64_t), all), {.wanted = &all});
            return values;
        });
    for (const std::size_t number : findings.made_by_sink) {
        inventory.arrays.erase(inventory.arrays.begin() + static_cast<std::ptrdiff_t>(number));
    }
    std::ranges::move(findings.omissions, std::back_inserter(inventory.omissions));
    return findings.is_stray_piece;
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
    // Without `marks::width`, netCDF's texts have one more axis than the marks count.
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

bool are_alike(const Variable& a, const Variable& b) {
    return a.type == b.type && a.axes == b.axes && a.constant == b.constant && a.axis_names == b.axis_names &&
           a.fill == b.fill && a.attributes == b.attributes;
}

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
    variable.fill = stated_fill(variable);
    place_by_marks(inventory, variable, part);
    drop_mark(inventory, variable.attributes, marks::steps, has_records);
    for (const std::string_view mark : {marks::offset, marks::count, marks::shape}) {
        drop_mark(inventory, variable.attributes, mark, part.is_placed);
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

FileParts PartMaker::take_parts(Inventory& inventory, const std::string& records) {
    FileParts file{.file = inventory.file, .is_netcdf = inventory.is_netcdf, .lacks_arrays = inventory.lacks_arrays};
    file.is_stray_piece = check_marks(inventory, records);
    std::vector<Attribute>& attributes = inventory.attributes;
    file.identity = {.rank = integer_attribute(attributes, marks::rank).value_or(array::no_rank),
                     .writers = integer_attribute(attributes, marks::ranks).value_or(0)};
    file.writer = file.identity.rank;
    file.is_marked = file.writer != array::no_rank;
    drop_mark(inventory, attributes, marks::rank, file.is_marked);
    drop_mark(inventory, attributes, marks::ranks, file.identity.writers > 0);
    drop_needless_group_marks(inventory);

    std::string step_axis = records;
    file.parts.reserve(inventory.arrays.size());
    std::int64_t records_left = most_records_in(inventory.file->size());
    for (StoredArray& stored : inventory.arrays) {
        const bool is_marked = has_step_mark(stored);
        const bool has_records = is_marked || formats::has_records(inventory, stored, records);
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
        drop_mark(inventory, attributes, array::step_axis_attribute,
                  text_attribute(attributes, array::step_axis_attribute) == step_axis);
        attributes.push_back(Attribute::text(std::string(array::step_axis_attribute), step_axis));
    }
    if (const std::string flaw = flaw_in(attributes) + flaw_in(file.identity); !flaw.empty()) {
        fail(Fault::damaged, "{}: {}", file.name(), flaw);
    }
    file.attributes = share(attributes_, std::move(attributes));
    file.account = std::move(inventory.account);
    return file;
}

}  // namespace muster::formats
