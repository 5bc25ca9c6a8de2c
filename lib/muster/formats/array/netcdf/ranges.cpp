#include <muster/formats/array/netcdf/ranges.hpp>

#include <muster/array/conventions/meaning.hpp>
#include <muster/array/conventions/unpacking.hpp>

#include <fmt/format.h>

#include <array>
#include <cfloat>
#include <set>

namespace muster::formats::netcdf {
namespace {

using array::Attribute;
using array::Variable;

struct RangeAttribute {
    std::string_view name;
    /// Which of its numbers are the low end and the high one.
    std::optional<std::size_t> low;
    std::optional<std::size_t> high;

    [[nodiscard]] const Attribute* of(const Variable& variable) const {
        const Attribute* found = find_attribute(variable.attributes, name);
        return found != nullptr && !found->type.is_text() && found->count() == (low && high ? 2 : 1) ? found : nullptr;
    }
};

constexpr std::array valid_attributes{RangeAttribute{.name = "valid_min", .low = 0},
                                      RangeAttribute{.name = "valid_max", .high = 0},
                                      RangeAttribute{.name = "valid_range", .low = 0, .high = 1}};
constexpr RangeAttribute actual_attribute{.name = actual_range, .low = 0, .high = 1};

long double end_of_range(const Variable& variable, const Attribute& range, std::size_t index) {
    const array::ElementType type = range.type == variable.type ? number_type_of(variable) : range.type;
    return to_number(type, range.element(index)).value_or(NAN).real();
}

// Refuses a cell that is missing by its own file's range, and would be a value by that of the whole.
class RangeGuard final : public Elements {
public:
    RangeGuard(const FileParts& file, const Part& part, const Variable& whole)
        : file_(file.file), variable_(part.variable), elements_(part.elements), whole_(valid_range_of(whole)) {}

    void read(const array::View& into, const array::ReadAhead& ahead) const override {
        elements_->read(into, ahead);
        const array::ValidRange own = valid_range_of(*variable_);
        const array::Packing packing = array::Packing::of(*variable_);
        Bytes storage;
        Buffer<double> numbers;
        array::append_numbers(number_type_of(*variable_), into.gather(storage), fill_values(*variable_), numbers);
        for (const double number : numbers) {
            // A range in floats may have been rounded past the doubles that it was made from.
            const double rounded = std::abs(number) <= FLT_MAX ? static_cast<float>(number) : number;
            if (!own.has(number, packing) && !own.has(rounded, packing) && whole_.has(number, packing)) {
                throw Error(Fault::conflict,
                            fmt::format("{}: the value {} of '{}' is outside its valid range here, and inside that of "
                                        "another input, so no one range is right for all",
                                        file_->name(), number, variable_->name),
                            "--unpack applies each input's own range");
            }
        }
    }

    [[nodiscard]] array::Coords grain() const override { return elements_->grain(); }

private:
    InputPointer file_;
    std::shared_ptr<const Variable> variable_;
    std::shared_ptr<const Elements> elements_;
    array::ValidRange whole_;
};

struct Holder {
    RangedFile file;
    Part* part;

    [[nodiscard]] const Variable& variable() const { return *part->variable; }
};

// Nothing if the whole has none: a holder lacks it, or counts in other units.
std::optional<Attribute> widest(const RangeAttribute& kind, std::span<const Holder> holders) {
    std::optional<Attribute> whole;
    for (const Holder& holder : holders) {
        const Variable& variable = holder.variable();
        const Attribute* own = kind.of(variable);
        if (own == nullptr && kind.name == actual_range && holder.file.is_piece) {
            continue;
        }
        if (own == nullptr || have_other_units(variable, holders.front().variable())) {
            return std::nullopt;
        }
        if (!whole) {
            whole = *own;
        }
        for (const auto& [index, sign] : {std::pair(kind.low, -1), std::pair(kind.high, 1)}) {
            if (!index || std::isnan(end_of_range(variable, *own, *index)) ||
                sign * end_of_range(variable, *own, *index) <= sign * end_of_range(variable, *whole, *index)) {
                continue;
            }
            const std::optional<Bytes> end = element_of(*own, whole->type, *index);
            if (!end) {
                return std::nullopt;
            }
            std::ranges::copy(*end, whole->elements.data() + *index * whole->type.size);
        }
    }
    return whole;
}

void widen(const RangeAttribute& kind, std::span<const Holder> holders,
           std::map<std::string_view, std::optional<Attribute>>& ranges) {
    const auto differs = [&, first = kind.of(holders.front().variable())](const Holder& holder) {
        const Attribute* own = kind.of(holder.variable());
        return own == nullptr || first == nullptr ? own != first : *own != *first;
    };
    if (std::ranges::any_of(holders, differs)) {
        ranges[kind.name] = widest(kind, holders);
    }
}

void widen_variable(std::span<const Holder> holders, bool will_unpack) {
    std::map<std::string_view, std::optional<Attribute>> ranges;
    widen(actual_attribute, holders, ranges);
    // The others tell of stored values. If those mean different things, each file's have to be unpacked by themselves.
    const Variable& first = holders.front().variable();
    if (!will_unpack && std::ranges::all_of(holders, [&](const Holder& holder) {
            const Variable& own = holder.variable();
            const std::optional<array::OtherMeaning> other = other_meaning(own, first, true);
            return own.type == first.type && !own.type.is_text() && (!other || other->is_only_valid_range);
        })) {
        std::ranges::for_each(valid_attributes, [&](const RangeAttribute& kind) { widen(kind, holders, ranges); });
    }
    std::shared_ptr<const Variable> last;
    for (const Holder& holder : ranges.empty() ? holders.first(0) : holders) {
        Variable whole = holder.variable();
        for (const auto& [name, range] : ranges) {
            const auto own = std::ranges::find(whole.attributes, name, &Attribute::name);
            if (own != whole.attributes.end() && range) {
                *own = *range;
            } else if (range) {
                whole.attributes.push_back(*range);
            } else if (own != whole.attributes.end()) {
                drop_attribute(whole.attributes, name);
                holder.file.file->account.omit(
                    fmt::format("the {} of '{}' is left out: not all inputs state it alike", name, whole.name));
            }
        }
        if (valid_range_of(whole) != valid_range_of(holder.variable())) {
            holder.part->elements = std::make_shared<RangeGuard>(*holder.file.file, *holder.part, whole);
        }
        last = last && are_alike(*last, whole) ? last : std::make_shared<const Variable>(std::move(whole));
        holder.part->variable = last;
    }
}

}  // namespace

void widen_ranges(std::span<const RangedFile> files, bool will_unpack) {
    const auto states_range = [](const Variable& variable) {
        return actual_attribute.of(variable) != nullptr ||
               std::ranges::any_of(valid_attributes,
                                   [&](const RangeAttribute& kind) { return kind.of(variable) != nullptr; });
    };
    std::map<std::string, std::vector<Holder>> ranged;
    std::set<const Variable*> seen;
    for (const RangedFile& one : files) {
        for (const Part& part : one.file->parts) {
            if (seen.insert(part.variable.get()).second && states_range(*part.variable)) {
                ranged[part.name()];
            }
        }
    }
    for (const RangedFile& one : ranged.empty() ? files.first(0) : files) {
        for (Part& part : one.file->parts) {
            if (const auto found = ranged.find(part.name()); found != ranged.end()) {
                found->second.push_back({one, &part});
            }
        }
    }
    for (const auto& [name, holders] : ranged) {
        widen_variable(holders, will_unpack);
    }
}

}  // namespace muster::formats::netcdf
