#include <muster/formats/array/netcdf/labels.hpp>

#include <muster/array/conventions/unpacking.hpp>
#include <muster/array/copy/output_field.hpp>
#include <muster/array/element_text.hpp>
#include <muster/base/fail.hpp>
#include <muster/formats/array/gridded/marks.hpp>
#include <muster/formats/array/netcdf/models.hpp>
#include <muster/formats/array/netcdf/ranges.hpp>

#include <array>
#include <set>

namespace muster::formats::netcdf {
namespace {

using array::Attribute;
using array::Choice;
using array::Coords;

// The models' attributes have 32 bits.
Attribute model_numbers(const std::string& name, const Coords& numbers) {
    if (std::ranges::max(numbers) > INT32_MAX) {
        fail(Fault::limit, "the attribute {} cannot hold the number {}", name, std::ranges::max(numbers));
    }
    Attribute attribute = Attribute::numbers(name, std::vector<std::int32_t>(numbers.begin(), numbers.end()));
    attribute.is_list = numbers.size() > 1;
    return attribute;
}

// A joined file may have kept some. Names that others use too go only with those that tell the model.
void drop_all_placing(std::vector<Attribute>& attributes) {
    const auto has_numbers = [&](std::string_view name) { return integers_attribute(attributes, name).has_value(); };
    drop_attribute(attributes, fms_set_size);
    drop_xios_grid_placing(attributes);
    if (has_numbers("ibegin") || std::ranges::any_of(attributes, [](const Attribute& attribute) {
            return attribute.name.starts_with("DOMAIN_");
        })) {
        drop_nemo_placing(attributes);
    }
    if (has_numbers("partition") || has_numbers("partition_ucla") || has_numbers("end_idx") ||
        has_numbers("globaldims")) {
        drop_roms_placing(attributes);
    }
    if (has_numbers("tile_number") && has_numbers("sNx")) {
        drop_mnc_placing(attributes);
    }
}

// The cells that the part has of an axis; nothing if none of its variables has that.
std::optional<std::pair<std::int64_t, std::int64_t>> stretch_of(const array::Selection& part, const std::string& name) {
    for (const Choice& choice : part.choices) {
        const std::vector<std::string>& axes = choice.variable.axis_names;
        if (const std::size_t axis = std::ranges::find(axes, name) - axes.begin();
            axis < std::min(axes.size(), choice.subscripts.size())) {
            return std::pair(choice.subscripts[axis].start.value_or(0), choice.subscripts[axis].stop.value_or(0));
        }
    }
    return std::nullopt;
}

void restate_patches(const array::Selection& part, std::vector<Attribute>& attributes) {
    for (const auto& [axis, dimension] : {std::pair<std::string, std::string>("WEST-EAST", "west_east"),
                                          {"SOUTH-NORTH", "south_north"},
                                          {"BOTTOM-TOP", "bottom_top"}}) {
        const std::optional<std::int64_t> faces = integer_attribute(attributes, axis + "_GRID_DIMENSION");
        const auto centred = stretch_of(part, dimension);
        const auto staggered = stretch_of(part, dimension + "_stag");
        if (!faces || (!centred && !staggered)) {
            continue;
        }
        // Only the last patch has the last face.
        const auto [start, stop] = centred ? *centred : *staggered;
        state_wrf_patch(attributes, axis, false, start, std::min(stop, *faces - 1));
        const auto [first_face, end_face] = staggered.value_or(std::pair(start, stop + 1 == *faces ? *faces : stop));
        state_wrf_patch(attributes, axis, true, first_face, end_face);
    }
}

// Counted from 1, as netCDF output defines them: first those of the steps, then the others as variables use them.
std::int64_t dimension_id(const array::Selection& part, const std::string& name) {
    std::set<std::vector<array::Step>> step_axes;
    std::vector<std::string_view> others;
    for (const Choice& choice : part.choices) {
        if (!choice.variable.constant) {
            step_axes.insert(choice.steps);
        }
        for (const std::string& axis : choice.variable.axis_names) {
            if (std::ranges::count(others, axis) == 0) {
                others.emplace_back(axis);
            }
        }
    }
    return std::ssize(step_axes) + (std::ranges::find(others, name) - others.begin()) + 1;
}

// Finds the least and the greatest of each choice's stored values, among those that are not missing.
class ExtremesSink final : public array::Sink {
public:
    using Extremes = std::pair<double, double>;

