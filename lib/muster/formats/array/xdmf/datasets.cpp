#include <muster/formats/array/xdmf/datasets.hpp>

#include <muster/array/conventions/unpacking.hpp>
#include <muster/base/fail.hpp>
#include <muster/formats/array/gridded/marks.hpp>
#include <muster/formats/array/hdf5/viewer_forms.hpp>
#include <muster/formats/array/xdmf/names.hpp>

namespace muster::formats::xdmf {
namespace {

using array::type_of;

bool is_float_or_double(const array::ElementType& type) {
    return type == type_of<float>() || type == type_of<double>();
}

// Those that a viewer would take for numbers.
std::vector<Bytes> visible_fills(const array::Variable& variable) {
    std::vector<Bytes> fills;
    for (Bytes& fill : array::fill_values(variable)) {
        const auto number = array::to_number(variable.type, fill);
        if (number && !std::isnan(number->real()) && std::ranges::count(fills, fill) == 0) {
            fills.push_back(std::move(fill));
        }
    }
    return fills;
}

array::Recoding with_nan(const array::Variable& variable, const array::ElementType& type) {
    const Bytes nan = type == type_of<float>() ? array::bytes_of(std::nanf("")) : array::bytes_of(std::nan(""));
    return array::unpacking(variable, {.type = type, .fill = nan, .keeps_invalid_floats = true});
}

// Nothing if its cells mean what they say, but for one fill value of a float.
std::optional<array::Recoding> decoding_of(const array::Variable& variable) {
    const std::optional<array::UnpackedForm> form = array::unpacked_form(std::array{&variable});
    const bool is_float = is_float_or_double(variable.type);
    if (array::Packing::of(variable).changes_nothing() && (is_float || !form) &&
        visible_fills(variable).size() <= (is_float ? 1U : 0U)) {
        return std::nullopt;
    }
    const bool fits_float = form && form->type.kind == array::Kind::real
                                ? form->type == type_of<float>()
                                : variable.type.size <= 2 || variable.type == type_of<float>();
    return with_nan(variable, fits_float ? type_of<float>() : type_of<double>());
}

gridded::Array bare_dataset(std::string path, const array::ElementType& type, array::Coords shape,
                            array::Coords chunk) {
    std::vector<gridded::Axis> axes(shape.size());
    return {.path = std::move(path),
            .type = type,
            .shape = std::move(shape),
            .axes = std::move(axes),
            .chunk = std::move(chunk)};
}

// Their descriptions are all in memory, also for whoever reads the file.
std::uint64_t memory_of_datasets(const Context& context, const gridded::Plan& plan, const std::string& output) {
    constexpr std::uint64_t memory_of_each = 2048;
    std::uint64_t count = 0;
    for (const gridded::Array& array : plan.arrays) {
        count += 1 + (can_be_shown(array) ? array.steps.size() : 0);
    }
    if (const std::uint64_t most = largest_whole(context) / memory_of_each; count > most) {
        throw Error(Fault::limit,
                    fmt::format("{}: {} fields are past XDMF's limit of {} for this --memory", output, count, most),
                    "choose fewer with -v or --step, raise --memory, or write netCDF");
    }
    return count * memory_of_each;
}

}  // namespace

Datasets::Datasets(const array::Delivery& delivery, const gridded::Plan& arrays, const std::string& output)
    : claim_(delivery.dataset.context()), plan_{.groups = arrays.groups} {
    claim_.hold(memory_of_datasets(delivery.dataset.context(), arrays, output));
    std::vector<const array::Variable*> variables(arrays.arrays.size());
    for (std::size_t choice = 0; choice < arrays.slots.size(); ++choice) {
        for (const gridded::Slot& slot : arrays.slots[choice]) {
            variables[slot.array] = &delivery.selection.choices[choice].variable;
        }
    }
    std::set<std::string> taken;
    std::ranges::transform(arrays.arrays, std::inserter(taken, taken.end()), &gridded::Array::path);
    for (const auto& [group, attributes] : arrays.groups) {
        taken.insert(group);
    }
    const std::string group(marks::for_viewers);
    if (taken.contains(group)) {
        fail(Fault::limit, "{}: XDMF output cannot hold '{}': muster reserves its name", output, group);
    }
    plan_.groups[group] = {array::Attribute::text(group, "made from the other datasets")};
    for (std::size_t i = 0; i < arrays.arrays.size(); ++i) {
        keepings_.push_back({.own = plan_.arrays.size()});
        if (variables[i] != nullptr && can_be_shown(arrays.arrays[i])) {
            keep(arrays.arrays[i], *variables[i], taken);
        } else {
            plan_.arrays.push_back(arrays.arrays[i]);
        }
    }
}

void Datasets::keep(const gridded::Array& array, const array::Variable& variable, const std::set<std::string>& taken) {
    Keeping& keeping = keepings_.back();
    std::optional<array::Recoding> decoding = decoding_of(variable);
    const auto is_taken = [&](array::Step step) { return taken.contains(hdf5::path_of_step(array.path, step)); };
    if (decoding || !can_refer_to(array.steps.empty() ? array.path : hdf5::path_of_step(array.path, 0)) ||
        std::ranges::any_of(array.steps, is_taken)) {
        if (!decoding && !visible_fills(variable).empty()) {
            decoding = with_nan(variable, array.type);
        }
        plan_.arrays.push_back(array);
        keeping.copy = plan_.arrays.size();
        keeping.decode = decoding ? decoding->convert : nullptr;
        const std::ptrdiff_t first = array.steps.empty() ? 0 : 1;
        for (std::size_t i = 0; i < std::max<std::size_t>(array.steps.size(), 1); ++i) {
            plan_.arrays.push_back(bare_dataset(
                path_for_viewers("values"), decoding ? decoding->variable.type : array.type,
                {array.shape.begin() + first, array.shape.end()}, {array.chunk.begin() + first, array.chunk.end()}));
        }
        return;
    }
    gridded::Array own = array;
    if (const std::vector<Bytes> fills = visible_fills(variable); !fills.empty()) {
        keeping.nan_for = fills.front();
        own.attributes.push_back({.name = std::string(marks::nan_for), .type = array.type, .elements = fills.front()});
    }
    keeping.has_dataset_per_step = !array.steps.empty();
    keeping.has_dataset_per_step ? add_steps(std::move(own)) : plan_.arrays.push_back(std::move(own));
}

// The first has the attributes.
void Datasets::add_steps(gridded::Array array) {
    const std::string path = array.path;
    const std::vector<array::Step> steps = std::exchange(array.steps, {});
    drop_attribute(array.attributes, marks::steps);
    drop_attribute(array.attributes, marks::dimensions);
    array.attributes.push_back(hdf5::first_step_mark(steps, array.axes.front().name));
    array.path = hdf5::path_of_step(path, steps.front());
    array.shape.erase(array.shape.begin());
    array.axes.erase(array.axes.begin());
    array.chunk.erase(array.chunk.begin());
    array.is_unlimited = false;
    plan_.arrays.push_back(array);
    for (const array::Step step : std::span(steps).subspan(1)) {
        plan_.arrays.push_back(bare_dataset(hdf5::path_of_step(path, step), array.type, array.shape, array.chunk));
    }
}

std::string Datasets::path_for_viewers(std::string_view kind) const {
    return fmt::format("{}/{}{}", marks::for_viewers, kind, plan_.arrays.size());
}

const gridded::Array& Datasets::shown(const gridded::Slot& slot) const {
    const Keeping& keeping = keepings_[slot.array];
    return plan_.arrays[keeping.copy.value_or(keeping.own) + slot.index];
}

std::size_t Datasets::add_places(array::Coords shape, array::Coords chunk) {
    plan_.arrays.push_back(
        bare_dataset(path_for_viewers("places"), type_of<double>(), std::move(shape), std::move(chunk)));
    return plan_.arrays.size() - 1;
}

}  // namespace muster::formats::xdmf
