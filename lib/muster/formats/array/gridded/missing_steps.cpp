#include <muster/formats/array/gridded/missing_steps.hpp>

#include <muster/array/conventions/meaning.hpp>
#include <muster/array/conventions/time_units.hpp>
#include <muster/array/copy/transfer.hpp>
#include <muster/array/element_text.hpp>
#include <muster/array/grid.hpp>
#include <muster/array/numbers.hpp>

#include <bitset>

namespace muster::formats::gridded {
namespace {

using array::Choice;
using array::Kind;

// The variable with the dates of its steps, if those came from an axis.
std::optional<std::size_t> dates_of(const array::Dataset& dataset, const Choice& choice) {
    const std::optional<std::size_t> time = dataset.join().time_variable_of(choice.number);
    const bool has_dates =
        time && array::is_time_units(array::text_attribute(dataset.variables()[*time].attributes, "units"));
    return has_dates && !array::text_attribute(dataset.attributes(), array::step_axis_attribute).empty() ? time
                                                                                                         : std::nullopt;
}

// False if the variable is too much work, for which the copy will refuse it.
bool for_each_tile(const array::Dataset& dataset, const Choice& choice, const std::function<void(ByteView)>& use) {
    const Context& context = dataset.context();
    const auto most_cells =
        static_cast<std::int64_t>(batch_bytes(context, {.least = 4096, .best = 1U << 23U}) / choice.variable.type.size);
    array::WorkLimit limit(context);
    array::TileCache cache(context);
    Bytes cells;
    for (const array::Step step : choice.steps) {
        for (array::JoinedField& field : join_fields(dataset, choice, step)) {
            const array::Assembly assembly(dataset, choice, std::move(field));
            const array::Box& window = assembly.region().window();
            if (!limit.take(assembly, static_cast<double>(array::volume(window.shape)))) {
                return false;
            }
            array::for_each_cell(window, array::slab_shape(window.shape, most_cells), window,
                                 [&](const array::Box& box, std::int64_t) {
                                     array::read_in_parallel(context, assembly,
                                                             array::View::in(cells, assembly.type().size, box), cache);
                                     use(cells);
                                 });
        }
    }
    return true;
}

// netCDF's default fill value, or else the nearest one that no cell has. The pieces of a split must agree on it.
std::optional<Bytes> unused_integer(const array::Dataset& dataset, Choice choice) {
    const std::size_t size = choice.variable.type.size;
    const bool is_signed = choice.variable.type.kind == Kind::signed_integer;
    const std::uint64_t all_bits = UINT64_MAX >> (64 - 8 * size);
    const std::uint64_t from_end = size == 8 ? 1 : 0;
    const std::uint64_t usual = is_signed ? all_bits / 2 + 2 + from_end : all_bits - from_end;
    if (choice.finder) {
        choice.finder = nullptr;
        choice.subscripts.clear();
    }
    std::bitset<256> used;
    const bool is_read = for_each_tile(dataset, choice, [&](ByteView cells) {
        for (std::size_t at = 0; at < cells.size(); at += size) {
            std::uint64_t value = 0;
            std::memcpy(&value, &cells[at], size);
            if (const std::uint64_t distance = (is_signed ? value - usual : usual - value) & all_bits;
                distance < used.size()) {
                used.set(distance);
            }
        }
    });
    for (std::uint64_t distance = 0; is_read && distance < used.size(); ++distance) {
        if (!used.test(distance)) {
            return Bytes(ByteView(array::bytes_of(is_signed ? usual + distance : usual - distance)).first(size));
        }
    }
    return std::nullopt;
}

std::optional<Bytes> fill_for(const array::Dataset& dataset, const Choice& choice) {
    const array::Variable& variable = choice.variable;
    // Every value of a boolean or an enumeration means something.
    const bool has_own_type = array::find_attribute(variable.attributes, array::type_attribute) != nullptr;
    if (!variable.fill.empty() || (variable.type.is_text() && !has_own_type)) {
        return variable.fill;
    }
    if (has_own_type || variable.type.kind == Kind::boolean) {
        return std::nullopt;
    }
    if (variable.type.kind == Kind::signed_integer || variable.type.kind == Kind::unsigned_integer) {
        return unused_integer(dataset, choice);
    }
    // What counts as missing already, so that the output can be joined with files that state no fill value.
    const std::vector<Bytes> implied = array::fill_values(variable);
    return implied.empty() ? array::parse_element("nan", variable.type) : implied.front();
}

}  // namespace

TimeAxes::TimeAxes(const array::Dataset& dataset, const array::Selection& selection) : dataset_(&dataset) {
    for (const Choice& choice : selection.choices) {
        if (const std::optional<std::size_t> time = dates_of(dataset, choice); time && steps_[*time] != choice.steps) {
            std::vector<array::Step> all;
            std::ranges::set_union(steps_[*time], choice.steps, std::back_inserter(all));
            steps_[*time] = std::move(all);
        }
    }
}

std::optional<TimeAxes::Padding> TimeAxes::padding_for(const Choice& choice) const {
    const std::optional<std::size_t> time = dates_of(*dataset_, choice);
    if (!time || steps_.at(*time).size() == choice.steps.size()) {
        return std::nullopt;
    }
    std::optional<Bytes> fill = fill_for(*dataset_, choice);
    return fill ? std::optional(Padding{.steps = steps_.at(*time), .fill = std::move(*fill)}) : std::nullopt;
}

}  // namespace muster::formats::gridded