    explicit ExtremesSink(std::size_t choices) : found(choices, {HUGE_VAL, -HUGE_VAL}) {}

    [[nodiscard]] Commit prepare(const array::OutputField& field, const array::Chunk& /*chunk*/,
                                 array::OutputTile& tile) override {
        const array::Variable& variable = field.assembly.choice().variable;
        const array::ValidRange valid = valid_range_of(variable);
        const array::Packing packing = array::Packing::of(variable);
        Bytes storage;
        Buffer<double> numbers;
        array::append_numbers(number_type_of(variable), tile.cells().gather(storage), fill_values(variable), numbers);
        Extremes own{HUGE_VAL, -HUGE_VAL};
        for (const double number : numbers) {
            own =
                valid.has(number, packing) ? Extremes(std::min(own.first, number), std::max(own.second, number)) : own;
        }
        return [all = &found[field.choice], own] {
            *all = {std::min(all->first, own.first), std::max(all->second, own.second)};
        };
    }

    std::vector<Extremes> found;
};

// It keeps its type, which says whether it is of packed values. False if there are none, or the type cannot hold them.
bool restate_range(const array::Variable& variable, ExtremesSink::Extremes stored, Attribute& range) {
    const array::Packing packing =
        range.type.kind == array::Kind::real ? array::Packing::of(variable) : array::Packing();
    std::array ends{stored.first * packing.scale + packing.offset, stored.second * packing.scale + packing.offset};
    std::ranges::sort(ends);
    range.elements.clear();
    for (const double end : ends) {
        const std::string text =
            range.type.kind == array::Kind::real ? fmt::to_string(end) : fmt::format("{:.0f}", end);
        range.elements.append(array::parse_element(text, range.type).value_or(Bytes()));
    }
    return stored.first <= stored.second && range.count() == 2;
}

}  // namespace

bool suits_models(const Format& format) { return format.name == "netcdf"; }

Labels::Labels(const array::Dataset& dataset, const array::Splitter& splitter, const Format& format,
               const Decomposition* decomposition, const array::AxisCuts& cuts)
    : dataset_(&dataset),
      splitter_(&splitter),
      format_(&format),
      decomposition_(decomposition),
      cuts_(&cuts),
      attributes_(dataset.attributes()) {
    drop_all_placing(attributes_);
    // Only from netCDF would they be made right for the whole again.
    if (as_array_format(format).data_model == array::DataModel::named_arrays && !suits_models(format) &&
        std::erase_if(attributes_, [](const Attribute& attribute) {
            return attribute.name.find("_PATCH_START_") != std::string::npos ||
                   attribute.name.find("_PATCH_END_") != std::string::npos;
        }) > 0) {
        dataset.context().omit("WRF's patch attributes are left out: they would not be true of the parts");
    }
}

std::vector<Attribute> Labels::label(std::int64_t rank, array::Selection& part) const {
    std::vector<Attribute> attributes = attributes_;
    for (Choice& choice : part.choices) {
        drop_attribute(choice.variable.attributes, fms_decomposition);
    }
    // In a native file, a piece is a window on the whole variable, and the attributes are the whole's.
    if (as_array_format(*format_).data_model == array::DataModel::named_arrays) {
        restate_patches(part, attributes);
        restate_actual_ranges(part);
    }
    if (decomposition_ != nullptr) {
        label_for_model(rank, part, attributes);
    }
    return attributes;
}

void Labels::restate_actual_ranges(array::Selection& part) const {
    array::Selection measured{.steps = part.steps};
    std::vector<Choice*> ranged;
    for (Choice& choice : part.choices) {
        const Attribute* range = find_attribute(choice.variable.attributes, actual_range);
        if (range != nullptr && !range->type.is_text() && !choice.variable.type.is_text() &&
            (splitter_->cuts(choice.number) || choice.steps != dataset_->steps_of(choice.number))) {
            measured.choices.push_back(choice);
            ranged.push_back(&choice);
        }
    }
    if (ranged.empty()) {
        return;
    }
    ExtremesSink extremes(ranged.size());
    // From other formats, the parts' ranges would not be made one again.
    if (suits_models(*format_)) {
        array::copy(*dataset_, measured, extremes);
    } else {
        dataset_->context().omit("actual_range is left out: it would not be true of the parts");
    }
    for (std::size_t i = 0; i < ranged.size(); ++i) {
        array::Variable& variable = ranged[i]->variable;
        if (!restate_range(variable, extremes.found[i],
                           *std::ranges::find(variable.attributes, actual_range, &Attribute::name))) {
            drop_attribute(variable.attributes, actual_range);
        }
    }
}

void Labels::label_for_model(std::int64_t rank, array::Selection& part, std::vector<Attribute>& attributes) const {
    const Coords block{rank / decomposition_->grid[along_x], rank % decomposition_->grid[along_x]};
    const Model model = decomposition_->model;
    // As NEMO and ROMS list them, with x first. For ROMS they are of the rho points.
    Coords whole(2), first(2), last(2), ids(2, INT32_MAX);
    for (const auto& [name, cut] : *cuts_) {
        const auto [start, stop] = cut.blocks[block[cut.grid_axis]];
        const std::int64_t length = cut.blocks.back().second;
        const std::int64_t fewer = model == Model::roms && is_staggered_in_roms(name) == true ? 1 : 0;
        const std::size_t at = cut.grid_axis == along_x ? 0 : 1;
        whole[at] = length + fewer;
        first[at] = start + 1 + (start > 0 ? fewer : 0);
        last[at] = stop + fewer;
        ids[at] = std::min(ids[at], dimension_id(part, name));
        if (const std::string unused = marks::name_for(marks::dimension, name); integer_attribute(attributes, unused)) {
            replace_attribute(attributes, Attribute::number(unused, stop - start));
        }
        if (model == Model::fms && stretch_of(part, name)) {
            const auto coordinate = std::ranges::find(part.choices, dataset_->find(name), &Choice::number);
            if (coordinate == part.choices.end()) {
                fail(Fault::usage, "--as fms: '{}' states a tile's place, and cannot be left out", name);
            }
            coordinate->variable.attributes.push_back(
                model_numbers(std::string(fms_decomposition), {1, length, start + 1, stop}));
        }
    }
    const auto state = [&](const std::string& name, const Coords& numbers) {
        attributes.push_back(model_numbers(name, numbers));
    };
    if (model == Model::fms) {
        state(std::string(fms_set_size), {splitter_->parts()});
        replace_attribute(attributes, Attribute::text("filename", ""));
    } else if (model == Model::nemo) {
        state("DOMAIN_number_total", {splitter_->parts()});
        state("DOMAIN_number", {rank});
        state("DOMAIN_dimensions_ids", ids);
        state("DOMAIN_size_global", whole);
        state("DOMAIN_size_local", {last[0] - first[0] + 1, last[1] - first[1] + 1});
        state("DOMAIN_position_first", first);
        state("DOMAIN_position_last", last);
        state("DOMAIN_halo_size_start", {0, 0});
        state("DOMAIN_halo_size_end", {0, 0});
        attributes.push_back(Attribute::text("DOMAIN_type", "BOX"));
        replace_attribute(attributes, Attribute::text("file_name", ""));
    } else {
        state("partition", {rank, splitter_->parts(), first[0], first[1]});
        state("globaldims", {whole[0] - 2, whole[1] - 2});
    }
}

}  // namespace muster::formats::netcdf
